#include "api/history.h"

#include "base/id.h"
#include "dispatch/message.h"

#include <string.h>

/* A page ends early when its content reaches this, and the next goes on from there. */
enum { PAGE_BYTES = 8 << 20 };

struct listing {
    struct hg_query query;
    struct hg_page page;
    struct hg_id cursor;
    const char *cursor_endpoint; /* where a message can have several rows */
    hg_row_shower *show;
    bool cursor_lost, cut_short;
};

bool hg_history_wants_content(struct hg_api_call *call)
{
    return hg_query_flag(&call->query, "with_content", true);
}

const char *const hg_status_names[] = {"success", "pending", "fail", "sending", "canceled"};

enum hg_status hg_history_status(enum hg_delivery_status status, bool expanded)
{
    static const enum hg_status statuses[] = {
        [HG_DELIVERY_PENDING] = HG_STATUS_PENDING,   [HG_DELIVERY_RETRYING] = HG_STATUS_SENDING,
        [HG_DELIVERY_SUCCEEDED] = HG_STATUS_SUCCESS, [HG_DELIVERY_FAILED] = HG_STATUS_FAIL,
        [HG_DELIVERY_CANCELED] = HG_STATUS_CANCELED,
    };

    return status == HG_DELIVERY_CANCELED && !expanded ? HG_STATUS_FAIL : statuses[status];
}

uint32_t hg_history_statuses(int64_t wanted, bool expanded)
{
    uint32_t statuses = 0;

    for (enum hg_delivery_status status = 0; status < HG_DELIVERY_STATUSES; status++)
        if (hg_history_status(status, expanded || wanted == HG_STATUS_CANCELED) == wanted)
            statuses |= 1U << status;
    return statuses;
}

bool hg_history_class(int64_t class, struct hg_query *query)
{
    query->status_classes = class >= 0 ? 1U << class / 100 : 0;
    return class < 0 || class % 100 == 0;
}

void hg_history_label(struct hg_api_call *call, struct hg_query *query, const char *channel,
                      const char *tag)
{
    const char **labels = hg_arena_allocate(&call->arena, 2 * sizeof *labels);

    query->labels = labels;
    if (channel)
        labels[query->label_count++] = hg_message_label(&call->arena, "channels", channel);
    if (tag)
        labels[query->label_count++] = hg_message_label(&call->arena, "tags", tag);
}

const char *hg_history_wanted_endpoint(struct hg_api_call *call)
{
    const char *name = hg_query_text(&call->query, "endpoint_id");
    const struct hg_entry *named = name ? hg_catalog_resolve(call->view->catalog, HG_KIND_ENDPOINT,
                                                             call->application->entry.id, name)
                                        : NULL;

    return named ? hg_arena_text(&call->arena, named->id) : name;
}

void hg_history_set_status(cJSON *shown, enum hg_status status)
{
    hg_json_set_integer(shown, "status", status);
    hg_json_set_text(shown, "statusText", hg_status_names[status]);
}

static bool is_of_attempts(const struct listing *listing)
{
    return listing->query.subject == HG_SUBJECT_ATTEMPTS;
}

static bool spans_endpoints(const struct listing *listing)
{
    return listing->query.subject == HG_SUBJECT_DELIVERIES && !listing->query.endpoint;
}

/* An iterator names a message by its id, and the list is ordered by sequence. */
static bool place_cursor(struct hg_task *task, struct hg_session *session, struct listing *listing)
{
    struct hg_query *query = &listing->query;
    struct hg_query lookup = {
        .application = query->application, .limit = 1, .message_id = &listing->cursor};

    if (is_of_attempts(listing)) {
        *(query->descending ? &query->before_attempt : &query->after_attempt) = &listing->cursor;
        return true;
    }
    if (!hg_session_list(session, &task->call, &lookup))
        return false;
    listing->cursor_lost = task->rows.count == 0;
    if (!listing->cursor_lost)
        *(query->descending ? &query->before_sequence : &query->after_sequence) =
            task->rows.items[0].message->sequence;
    hg_rows_clear(&task->rows);
    return true;
}

static void keep_within_bounds(struct hg_call *queue_call, const struct hg_row *row)
{
    struct hg_api_call *call = HG_CONTAINER(queue_call, struct hg_api_call, task.call);
    struct listing *listing = call->context;

    listing->cut_short =
        call->task.rows.count == listing->page.limit || call->task.rows.content_bytes >= PAGE_BYTES;
    if (!listing->cut_short)
        hg_rows_add(&call->task.rows, row);
}

static void keep_beyond_cursor(struct hg_call *queue_call, const struct hg_row *row)
{
    const struct listing *listing =
        HG_CONTAINER(queue_call, struct hg_api_call, task.call)->context;
    int order = strcmp(row->delivery->endpoint, listing->cursor_endpoint);

    if (listing->query.descending ? order < 0 : order > 0)
        keep_within_bounds(queue_call, row);
}

/* The last page may have ended among the deliveries of one message. */
static bool finish_message(struct hg_task *task, struct hg_session *session,
                           const struct listing *listing)
{
    struct hg_query query = listing->query;

    query.message_id = &listing->cursor;
    query.after_sequence = query.before_sequence = 0;
    query.limit = HG_DELIVERY_LIMIT;
    task->call.emit = keep_beyond_cursor;
    return hg_session_list(session, &task->call, &query);
}

static bool read_page(struct hg_task *task, struct hg_session *session)
{
    struct listing *listing = HG_CALL_OF(task)->context;

    if (listing->page.after && !place_cursor(task, session, listing))
        return false;
    if (listing->cursor_endpoint && !finish_message(task, session, listing))
        return false;
    task->call.emit = keep_within_bounds;
    return listing->cursor_lost || hg_session_list(session, &task->call, &listing->query);
}

static void refuse_iterator(struct hg_api_call *call)
{
    hg_query_refuse(&call->query, "iterator",
                    "must be one that this list has given, and still has");
}

static void show_page(struct hg_api_call *call)
{
    struct listing *listing = call->context;

    if (listing->cursor_lost) {
        refuse_iterator(call);
        hg_call_refuse(call);
        return;
    }
    for (size_t i = 0; i < call->task.rows.count; i++) {
        const struct hg_row *row = &call->task.rows.items[i];
        struct hg_id_text id = is_of_attempts(listing)
                                   ? hg_id_format(HG_ATTEMPT_PREFIX, row->attempt->id)
                                   : hg_id_format(NULL, row->message->id);
        const char *iterator =
            spans_endpoints(listing)
                ? hg_arena_format(&call->arena, "%s.%s", id.text, row->delivery->endpoint)
                : id.text;

        hg_page_add(call, &listing->page, iterator, listing->show(call, row));
    }
    hg_page_reply(call, &listing->page, !listing->cut_short);
}

static void read_filters(struct hg_api_call *call, struct hg_query *query)
{
    struct hg_texts event_types = hg_query_list(&call->query, "event_types");
    int64_t before = hg_query_time(&call->query, "before", HG_NEVER);

    query->event_types = event_types.items;
    query->event_type_count = event_types.count;
    hg_history_label(call, query, hg_query_text(&call->query, "channel"),
                     hg_query_text(&call->query, "tag"));
    query->since_ms = hg_query_time(&call->query, "after", -1) + 1;
    query->until_ms = before == HG_NEVER ? 0 : HG_MAX(before, 1);
}

/* Narrows a query to what the call's path names. */
static void aim(const struct hg_api_call *call, struct hg_query *query)
{
    query->application = call->application->entry.id;
    if (call->endpoint)
        query->endpoint = call->endpoint->entry.id;
    if (call->message)
        query->message_id = &call->message->id;
}

static struct listing *begin_listing(struct hg_api_call *call, const struct hg_query *query,
                                     struct hg_page page)
{
    struct listing *listing = hg_arena_allocate(&call->arena, sizeof *listing);

    listing->query = *query;
    listing->page = page;
    listing->query.descending = page.descending;
    listing->query.limit = page.limit + 1;
    aim(call, &listing->query);
    read_filters(call, &listing->query);
    return listing;
}

static void read_listing(struct hg_api_call *call, struct listing *listing, hg_handler *then)
{
    if (call->refusal.status)
        hg_call_refuse(call);
    else
        hg_call_read(call, read_page, then, listing);
}

static bool parse_cursor(struct hg_api_call *call, struct listing *listing)
{
    char *id = hg_arena_text(&call->arena, listing->page.after);
    char *dot = spans_endpoints(listing) ? strchr(id, '.') : NULL;

    if (dot) {
        *dot = '\0';
        listing->cursor_endpoint = dot + 1;
    }
    return hg_id_parse(is_of_attempts(listing) ? HG_ATTEMPT_PREFIX : NULL, id, &listing->cursor);
}

void hg_history_reply(struct hg_api_call *call, const struct hg_query *query, hg_row_shower *show)
{
    struct listing *listing = begin_listing(call, query, hg_page_start(call, true));

    listing->show = show;
    if (listing->page.after && !parse_cursor(call, listing))
        refuse_iterator(call);
    read_listing(call, listing, show_page);
}

void hg_history_read_page(struct hg_api_call *call, const struct hg_query *query, size_t limit,
                          hg_handler *then)
{
    read_listing(call, begin_listing(call, query, (struct hg_page){.limit = limit}), then);
}

bool hg_history_has_more(const struct hg_api_call *call)
{
    return ((const struct listing *)call->context)->cut_short;
}

static bool read_rows(struct hg_task *task, struct hg_session *session)
{
    return hg_session_list(session, &task->call, HG_CALL_OF(task)->context);
}

void hg_history_read(struct hg_api_call *call, const struct hg_query *query, hg_handler *then)
{
    struct hg_query *copy = hg_arena_copy(&call->arena, query, sizeof *query);

    aim(call, copy);
    hg_call_read(call, read_rows, then, copy);
}
