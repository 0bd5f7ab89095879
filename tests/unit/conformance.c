/* The caller names the queue's features, so that a rule cannot pass by failing to apply. */
#include "conformance.h"

#include "base/log.h"
#include "base/memory.h"

#include <stdio.h>

struct loaded_queue load_queue(const char *plugin, const char *options)
{
    char *queue = hg_format("queue={plugin: %s, %s}", plugin, options);
    const char *files[] = {HG_SOURCE_DIR "/conf/hookgate.yaml"};
    const char *assignments[] = {"plugin_dirs=['" HG_BUILD_DIR "/plugins']", queue};
    struct hg_sources sources = {.files = files,
                                 .file_count = HG_COUNT(files),
                                 .assignments = assignments,
                                 .assignment_count = HG_COUNT(assignments)};
    setenv("HOOKGATE_TOKEN", "a-token-that-opens-no-api-in-this-test", 1);
    hg_log_set_level(HG_LOG_ERROR);

    struct hg_error error = {0};
    struct loaded_queue loaded = {.settings = hg_settings_load(&sources, &error)};
    if (!loaded.settings || !(loaded.plugins = hg_plugins_load(loaded.settings, &error))) {
        fprintf(stderr, "%s\n", error.text);
        abort();
    }
    free(queue);
    return loaded;
}

void unload_queue(struct loaded_queue loaded)
{
    hg_plugins_free(loaded.plugins);
    hg_settings_free(loaded.settings);
}

struct rule_test {
    const struct hg_kit_queue *subject;
    const struct hg_rule *rule;
};

void assert_rule_kept(const struct hg_kit_queue *subject, const struct hg_rule *rule)
{
    struct hg_error error = {0};
    enum hg_rule_result result = hg_kit_queue_try(subject, rule, &error);
    if (result == HG_RULE_BROKEN)
        fprintf(stderr, "%s\n", error.text);
    hg_error_clear(&error);
    assert_int_equal(result, HG_RULE_KEPT);
}

static void try_rule(void **state)
{
    const struct rule_test *test = *state;
    assert_rule_kept(test->subject, test->rule);
}

int run_conformance(const char *plugin, const char *options, struct hg_kit_queue subject,
                    unsigned features)
{
    size_t rules = 0, count = 0;
    while (hg_kit_queue_rule(rules))
        rules++;
    struct rule_test *states = hg_allocate(rules * sizeof *states);
    struct CMUnitTest *tests = hg_allocate(rules * sizeof *tests);
    for (size_t i = 0; i < rules; i++) {
        states[i] = (struct rule_test){&subject, hg_kit_queue_rule(i)};
        if ((states[i].rule->needs & ~features) == 0)
            tests[count++] = (struct CMUnitTest){
                .name = states[i].rule->name, .test_func = try_rule, .initial_state = &states[i]};
    }

    struct loaded_queue loaded = load_queue(plugin, options);
    subject.plugins = loaded.plugins;
    subject.durable = features & HG_NEEDS_DURABILITY;
    printf("The %s queue:\n", plugin);
    int failed = _cmocka_run_group_tests(plugin, tests, count, NULL, NULL);
    unload_queue(loaded);
    free(tests);
    free(states);
    return failed;
}
