/* Loads a queue plugin from the build, and runs the conformance kit on it under cmocka. */
#ifndef HG_TESTS_CONFORMANCE_H
#define HG_TESTS_CONFORMANCE_H

#include "kit/queue.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct loaded_queue {
    struct hg_settings *settings;
    struct hg_plugins *plugins;
};

/* `options` is the inside of a YAML flow mapping, perhaps empty. */
struct loaded_queue load_queue(const char *plugin, const char *options);
void unload_queue(struct loaded_queue loaded);

void assert_rule_kept(const struct hg_kit_queue *subject, const struct hg_rule *rule);

/* Runs each rule that applies as a test, and returns how many failed. */
int run_conformance(const char *plugin, const char *options, struct hg_kit_queue subject,
                    unsigned features);

#endif
