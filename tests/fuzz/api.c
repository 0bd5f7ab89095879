/*
 * The input is requests with form feeds between them. Each is a head as rig_request() takes it, a
 * blank line and a body, and after a '~' it carries an application's token. An input that begins
 * with '!' goes on the wire as it is. The rig checks every reply.
 */
#include "rig.h"
#include "target.h"

#include "base/scanner.h"
#include "base/text.h"

#include <string.h>

enum { MOST_REQUESTS = 4 };

static struct answer get(struct hg_arena *arena, const char *path)
{
    return rig_request(arena, OPERATOR_TOKEN, hg_arena_format(arena, "GET %s", path), bytes_of(""));
}

/* A message that was acknowledged can be read back, with the payload that was written. */
static void check_stored(struct hg_arena *arena, struct hg_bytes body, struct answer answer)
{
    struct hg_scan_fault fault;
    cJSON *sent = hg_scan(body, 1, &fault);
    cJSON *shown = hg_scan(bytes_of(answer.body), 1, &fault);
    const cJSON *payload = hg_json_get(sent, "payload");

    CHECK(sent && shown);

    struct answer stored =
        get(arena, hg_arena_format(arena, "/app/a/msg/%s", hg_json_text(shown, "id")));
    CHECK(stored.status == 200);
    if (payload)
        CHECK(memmem(stored.body, strlen(stored.body), hg_scan_payload(payload).data,
                     hg_scan_payload(payload).size));
    cJSON_Delete(sent);
    cJSON_Delete(shown);
}

/* Returns whether it succeeded. */
static bool play(struct hg_arena *arena, struct hg_bytes text, bool *changed)
{
    const char *start = text.data;
    const char *blank = memmem(start, text.size, "\n\n", 2);
    size_t head_size = blank ? (size_t)(blank - start) : text.size;
    struct hg_bytes body = {start + head_size + (blank ? 2 : 0), 0};
    const char *head = hg_arena_copy(arena, start, head_size);
    bool as_application = *head == '~';

    body.size = blank ? text.size - head_size - 2 : 0;
    head += as_application;

    struct answer answer =
        rig_request(arena, as_application ? rig_application_token() : OPERATOR_TOKEN, head, body);
    bool succeeded = answer.status / 100 == 2;

    if (succeeded && !*changed && strcmp(head, "POST /app/a/msg") == 0)
        check_stored(arena, body, answer);
    if (as_application && (hg_text_after(head, "GET /app/b") || hg_text_after(head, "POST /batch")))
        CHECK(!succeeded || *changed);
    *changed |= succeeded && !hg_text_after(head, "GET ");
    return succeeded;
}

static bool check(const char *input, size_t size)
{
    struct hg_arena arena = {0};
    bool changed = false, succeeded = false;

    rig_start();
    if (*input == '!') {
        succeeded = rig_send(&arena, (struct hg_bytes){input + 1, size - 1}).status / 100 == 2;
        changed = strstr(input, OPERATOR_TOKEN);
    } else {
        for (size_t at = 0, count = 0; at < size && count < MOST_REQUESTS; count++) {
            const char *end = memchr(input + at, '\f', size - at);
            size_t length = end ? (size_t)(end - input) - at : size - at;

            succeeded |= play(&arena, (struct hg_bytes){input + at, length}, &changed);
            at += length + 1;
        }
    }

    /* Every input meets the same state, so that one which fails does so again. */
    if (changed)
        rig_stop();
    hg_arena_clear(&arena);
    return succeeded;
}

#define SINCE "\n\n{\"since\":\"2025-01-01T00:00:00Z\""

const struct target api_target = {
    .name = "api",
    .check = check,
    .seeds = TEXTS(
        "POST /app/a/msg\n\n{\"eventType\":\"t\",\"payload\":{\"n\": 10.50},\"channels\":[\"c\"],"
        "\"tags\":[\"x\"],\"eventId\":\"i\",\"payloadRetentionPeriod\":5}",
        "POST /app/n/msg\nIdempotency-Key: k\r\n\n{\"eventType\":\"t\",\"payload\":{},\"subject\":"
        "\"s\",\"webhookUrl\":\"https://h.test/\",\"application\":{\"name\":\"n\",\"uid\":\"n\"}}",
        "POST /batch\n\n{\"messages\":[{\"app\":\"c\",\"eventType\":\"t\",\"payload\":{},"
        "\"deliverAt\":\"2030-01-01T00:00:00+01:00\"},{\"app\":\"x\"}]}",
        "PATCH /app/a\n\n{\"name\":\"n\",\"metadata\":{\"k\":\"v\"},\"throttleRate\":5,"
        "\"profile\":\"q\",\"webhookUrl\":null}\fGET /app?order=descending&limit=2\fDELETE /app/a",
        "~PUT /app/a/endpoint/e\n\n{\"url\":\"https://u:p@e.test/\",\"eventTypes\":[\"t.*\"],"
        "\"ordered\":true,\"concurrency\":2,\"disabled\":false}\f~GET /app/a/endpoint",
        "PATCH /app/a/endpoint/f\n\n{\"auth\":{\"oauth\":{\"tokenUrl\":\"https://t.test/\","
        "\"clientId\":\"i\",\"clientSecret\":\"s\"}}}\fDELETE /app/a/endpoint/f",
        "PATCH /app/a/endpoint/e/headers\n\n{\"headers\":{\"X-A\":\"b\"}}\f"
        "GET /app/a/endpoint/e/headers",
        "POST /app/a/endpoint/e/secret/rotate\n\n{\"key\":null,\"gracePeriodSeconds\":60}\f"
        "~GET /app/a/endpoint/e/secret",
        "PUT "
        "/event-type/t\n\n{\"description\":\"d\",\"schemas\":{\"1\":{\"examples\":[{\"n\":1}]}}}"
        "\fPOST /app/a/endpoint/e/send-example\n\n{\"eventType\":\"t\"}",
        "POST /app/a/endpoint/e/recover" SINCE "}\fGET /background-task",
        "POST /app/a/endpoint/e/bulk-replay" SINCE ",\"until\":\"2040-01-01T00:00:00Z\"}",
        "POST /app/a/msg/m/endpoint/e/resend\fDELETE /app/a/msg/m/content\fGET /app/a/msg/m",
        "POST /auth/app-portal-access/b\n\n{\"expiry\":3600,\"readOnly\":true}\f~GET /auth/me\f"
        "POST /auth/app/a/expire-all\n\n{\"expiry\":0}",
        "POST /operational-webhook/endpoint\n\n{\"url\":\"https://o.test/\"}",
        "GET /app/a/msg?event_types=t,u&after=2025-01-01T00:00:00.5Z&with_content=false&tag=%78",
        "GET /app/a/delivery?status=1&endpoint_id=e\fGET "
        "/app/a/attempt/msg/m?status_code_class=200",
        "GET /app/a/endpoint/e/stats?since=2025-01-01T00:00:00Z\fHEAD /overview/trouble",
        "~GET /app/b/feed\fGET /profile\fOPTIONS /rejected\fGET /stream",
        "!GET / HTTP/1.1\r\nHost: h\r\n\r\nGET /api/v1/health HTTP/1.0\r\n\r\n",
        "!POST /api/v1/app HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer " OPERATOR_TOKEN "\r\n"
        "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n"
        "c;x=y\r\n{\"name\":\"n\"}\r\n0\r\nTrailer: t\r\n\r\n"),
    .words = TEXTS("null", "true", "[]", "{}", "\"\"", "-1", "0", "1e999", "9223372036854775807",
                   "\\u0000", "\\n", "\xff", "%00", "%ff", "%", "/", "?", "&", "\r\n", "\f", "~",
                   "GET ", "PUT ", "PATCH ", "DELETE ", "default", "\nIdempotency-Key: k\r",
                   "0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59", "1969-12-31T23:59:59.5Z"),
    .quick_runs = 1200,
};
