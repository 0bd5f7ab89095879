/*
 * The feed goes by sequence numbers, which are given in the order that commits become visible. So
 * no message can appear behind an iterator, and one holds even after its own message has gone.
 *
 * A copy of the queue numbers its messages anew. An iterator therefore also names the numbering
 * that it belongs to, and its message, by which it is found again in another.
 */
#include "api/history.h"
#include "base/id.h"
#include "dispatch/message.h"
#include "store/copy.h"

#include <inttypes.h>
#include <string.h>

struct place {
    int64_t numbering;
    int64_t sequence; /* or 0 for the start */
    struct hg_id message;
};

/* Reads a number and the dot after it. */
static bool parse_number(const char **text, int64_t *number)
{
    size_t length = strspn(*text, "0123456789");

    if (length == 0 || length > 18 || (*text)[length] != '.')
        return false;
    *number = strtoll(*text, NULL, 10);
    *text += length + 1;
    return true;
}

static bool parse_place(const char *text, struct place *place)
{
    return parse_number(&text, &place->numbering) && parse_number(&text, &place->sequence) &&
           hg_id_parse(NULL, text, &place->message);
}

static void reply(struct hg_api_call *call)
{
    const struct hg_rows *rows = &call->task.rows;
    struct place *place = call->kept;
    cJSON *body = cJSON_CreateObject();
    cJSON *items = cJSON_AddArrayToObject(body, "data");

    for (size_t i = 0; i < rows->count; i++) {
        const struct hg_message *message = rows->items[i].message;

        if (!hg_message_is_test(message))
            cJSON_AddItemToArray(items, hg_message_show(message, hg_history_wants_content(call)));
        place->sequence = message->sequence;
        place->message = message->id;
    }
    hg_json_set_text(body, "iterator",
                     hg_arena_format(&call->arena, "%" PRId64 ".%" PRId64 ".%s", place->numbering,
                                     place->sequence, hg_id_format(NULL, place->message).text));
    hg_json_set(body, "done", cJSON_CreateBool(!hg_history_has_more(call)));
    hg_call_reply(call, 200, body);
}

static void read_page(struct hg_api_call *call)
{
    const struct place *place = call->kept;
    struct hg_query query = {.after_sequence = place->sequence,
                             .with_payloads = hg_history_wants_content(call)};

    hg_history_read_page(call, &query, hg_page_start(call, false).limit, reply);
}

/* If the message was not copied, the feed starts again: that may repeat, but cannot skip. */
static bool renumber(struct hg_task *task, struct hg_session *session)
{
    const struct hg_api_call *call = HG_CALL_OF(task);
    struct place *place = call->kept;
    struct hg_query query = {
        .application = call->application->entry.id, .limit = 1, .message_id = &place->message};
    int64_t given = place->numbering;

    if (!hg_copy_read_numbering(task, session, &place->numbering))
        return false;
    if (place->numbering == given)
        return true;
    if (!hg_session_list(session, &task->call, &query))
        return false;
    place->sequence = task->rows.count > 0 ? task->rows.items[0].message->sequence : 0;
    return true;
}

void hg_feed_get(struct hg_api_call *call)
{
    const char *iterator = hg_query_text(&call->query, "iterator");

    call->kept = hg_arena_allocate(&call->arena, sizeof(struct place));
    if (!iterator || !*iterator || parse_place(iterator, call->kept)) {
        hg_call_read(call, renumber, read_page, NULL);
    } else {
        hg_query_refuse(&call->query, "iterator", "must be one that this feed has given");
        hg_call_refuse(call);
    }
}
