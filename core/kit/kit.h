/* The conformance kit: the contract of each kind of plugin, as rules that can be tried. */
#ifndef HG_KIT_KIT_H
#define HG_KIT_KIT_H

#include "host/instance.h"
#include "kit/queue.h"

struct hg_kit {
    struct hg_binding *binding;
    bool durable; /* for a queue: what was stored must be there when it is opened again */
};

/* The name of a rule for this plugin's kind, or NULL past the last. */
const char *hg_kit_rule(const struct hg_kit *kit, size_t index);

/*
 * Tries a rule in a child process, so that a plugin which crashes or hangs breaks only that rule.
 * For a broken one, `error` says what happened.
 */
enum hg_rule_result hg_kit_try(const struct hg_kit *kit, size_t index, struct hg_error *error);

#endif
