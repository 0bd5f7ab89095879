#include "api/reply.h"

#include "api/routes.h"
#include "base/json.h"
#include "base/metrics.h"

#include <string.h>

/* Replies hold secrets and payments. */
#define NO_STORE "cache-control: no-store\r\n"

static void reply(struct hg_exchange *exchange, int status, const char *headers,
                  struct hg_bytes json)
{
    struct hg_reply reply = {status, json.size > 0 ? "application/json" : NULL, headers, json};

    hg_metric_add(&hg_metrics.replies[status / 100], 1);
    hg_exchange_reply(exchange, &reply);
}

void hg_reply_json(struct hg_exchange *exchange, int status, struct hg_bytes json)
{
    reply(exchange, status, NO_STORE, json);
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
        return NO_STORE "www-authenticate: Bearer\r\n";
    case 405:
        return hg_arena_format(arena, NO_STORE "allow: %s\r\n",
                               hg_routes_methods(arena, exchange->path));
    case 503:
        return NO_STORE "retry-after: 1\r\n";
    default:
        return NO_STORE;
    }
}

void hg_reply_refusal(struct hg_exchange *exchange, const struct hg_refusal *refusal)
{
    struct hg_arena arena = {0};
    cJSON *body = cJSON_CreateObject();

    if (refusal->place) {
        hg_json_set(body, "detail", show_field_fault(refusal));
    } else {
        hg_json_set_text(body, "code", refusal->code);
        hg_json_set(body, "detail", quote(refusal->text, strlen(refusal->text)));
    }
    reply(exchange, refusal->status, headers_for(&arena, exchange, refusal->status),
          hg_json_print(&arena, body));
    cJSON_Delete(body);
    hg_arena_clear(&arena);
}
