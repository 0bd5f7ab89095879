#include "dispatch/step.h"

#include "base/clock.h"
#include "base/id.h"
#include "dispatch/expunge.h"
#include "dispatch/message.h"
#include "dispatch/route.h"

enum {
    FIRST_LIMIT = 16,
    LARGEST_LIMIT = 250,
    PAYLOAD_BYTES = 4 << 20,
    READING_TIME = 10, /* ms, after which it makes no more look-ups: lists wait for this thread */
};

struct reading {
    struct hg_step *step;
    struct hg_session *session;
    struct hg_call call;
    struct hg_rows *into;
    size_t payload_bytes;
};

static void keep_row(struct hg_call *call, const struct hg_row *row)
{
    struct reading *reading = HG_CONTAINER(call, struct reading, call);
    struct hg_message message = *row->message;
    struct hg_row kept = *row;

    reading->payload_bytes += message.payload.size;
    message.payload.size = 0;
    kept.message = &message;
    hg_rows_add(reading->into, &kept);
}

/* Replaces the rows. */
static bool list(struct reading *reading, const struct hg_query *query, struct hg_rows *rows)
{
    hg_rows_clear(rows);
    reading->into = rows;
    return hg_session_list(reading->session, &reading->call, query);
}

/* What the task walks through: more than it will choose, where a query cannot say it all. */
static struct hg_query walk_of(const struct hg_background *task)
{
    struct hg_query query = task->query;

    query.status_classes = 0;
    if (task->type == HG_BACKGROUND_RECOVER || task->type == HG_BACKGROUND_BULK_REPLAY)
        query.subject = HG_SUBJECT_DELIVERIES;
    else
        query.endpoint = NULL;

    /* An older message may have failed within the period. */
    if (task->type == HG_BACKGROUND_RECOVER)
        query.since_ms = 0;
    return query;
}

static bool find_ends(struct reading *reading, struct hg_rows *rows)
{
    struct hg_progress *progress = &reading->step->progress;
    struct hg_query query = walk_of(reading->step->task);

    query.limit = 1;
    if (!list(reading, &query, rows))
        return false;
    if (rows->count == 0)
        return true;
    progress->from = progress->reached = rows->items[0].message->sequence - 1;
    query.descending = true;
    if (!list(reading, &query, rows))
        return false;
    progress->to = rows->count > 0 ? rows->items[0].message->sequence : 0;
    return true;
}

/* Whether a row is chosen only if it has an attempt like `query`. */
static bool needs_attempt(const struct hg_background *task, const struct hg_row *row,
                          struct hg_query *query)
{
    *query = (struct hg_query){
        .subject = HG_SUBJECT_ATTEMPTS,
        .application = task->query.application,
        .endpoint = task->query.endpoint,
        .message_id = &row->message->id,
        .status_classes = task->query.status_classes,
        .limit = 1,
    };
    if (task->type != HG_BACKGROUND_RECOVER || row->message->created_ms >= task->query.since_ms)
        return query->status_classes != 0;
    query->since_ms = task->query.since_ms;
    query->until_ms = task->query.until_ms;
    return true;
}

static bool choose_deliveries(struct reading *reading, const struct hg_rows *page,
                              struct hg_rows *found)
{
    struct hg_step *step = reading->step;
    int64_t deadline = hg_clock_monotonic() + READING_TIME;
    struct hg_query query;

    for (size_t i = 0; i < page->count; i++) {
        const struct hg_row *row = &page->items[i];
        bool doubtful = needs_attempt(step->task, row, &query);

        if (doubtful && !list(reading, &query, found))
            return false;
        if (!doubtful || found->count > 0)
            hg_rows_add(&step->chosen, row);
        if (doubtful && hg_clock_monotonic() > deadline) {
            step->progress.reached = row->message->sequence;
            break;
        }
    }
    return true;
}

/* Of the stretch, whatever their messages are. */
static struct hg_query beside(const struct hg_step *step, const struct hg_rows *page,
                              enum hg_subject subject, size_t limit)
{
    return (struct hg_query){
        .subject = subject,
        .application = step->task->query.application,
        .endpoint = step->task->query.endpoint,
        .after_sequence = page->items[0].message->sequence - 1,
        .before_sequence = page->items[page->count - 1].message->sequence + 1,
        .limit = limit,
    };
}

static bool choose_missing(struct reading *reading, const struct hg_rows *page,
                           struct hg_rows *found)
{
    struct hg_step *step = reading->step;
    struct hg_query query = beside(step, page, HG_SUBJECT_DELIVERIES, page->count);
    size_t next = 0;

    query.since_ms = step->task->query.since_ms;
    query.until_ms = step->task->query.until_ms;
    if (!list(reading, &query, found))
        return false;
    for (size_t i = 0; i < page->count; i++) {
        int64_t sequence = page->items[i].message->sequence;

        while (next < found->count && found->items[next].message->sequence < sequence)
            next++;
        if (next == found->count || found->items[next].message->sequence != sequence)
            hg_rows_add(&step->chosen, &page->items[i]);
    }
    return true;
}

static bool choose_all(struct reading *reading, const struct hg_rows *page)
{
    struct hg_step *step = reading->step;
    struct hg_query query = beside(step, page, HG_SUBJECT_JOBS, HG_EXPUNGE_JOBS);

    for (size_t i = 0; i < page->count; i++)
        hg_rows_add(&step->chosen, &page->items[i]);
    query.until_ms = step->task->query.until_ms;
    return list(reading, &query, &step->jobs);
}

static bool read_stretch(struct reading *reading, struct hg_rows *page, struct hg_rows *found)
{
    struct hg_step *step = reading->step;
    struct hg_progress *progress = &step->progress;
    enum hg_background_type type = step->task->type;
    struct hg_query query = walk_of(step->task);

    query.after_sequence = progress->reached;
    query.before_sequence = progress->to + 1;
    query.with_payloads = type != HG_BACKGROUND_EXPUNGE;
    query.limit = step->limit ? step->limit : FIRST_LIMIT;
    if (!list(reading, &query, page))
        return false;
    progress->reached =
        page->count < query.limit ? progress->to : page->items[page->count - 1].message->sequence;
    if (page->count == 0)
        return true;

    size_t fitting = 1 + PAYLOAD_BYTES / (1 + reading->payload_bytes / page->count);
    step->limit = HG_MIN(fitting, LARGEST_LIMIT);
    if (type == HG_BACKGROUND_EXPUNGE)
        return choose_all(reading, page);
    return (type == HG_BACKGROUND_REPLAY_MISSING ? choose_missing : choose_deliveries)(reading,
                                                                                       page, found);
}

bool hg_step_read(struct hg_task *errand, struct hg_session *session)
{
    struct hg_step *step = HG_CONTAINER(errand, struct hg_step, errand);
    struct reading reading = {.step = step, .session = session, .call = errand->call};
    struct hg_rows page = {0}, found = {0};

    reading.call.emit = keep_row;
    step->progress = step->task->progress;

    bool read = (step->progress.to != 0 || find_ends(&reading, &page)) &&
                read_stretch(&reading, &page, &found);
    hg_rows_clear(&found);
    hg_rows_clear(&page);
    return read;
}

enum verdict { NOT_OWED, DONE, SKIPPED };

/* A message that never went to the endpoint gets all the attempts that it would have had. */
static enum verdict replay(const struct hg_view *view, const struct hg_route *route,
                           const struct hg_row *row, const cJSON *attributes,
                           struct hg_write *write)
{
    const struct hg_message *message = row->message;
    bool own_url = hg_json_text(attributes, "webhookUrl");

    if (hg_json_is_true(attributes, "test"))
        return NOT_OWED;
    if (!row->delivery && (own_url || !hg_route_matches(route->endpoint, message->event_type,
                                                        hg_json_get(attributes, "channels"))))
        return NOT_OWED;

    /* Its first attempt is still to come, and may be meant for later. */
    if (row->delivery && row->delivery->status == HG_DELIVERY_PENDING)
        return NOT_OWED;
    if (!message->payload.data || (!own_url && !route->endpoint->url))
        return SKIPPED;
    if (row->delivery) {
        hg_route_again(row->delivery, route->due_ms, write);
        return DONE;
    }

    struct hg_route timed = *route;
    struct hg_refusal refusal = {0};

    timed.due_ms = HG_MAX(hg_json_time(attributes, "deliverAt", 0), route->due_ms);
    bool added = hg_route_add(view, message, &timed, write, &refusal);
    hg_refusal_clear(&refusal);
    return added ? DONE : SKIPPED;
}

static struct hg_entry *add_replays(const struct hg_view *view, const struct hg_step *step,
                                    struct hg_write *write)
{
    const struct hg_query *asked = &step->task->query;
    struct hg_progress progress = step->progress;
    struct hg_route route = {
        .application = hg_application_find(view->catalog, asked->application),
        .endpoint = hg_endpoint_find(view->catalog, asked->application, asked->endpoint),
        .due_ms = hg_clock_now(),
    };

    if (!route.application || !route.endpoint)
        return hg_background_fail(step->task, "the endpoint was deleted");
    if (route.endpoint->disabled)
        return hg_background_fail(step->task, "the endpoint was disabled");
    for (size_t i = 0; i < step->chosen.count; i++) {
        cJSON *attributes = hg_message_attributes(step->chosen.items[i].message);
        enum verdict verdict = replay(view, &route, &step->chosen.items[i], attributes, write);

        progress.done += verdict == DONE;
        progress.skipped += verdict == SKIPPED;
        cJSON_Delete(attributes);
    }
    return hg_background_advance(step->task, &progress);
}

static struct hg_entry *add_erasures(const struct hg_step *step, struct hg_write *write)
{
    struct hg_progress progress = step->progress;

    for (size_t i = 0; i < step->chosen.count; i++, progress.done++)
        hg_write_add_erasure(write, &(struct hg_erasure){
                                        .extent = HG_ERASE_CONTENT,
                                        .sequence = step->chosen.items[i].message->sequence,
                                    });
    for (size_t i = 0; i < step->jobs.count; i++)
        hg_expunge_job(&step->jobs.items[i], write);
    return hg_background_advance(step->task, &progress);
}

/* A node that has just taken the slot, or lost a commit's answer, may not know of the last step. */
static void claim(const struct hg_entry *from, struct hg_write *write)
{
    struct hg_key key = {HG_ID_HASH_TEXTS("background step", from->document),
                         {"", 0},
                         hg_clock_now() + HG_HOUR,
                         HG_KEY_CLAIM};

    hg_write_add(write, &(struct hg_row){.key = &key});
}

struct hg_write *hg_step_write(const struct hg_view *view, const struct hg_step *step)
{
    struct hg_write *write = hg_view_write(view, step->task->query.application);
    struct hg_entry *next = step->task->type == HG_BACKGROUND_EXPUNGE
                                ? add_erasures(step, write)
                                : add_replays(view, step, write);

    claim(&step->task->entry, write);
    hg_entry_store(next, write);
    hg_shared_drop(next);
    return write;
}

void hg_step_clear(struct hg_step *step)
{
    hg_rows_clear(&step->chosen);
    hg_rows_clear(&step->jobs);
}
