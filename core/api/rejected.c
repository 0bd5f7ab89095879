/* The events of the outbox and of pgmq that could not be published. An id holds an event's number.
 */
#include "api/page.h"
#include "base/id.h"
#include "base/scanner.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define PREFIX "rej_"

enum { PAGE_BYTES = 8 << 20, MOST_DIGITS = 18 };

struct search {
    struct hg_page page;
    int64_t after;
    hg_handler *then; /* for one event */
};

/* Or 0. */
static int64_t parse_id(const char *id)
{
    const char *digits = hg_text_after(id, PREFIX);
    size_t length = digits ? strspn(digits, "0123456789") : 0;

    return length > 0 && length <= MOST_DIGITS && !digits[length] ? strtoll(digits, NULL, 10) : 0;
}

static const char *format_id(struct hg_api_call *call, const struct hg_intake *event)
{
    return hg_arena_format(&call->arena, PREFIX "%" PRId64, event->number);
}

static cJSON *show(struct hg_api_call *call, const struct hg_intake *event)
{
    cJSON *shown = cJSON_CreateObject();
    bool promised = memcmp(&event->message_id, &(struct hg_id){0}, sizeof event->message_id) != 0;

    hg_json_set_text(shown, "id", format_id(call, event));
    hg_json_set(shown, "reason",
                hg_json_mended((struct hg_bytes){event->rejection, strlen(event->rejection)}));
    hg_json_set_time(shown, "timestamp", event->created_ms);
    hg_json_set_text(shown, "msgId", promised ? hg_id_format(NULL, event->message_id).text : NULL);
    hg_json_set(shown, "event",
                hg_scan_is_json(event->document) ? cJSON_CreateRaw(event->document.data)
                                                 : hg_json_mended(event->document));
    return shown;
}

static bool read_events(struct hg_task *task, struct hg_session *session)
{
    const struct hg_api_call *call = HG_CALL_OF(task);
    const struct search *search = call->context;
    enum hg_intake_list list =
        search->page.descending ? HG_INTAKE_REJECTED_DESCENDING : HG_INTAKE_REJECTED;

    return !hg_queue_has_intake(hg_store_queue(call->view->store)) ||
           hg_session_read_intake(session, &task->call, list, search->after, search->page.limit + 1,
                                  search->then ? 1 : PAGE_BYTES);
}

static void show_page(struct hg_api_call *call)
{
    struct hg_page *page = &((struct search *)call->context)->page;
    const struct hg_rows *rows = &call->task.rows;
    size_t bytes = 0;

    for (size_t i = 0; i < rows->count && i < page->limit; i++) {
        const struct hg_intake *event = rows->items[i].intake;

        hg_page_add(call, page, format_id(call, event), show(call, event));
        bytes += event->document.size;
    }
    hg_page_reply(call, page, rows->count <= page->limit && bytes < PAGE_BYTES);
}

void hg_rejected_list(struct hg_api_call *call)
{
    struct search *search = hg_arena_allocate(&call->arena, sizeof *search);

    search->page = hg_page_start(call, hg_page_order(call, true));
    if (!search->page.after)
        search->after = search->page.descending ? INT64_MAX : 0;
    else if ((search->after = parse_id(search->page.after)) == 0)
        hg_query_refuse(&call->query, "iterator", "must be one that this list has given");

    if (call->refusal.status)
        hg_call_refuse(call);
    else
        hg_call_read(call, read_events, show_page, search);
}

static void take_event(struct hg_api_call *call)
{
    const struct search *search = call->context;
    const struct hg_rows *rows = &call->task.rows;

    if (rows->count > 0 && rows->items[0].intake->number == search->after + 1) {
        search->then(call);
    } else {
        hg_refuse(&call->refusal, 404, "not_found", "there is no rejected event \"%.256s\"",
                  call->names.id);
        hg_call_refuse(call);
    }
}

/* Goes on in `then`, with the event that the path names as the one row. */
static void find(struct hg_api_call *call, hg_handler *then)
{
    struct search *search = hg_arena_allocate(&call->arena, sizeof *search);

    search->after = parse_id(call->names.id) - 1;
    search->then = then;
    hg_call_read(call, read_events, take_event, search);
}

static void reply_with_event(struct hg_api_call *call)
{
    hg_call_reply(call, 200, show(call, call->task.rows.items[0].intake));
}

static struct hg_write *move(const struct hg_api_call *call, enum hg_intake_action action)
{
    struct hg_write *write = hg_write_new("", HG_NEVER);
    struct hg_intake event = {.number = call->task.rows.items[0].intake->number};

    hg_write_add(write, &(struct hg_row){.intake = &event});
    write->group.intake_action = action;
    return write;
}

static void retry(struct hg_api_call *call)
{
    hg_call_commit(call, move(call, HG_INTAKE_RETRY), 202, cJSON_CreateObject());
}

static void discard(struct hg_api_call *call)
{
    hg_call_commit(call, move(call, HG_INTAKE_DISCARD), 204, NULL);
}

void hg_rejected_get(struct hg_api_call *call)
{
    find(call, reply_with_event);
}

void hg_rejected_retry(struct hg_api_call *call)
{
    find(call, retry);
}

void hg_rejected_delete(struct hg_api_call *call)
{
    find(call, discard);
}
