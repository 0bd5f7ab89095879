/* How a receiver's reply is read on HTTP/1.1, and what is kept of it. */
#include "base/clock.h"
#include "base/memory.h"
#include "net/protocol.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A request that has been written, and awaits its reply. */
struct exchange {
    struct hg_url *url;
    struct hg_transfer transfer;
    struct hg_protocol *protocol;
};

static void begin(struct exchange *exchange)
{
    struct hg_buffer output = {0};

    *exchange = (struct exchange){.url = hg_url_parse("https://a.test", &(struct hg_error){0}),
                                  .protocol = hg_http1_new()};
    hg_transfer_prepare(&exchange->transfer,
                        &(struct hg_post){.url = exchange->url, .body = {"{}", 2}});
    exchange->protocol->add(exchange->protocol, &exchange->transfer);
    assert_true(exchange->protocol->write(exchange->protocol, &output, 1000));
    assert_string_equal(output.data, "POST / HTTP/1.1\r\nHost: a.test\r\naccept: */*\r\n"
                                     "Content-Length: 2\r\n\r\n{}");
    exchange->transfer.progress.unflushed = false;
    hg_buffer_clear(&output);
}

static void feed(struct exchange *exchange, const char *text, size_t step)
{
    for (size_t size; (size = HG_MIN(step, strlen(text))) > 0; text += size)
        assert_true(exchange->protocol->read(exchange->protocol, (struct hg_bytes){text, size}));
}

/* Returns whether the connection could be used again. */
static bool end(struct exchange *exchange)
{
    exchange->protocol->remove(exchange->protocol, &exchange->transfer);

    bool kept = exchange->protocol->capacity(exchange->protocol) > 0;
    exchange->protocol->free(exchange->protocol);
    hg_transfer_clear(&exchange->transfer);
    hg_url_free(exchange->url);
    return kept;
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

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED "Transfer-Encoding: chunked\r\n"
#define EMPTY "Content-Length: 0\r\n\r\n"

static void a_connection_is_kept_only_after_one_clean_reply_however_it_is_cut(void **state)
{
    static const struct {
        const char *reply;
        int status; /* or 0 for a failure */
        bool kept;
    } cases[] = {
        {OK EMPTY, 200, true},
        {"HTTP/1.1 500\nContent-Length: 2\n\nno", 500, true},
        {OK CHUNKED "\r\n2\r\nok\r\n0\r\nA: b\r\n\r\n", 200, true},
        {"HTTP/1.1 100 Continue\r\n\r\n" OK EMPTY, 200, true},
        {"HTTP/1.1 204 No Content\r\n" EMPTY, 204, true},
        {"HTTP/1.0 200 OK\r\nConnection: keep-alive\r\n" EMPTY, 200, true},
        {"HTTP/1.0 200 OK\r\n" EMPTY, 200, false},
        {OK "Connection: close\r\n" EMPTY, 200, false},
        {OK EMPTY OK EMPTY, 200, false},
        {OK "Content-Length: 2\r\n\r\nokay", 200, false},
        {"HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\n", 204, false},
        {"HTTP/1.1 304 Not Modified\r\n" CHUNKED "\r\n", 304, false},
        {OK "Content-Length: 1\r\n" EMPTY, 200, false},
        {OK "Content-Length: -1\r\n\r\n", 200, false},
        {OK CHUNKED EMPTY, 200, false},
        {OK "a warning from PHP\r\n" EMPTY, 200, false},
        {OK CHUNKED "\r\nzz\r\n", 200, false},
        {"HTTP/1.1 101 Switching Protocols\r\n\r\n", 0, false},
        {"HTTP/1.1 2000 OK\r\n" EMPTY, 0, false},
        {"HTTP/1.1 20 OK\r\n" EMPTY, 0, false},
        {"HTTP/1.1 200x\r\n" EMPTY, 0, false},
        {"HTTP/1.1 100 Continue\r\n@\r\n\r\n", 0, false},
        {"SSH-2.0-OpenSSH\r\n", 0, false},
    };
    struct exchange exchange;

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        for (size_t step = 1; step <= strlen(cases[i].reply); step++) {
            begin(&exchange);
            feed(&exchange, cases[i].reply, step);

            int status = exchange.transfer.response.status;
            enum hg_transfer_end how = exchange.transfer.progress.end;
            if (end(&exchange) != cases[i].kept || status != cases[i].status ||
                how != (status ? HG_TRANSFER_REPLIED : HG_TRANSFER_FAILED))
                fail_msg("in pieces of %zu: %s", step, cases[i].reply);
        }
    }
}

static void only_the_final_status_and_its_own_headers_count(void **state)
{
    struct exchange exchange;
    const struct hg_response *response = &exchange.transfer.response;

    (void)state;
    begin(&exchange);
    feed(&exchange, "HTTP/1.1 103 Early Hints\r\nLocation: /early\r\n\r\n", 3);
    feed(&exchange, "HTTP/1.1 429 \r\nEmpty:\r\nRETRY-AFTER:\t7 \r\n" CHUNKED, 3);
    assert_int_equal(response->status, 0);
    feed(&exchange, "\r\n0\r\nRetry-After: 9\r\nLast: 1\r\n\r\n", 3);
    assert_int_equal(response->status, 429);
    assert_int_equal(response->retry_after_ms, 7 * HG_SECOND);
    assert_int_equal(response->location.size, 0);
    assert_true(end(&exchange));
}

static void whatever_is_endless_is_given_up(void **state)
{
    static const struct {
        const char *start, *repeated;
        enum hg_outcome outcome;
        size_t body_size;
    } cases[] = {
        {OK, "a: b\r\n", HG_OUTCOME_PROTOCOL, 0},
        {OK "a: ", "bbbb", HG_OUTCOME_PROTOCOL, 0},
        {"", "HTTP/1.1 100 Continue\r\n\r\n", HG_OUTCOME_PROTOCOL, 0},
        {OK "\r\n", "body", HG_OUTCOME_SUCCESS, HG_RESPONSE_LIMIT},
        {OK CHUNKED "\r\n0\r\n", "a: b\r\n", HG_OUTCOME_SUCCESS, 0},
    };
    struct exchange exchange;

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        begin(&exchange);
        feed(&exchange, cases[i].start, SIZE_MAX);
        for (int n = 0; n < 50000 && exchange.transfer.progress.end == HG_TRANSFER_GOING; n++)
            feed(&exchange, cases[i].repeated, SIZE_MAX);
        assert_int_not_equal(exchange.transfer.progress.end, HG_TRANSFER_GOING);
        assert_int_equal(exchange.transfer.progress.outcome, cases[i].outcome);
        assert_int_equal(exchange.transfer.response.body.size, cases[i].body_size);
        assert_false(end(&exchange));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(retry_after_is_seconds_or_a_date_and_junk_is_ignored),
        cmocka_unit_test(only_the_final_status_and_its_own_headers_count),
        cmocka_unit_test(a_connection_is_kept_only_after_one_clean_reply_however_it_is_cut),
        cmocka_unit_test(whatever_is_endless_is_given_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
