/*
 * The feed's iterator is a sequence number, which is given in the order that commits become
 * visible. So no message can appear behind it, and it holds even after its own message has gone.
 */
#include "api/history.h"
#include "dispatch/message.h"

#include <inttypes.h>

static int64_t read_iterator(struct hg_api_call *call)
{
    return hg_query_integer(&call->query, "iterator", 0, INT64_MAX - 1, 0);
}

static void reply(struct hg_api_call *call)
{
    const struct hg_rows *rows = &call->task.rows;
    int64_t reached = read_iterator(call);
    cJSON *body = cJSON_CreateObject();
    cJSON *items = cJSON_AddArrayToObject(body, "data");

    for (size_t i = 0; i < rows->count; i++) {
        const struct hg_message *message = rows->items[i].message;

        if (!hg_message_is_test(message))
            cJSON_AddItemToArray(items, hg_message_show(message, hg_history_wants_content(call)));
        reached = message->sequence;
    }
    hg_json_set_text(body, "iterator", hg_arena_format(&call->arena, "%" PRId64, reached));
    hg_json_set(body, "done", cJSON_CreateBool(!hg_history_has_more(call)));
    hg_call_reply(call, 200, body);
}

void hg_feed_get(struct hg_api_call *call)
{
    struct hg_query query = {.after_sequence = read_iterator(call),
                             .with_payloads = hg_history_wants_content(call)};

    hg_history_read_page(call, &query, hg_page_start(call, false).limit, reply);
}
