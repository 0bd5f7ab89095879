/* The manual has a row for every key that the code reads, and gives the same default. */
#include "configured.h"

#include "config/schema.h"
#include "host/instance.h"

#include <stdio.h>
#include <string.h>

static char *manual;

static void assert_documented(const struct hg_option *option)
{
    char *start = hg_format("\n| `%s` | ", option->name);
    char *expected = option->fallback
                         ? hg_format("%s`%s` |", start, option->fallback)
                         : hg_format("%s%s |", start, option->required ? "required" : "none");

    /* The manual does not name the version. */
    if (!strstr(manual, strstr(expected, PACKAGE_VERSION) ? start : expected))
        fail_msg("docs/configuration.md has no row that begins:%s", expected);
    free(start);
    free(expected);
}

static void assert_options_documented(const struct hg_binding *binding)
{
    assert_true(binding->module.option_count > 0);
    for (size_t i = 0; i < binding->module.option_count; i++)
        assert_documented(binding->module.descriptor.options[i]);
}

static void every_core_key_is_documented(void **state)
{
    const struct hg_schema *schemas[] = {&hg_top_schema, &hg_profile_schema, &hg_event_type_schema};

    (void)state;
    for (size_t i = 0; i < HG_COUNT(schemas); i++)
        for (size_t j = 0; j < schemas[i]->count; j++)
            if (schemas[i]->settings[j].option.type)
                assert_documented(&schemas[i]->settings[j].option);
}

static void every_signer_and_retry_option_is_documented(void **state)
{
    (void)state;
    assert_works(try_profiles(TEXTS(SHIPPED("a55")), NULL));
    assert_options_documented(configured.plugins->signers);
    assert_options_documented(configured.plugins->retries);
    assert_works(try_plugin("retry", "{plugin: exponential}"));
    assert_options_documented(configured.plugins->retries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIGURED_TEST(every_core_key_is_documented),
        CONFIGURED_TEST(every_signer_and_retry_option_is_documented),
    };
    FILE *file = fopen(HG_SOURCE_DIR "/docs/configuration.md", "r");
    size_t size = 0;

    assert_non_null(file);
    assert_true(getdelim(&manual, &size, '\0', file) > 0);
    fclose(file);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
