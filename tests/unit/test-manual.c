/* The manual has a row for every key that the core reads, with the same default, and no others. */
#include "configured.h"

#include "base/text.h"
#include "config/schema.h"

#include <stdio.h>
#include <string.h>

static char *manual;

static void assert_documented(const char *table, const struct hg_option *option)
{
    char *start = hg_format("\n| `%s` | ", option->name);
    char *expected = option->fallback
                         ? hg_format("%s`%s` |", start, option->fallback)
                         : hg_format("%s%s |", start, option->required ? "required" : "none");

    /* The manual does not name the version. */
    if (option->type && !strstr(table, strstr(expected, PACKAGE_VERSION) ? start : expected))
        fail_msg("docs/configuration.md has no row that begins:%s", expected);
    free(start);
    free(expected);
}

/* `row` begins at a key. A mapping that other code reads may have rows for what is in it. */
static void assert_real(const char *row, const struct hg_schema *schema)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct hg_option *option = &schema->settings[i].option;
        const char *rest = hg_text_after(row, option->name);

        if (rest && (*rest == '`' || (*rest == '.' && !option->type)))
            return;
    }
    fail_msg("docs/configuration.md has the unknown key %.*s", (int)strcspn(row, "`"), row);
}

static void assert_section_matches(const char *heading, const struct hg_schema *schema)
{
    const char *start = hg_must(strstr(manual, heading));
    char *table = hg_must(strndup(start, (size_t)(strstr(start + 1, "\n#") - start)));

    for (size_t i = 0; i < schema->count; i++)
        assert_documented(table, &schema->settings[i].option);
    for (const char *row = table; (row = strstr(row, "\n| `"));)
        assert_real(row += strlen("\n| `"), schema);
    free(table);
}

static void the_documented_keys_are_the_real_ones(void **state)
{
    (void)state;
    assert_section_matches("\n## Keys\n", &hg_top_schema);
    assert_section_matches("\n### A profile\n", &hg_profile_schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_documented_keys_are_the_real_ones),
    };
    FILE *file = fopen(HG_SOURCE_DIR "/docs/configuration.md", "r");
    size_t size = 0;

    assert_non_null(file);
    assert_true(getdelim(&manual, &size, '\0', file) > 0);
    fclose(file);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
