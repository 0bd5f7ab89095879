#include "api/reply.h"

#include "api/routes.h"
#include "base/header.h"
#include "base/json.h"

#include <string.h>

static void reply(struct hg_exchange *exchange, int status, const char *headers,
                  struct hg_bytes json)
{
    struct hg_reply reply = {status, json.size > 0 ? "application/json" : NULL, headers, json};

    hg_exchange_reply(exchange, &reply);
}

void hg_reply_json(struct hg_exchange *exchange, int status, struct hg_bytes json)
{
    reply(exchange, status, HG_REPLY_HEADERS, json);
}

/* "*" would not cover the one header that matters, so those asked for are given back. */
void hg_reply_preflight(struct hg_exchange *exchange)
{
    const char *asked = hg_exchange_header(exchange, "access-control-request-headers");
    char *headers = hg_format(HG_REPLY_HEADERS "access-control-allow-methods: *\r\n"
                                               "access-control-allow-headers: %s\r\n"
                                               "access-control-max-age: 600\r\n",
                              asked && !hg_header_check_value(asked) ? asked : "authorization");

    reply(exchange, 204, headers, (struct hg_bytes){"", 0});
    free(headers);
}

/* A refusal may quote a path or a query, which can be any bytes. */
static cJSON *quote(const char *text, size_t length)
{
    return hg_json_mended((struct hg_bytes){text, length});
}

static cJSON *show_field_fault(const struct hg_refusal *refusal)
{
    cJSON *faults = cJSON_CreateArray();
    cJSON *fault = cJSON_CreateObject();
    cJSON *location = cJSON_AddArrayToObject(fault, "loc");
    char *sentence = hg_refusal_sentence(refusal);

    cJSON_AddItemToArray(location, cJSON_CreateString(refusal->place));
    for (const char *part = refusal->field; part && *part; part += *part == '.') {
        size_t length = strcspn(part, ".");

        cJSON_AddItemToArray(location, quote(part, length));
        part += length;
    }
    hg_json_set(fault, "msg", quote(sentence, strlen(sentence)));
    hg_json_set_text(fault, "type", refusal->code);
    cJSON_AddItemToArray(faults, fault);
    free(sentence);
    return faults;
}

static const char *headers_for(struct hg_arena *arena, const struct hg_exchange *exchange,
                               int status)
{
    switch (status) {
    case 401:
        return HG_REPLY_HEADERS "www-authenticate: Bearer\r\n";
    case 405:
        return hg_arena_format(arena, HG_REPLY_HEADERS "allow: %s\r\n",
                               hg_routes_methods(arena, exchange->path));
    case 429:
        return HG_REPLY_HEADERS "retry-after: 60\r\n";
    case 503:
        return HG_REPLY_HEADERS "retry-after: 1\r\n";
    default:
        return HG_REPLY_HEADERS;
    }
}

cJSON *hg_reply_show_refusal(const struct hg_refusal *refusal)
{
    cJSON *body = cJSON_CreateObject();

    if (refusal->place) {
        hg_json_set(body, "detail", show_field_fault(refusal));
    } else {
        hg_json_set_text(body, "code", refusal->code);
        hg_json_set(body, "detail", quote(refusal->text, strlen(refusal->text)));
    }
    return body;
}

void hg_reply_refusal(struct hg_exchange *exchange, const struct hg_refusal *refusal)
{
    struct hg_arena arena = {0};
    cJSON *body = hg_reply_show_refusal(refusal);

    reply(exchange, refusal->status, headers_for(&arena, exchange, refusal->status),
          hg_json_print(&arena, body));
    cJSON_Delete(body);
    hg_arena_clear(&arena);
}
