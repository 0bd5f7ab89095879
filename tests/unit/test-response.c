/* What is kept of a receiver's reply. */
#include "base/clock.h"
#include "base/memory.h"
#include "net/client.h"
#include "net/response.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void feed(struct hg_response *response, const char *lines)
{
    for (size_t size; *lines; lines += size) {
        size = strcspn(lines, "\n") + 1;
        assert_true(hg_response_add_line(response, lines, size));
    }
}

static void retry_after_is_seconds_or_a_date_and_junk_is_ignored(void **state)
{
    static const struct {
        const char *value;
        int64_t wait_ms;
    } cases[] = {
        {"120", 2 * HG_MINUTE},
        {"Sun, 09 Sep 2001 01:47:40 GMT", HG_MINUTE},
        {"Sunday, 09-Sep-01 01:47:40 GMT", HG_MINUTE},
        {"Sun Sep  9 01:47:40 2001", HG_MINUTE},
        {"Sun, 09 Sep 2001 01:00:00 GMT", 0},
        {"Fri, 31 Dec 9999 23:59:59 GMT", 365 * HG_DAY},
        {"999999999999999999999999999999", 365 * HG_DAY},
        {"", 0},
        {"soon", 0},
        {"-5", 0},
        {"1.5", 0},
        {"20300101 x", 0},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++)
        assert_int_equal(hg_response_retry_after(cases[i].value, 1000000000 * HG_SECOND),
                         cases[i].wait_ms);
}

static void only_the_final_status_and_its_own_headers_count(void **state)
{
    struct hg_response response = {0};

    (void)state;
    feed(&response, "HTTP/1.1 103 Early Hints\r\nLocation: /early\r\n\r\n");
    feed(&response, "HTTP/2 429 \r\nRETRY-AFTER:\t7 \r\n");
    assert_false(response.answered);
    feed(&response, "\r\nRetry-After: 9\r\n");
    assert_true(response.answered);
    assert_int_equal(response.status, 429);
    assert_int_equal(response.retry_after_ms, 7 * HG_SECOND);
    assert_int_equal(response.location.size, 0);
    hg_response_clear(&response);
}

static void endless_headers_and_an_endless_body_are_given_up(void **state)
{
    static const char piece[1000] = {0};
    struct hg_response response = {0};

    (void)state;
    feed(&response, "HTTP/1.1 200 OK\r\n");
    for (size_t lines = 0; hg_response_add_line(&response, "a: b\r\n", 6); lines++)
        assert_true(lines * 6 < HG_RESPONSE_HEAD_LIMIT);
    for (size_t pieces = 0; hg_response_add_body(&response, piece, sizeof piece); pieces++)
        assert_true(pieces < 1000);
    assert_int_equal(response.body.size, HG_RESPONSE_LIMIT);
    hg_response_clear(&response);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(retry_after_is_seconds_or_a_date_and_junk_is_ignored),
        cmocka_unit_test(only_the_final_status_and_its_own_headers_count),
        cmocka_unit_test(endless_headers_and_an_endless_body_are_given_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
