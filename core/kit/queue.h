/*
 * The conformance kit for queues: the contract of <hookgate/queue.h>, as rules that can be tried.
 *
 * The queue need not be empty. A rule uses fresh names, lives in the year 2001 so that its sweeps
 * expire nothing of anyone else's, and erases what it wrote. No gateway may be using the queue
 * meanwhile, since the rules take its leases.
 */
#ifndef HG_KIT_QUEUE_H
#define HG_KIT_QUEUE_H

#include "host/queue.h"

/* The queue on trial, and what its interface cannot tell or do. */
struct hg_kit_queue {
    const struct hg_plugins *plugins;
    bool durable; /* what was stored must be there when it is opened again */

    /* Or NULL. Adds to the intake, as a producer would, an event whose document holds `mark`. */
    bool (*produce)(const char *mark);
};

enum hg_rule_result { HG_RULE_KEPT, HG_RULE_BROKEN, HG_RULE_DOES_NOT_APPLY };

enum {
    HG_NEEDS_DURABILITY = 1 << 0,
    HG_NEEDS_SHARING = 1 << 1,
    HG_NEEDS_INTAKE = 1 << 2,
    HG_NEEDS_PRODUCER = 1 << 3,
};

struct hg_trial;

struct hg_rule {
    const char *name;
    void (*try)(struct hg_trial *trial);
    unsigned needs; /* HG_NEEDS_ bits */
};

/* NULL past the last. */
const struct hg_rule *hg_kit_queue_rule(size_t index);

/* Opens the queue, tries a rule and closes it. For a broken one, `error` says what happened. */
enum hg_rule_result hg_kit_queue_try(const struct hg_kit_queue *queue, const struct hg_rule *rule,
                                     struct hg_error *error);

#endif
