#include "base/clock.h"
#include "base/id.h"
#include "base/memory.h"
#include "base/text.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define NOON INT64_C(1742299200000)

static void times_are_read_in_each_spelling_that_clients_use(void **state)
{
    static const struct {
        const char *text;
        int64_t time_ms; /* or -1 */
    } cases[] = {
        {"2025-03-18T12:00:00Z", NOON},
        {"2025-03-18T12:00:00.250Z", NOON + 250},
        {"2025-03-18t09:00:00.123456-03:00", NOON + 123},
        {"2025-03-18 12:00:00+00:00", NOON},
        {"2025-03-18T12:00:00", NOON},
        {"2025-02-30T12:00:00Z", -1},
        {"2025-03-18T24:00:00Z", -1},
        {"2025-03-18", -1},
        {"9999-12-31T23:59:59-00:01", -1},
        {"0000-01-01T00:00:00+00:01", -1},
        {"2025-03-18T12:00:00Zulu", -1},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        int64_t time_ms;

        if ((hg_clock_parse(cases[i].text, &time_ms) ? time_ms : -1) != cases[i].time_ms)
            fail_msg("%s", cases[i].text);
    }
    assert_string_equal(hg_clock_format(NOON + 7).text, "2025-03-18T12:00:00.007Z");
    assert_string_equal(hg_clock_format(-250).text, "1969-12-31T23:59:59.750Z");
}

static void the_clock_follows_another_that_is_ten_minutes_behind(void **state)
{
    int64_t ours = hg_clock_now();
    int64_t moment = hg_clock_monotonic();

    (void)state;
    hg_clock_follow(ours - 10 * HG_MINUTE, moment);
    assert_in_range(ours - hg_clock_now(), 9 * HG_MINUTE, 11 * HG_MINUTE);

    /* A reading that has only taken long to get here moves nothing. */
    ours = hg_clock_now();
    hg_clock_follow(ours - HG_MINUTE, moment - HG_MINUTE);
    assert_true(hg_clock_now() >= ours);
}

static void ids_rise_and_read_back_in_both_spellings(void **state)
{
    struct hg_id last = {0};
    struct hg_id read;

    (void)state;
    for (int i = 0; i < 1000; i++) {
        struct hg_id id = hg_id_make(NOON + i / 100);

        assert_true(memcmp(&last, &id, sizeof id) < 0);
        last = id;
    }
    assert_int_equal(hg_id_time(last), NOON + 9);
    assert_int_equal(hg_id_format(NULL, last).text[14], '7');
    assert_non_null(strchr("89ab", hg_id_format(NULL, last).text[19]));
    assert_true(hg_id_parse(NULL, hg_id_format(NULL, last).text, &read));
    assert_memory_equal(&read, &last, sizeof read);
    assert_true(hg_id_parse("ep_", hg_id_format("ep_", last).text, &read));
    assert_memory_equal(&read, &last, sizeof read);
    assert_false(hg_id_parse("app_", hg_id_format("ep_", last).text, &read));
    assert_false(hg_id_parse(NULL, "0195a9", &read));
}

static void hashed_parts_do_not_run_together(void **state)
{
    struct hg_id one = HG_ID_HASH_TEXTS("ab", "c");
    struct hg_id other = HG_ID_HASH_TEXTS("a", "bc");

    (void)state;
    assert_memory_not_equal(&one, &other, sizeof one);
}

static void any_bytes_become_safe_text(void **state)
{
    static const char bytes[] = "a\0\xff\n\x1b\xc2\x9b\xc3\xa9\xe2\x82";
    struct hg_buffer mended = {0};
    struct hg_buffer escaped = {0};

    (void)state;
    hg_text_mend(&mended, (struct hg_bytes){bytes, sizeof bytes - 1});
    hg_text_escape(&escaped, (struct hg_bytes){bytes, sizeof bytes - 1});
    assert_string_equal(mended.data, "a\ufffd\ufffd\n\x1b\xc2\x9b\u00e9\ufffd\ufffd");
    assert_string_equal(escaped.data, "a\\x00\\xff\\n\\x1b\\xc2\\x9b\u00e9\\xe2\\x82");
    hg_buffer_clear(&mended);
    hg_buffer_clear(&escaped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_in_each_spelling_that_clients_use),
        cmocka_unit_test(the_clock_follows_another_that_is_ten_minutes_behind),
        cmocka_unit_test(ids_rise_and_read_back_in_both_spellings),
        cmocka_unit_test(hashed_parts_do_not_run_together),
        cmocka_unit_test(any_bytes_become_safe_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
