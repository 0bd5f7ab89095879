/*
 * Frozen with ABI 1.0. It is the least queue that can see one delivery through its retries: it has
 * room for a few records and one message, and keeps no history and no keys.
 */
#include <hookgate/queue.h>
#include <stdlib.h>
#include <string.h>

enum { RECORDS = 16, ROOM = 16384 };

struct queue {
    struct hg_record records[RECORDS]; /* each version's */
    int64_t version;
    struct hg_message message;
    struct hg_delivery delivery;
    struct hg_job job;
    char room[ROOM];
    size_t used;
};

static struct hg_bytes keep(struct queue *queue, struct hg_bytes bytes)
{
    char *copy = queue->room + queue->used;

    queue->used += bytes.size + 1;
    if (queue->used > ROOM)
        abort();
    return (struct hg_bytes){bytes.data ? memcpy(copy, bytes.data, bytes.size) : NULL, bytes.size};
}

static const char *keep_text(struct queue *queue, const char *text)
{
    return keep(queue, (struct hg_bytes){text, strlen(text)}).data;
}

static void store_message(struct queue *queue, const struct hg_group *group)
{
    struct hg_message *message = &queue->message;
    const struct hg_delivery *delivery = group->deliveries[0];

    group->message->sequence = 1;
    *message = *group->message;
    message->application = keep_text(queue, message->application);
    message->event_type = keep_text(queue, message->event_type);
    message->attributes = keep(queue, message->attributes);
    message->payload = keep(queue, message->payload);
    queue->delivery = (struct hg_delivery){1, keep_text(queue, delivery->endpoint),
                                           keep_text(queue, delivery->lane),
                                           keep_text(queue, delivery->envelope)};
}

static bool commit(void *session, struct hg_call *call, struct hg_group *const *groups,
                   size_t count)
{
    struct queue *queue = session;

    for (size_t i = 0; i < count; i++) {
        struct hg_group *group = groups[i];

        for (size_t j = 0; j < group->record_count && queue->version < RECORDS; j++) {
            const struct hg_record *record = group->records[j];

            queue->records[queue->version++] =
                (struct hg_record){keep_text(queue, record->scope), keep_text(queue, record->name),
                                   keep(queue, record->document)};
        }
        if (group->message)
            store_message(queue, group);
        if (group->job_count > 0) {
            const struct hg_job *job = group->jobs[0];

            queue->job =
                (struct hg_job){queue->delivery.lane, {1, 0},        queue->delivery.endpoint,
                                job->revision,        job->attempts, job->due_ms};
        }
        group->status = HG_GROUP_STORED;
    }
    call->catalog_version = queue->version;
    return true;
}

static bool fetch(void *session, struct hg_call *call, struct hg_fetch *const *fetches,
                  size_t count, size_t max_bytes)
{
    struct queue *queue = session;
    struct hg_fetch *only = fetches[0];

    only->next_ms = only->held_count > 0 ? HG_NEVER : queue->job.due_ms;
    if (only->next_ms <= call->now_ms) {
        call->emit(call, &(struct hg_row){0, &queue->message, &queue->delivery, &queue->job});
        only->next_ms = HG_NEVER;
    }
    call->catalog_version = queue->version;
    return true;
}

static bool read_records(void *session, struct hg_call *call, int64_t after_version)
{
    struct queue *queue = session;

    while (after_version < queue->version)
        call->emit(call, &(struct hg_row){.record = &queue->records[after_version++]});
    call->catalog_version = queue->version;
    return true;
}

static bool totals(void *session, struct hg_call *call, struct hg_totals *sums)
{
    *sums = (struct hg_totals){.earliest_due_ms = HG_NEVER};
    return true;
}

/* Defines an operation that finds nothing. */
#define EMPTY(name, ...)                                               \
    static bool name(void *session, struct hg_call *call, __VA_ARGS__) \
    {                                                                  \
        return true;                                                   \
    }

EMPTY(scan, const char *after, size_t limit)
EMPTY(read_keys, const struct hg_id *hashes, size_t size)
EMPTY(list, const struct hg_query *query)
EMPTY(count, const struct hg_query *query, int64_t *counts)
EMPTY(sweep, size_t limit, bool *more)

static void *open_queue(const struct hg_host *host)
{
    return calloc(1, sizeof(struct queue));
}

static void *open_session(void *queue, enum hg_role role)
{
    return queue;
}

static void close_session(void *session)
{
    (void)session;
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_queue_operations operations = {
        open_session, close_session, commit, fetch, scan,   read_records,
        read_keys,    read_keys,     list,   count, totals, sweep};
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER, HG_PLUGIN_QUEUE,  "frozen", "", NULL, open_queue, free,
        &operations,      sizeof operations};

    return &plugin;
}
