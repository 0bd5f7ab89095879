/*
 * The plugin is handed the session's own hg_call, whose emit() passes on only rows of the shape
 * that the operation promises. A call that breaks the contract counts as one that failed, which
 * callers already treat as "may or may not have happened".
 */
#include "host/queue.h"

#include "host/instance.h"

/* The members of a row. */
enum {
    MESSAGE = 1 << 0,
    DELIVERY = 1 << 1,
    JOB = 1 << 2,
    ATTEMPT = 1 << 3,
    RECORD = 1 << 4,
    KEY = 1 << 5,
    LANE = 1 << 6,
    INTAKE = 1 << 7,
    NO_ROWS = 1 << 8, /* no row has it, so every row is refused */
};

/* For a result that the plugin must fill in. */
#define UNSET INT64_MIN

struct hg_queue {
    struct hg_instance instance;
};

struct hg_session {
    const struct hg_instance *instance;
    const struct hg_queue_operations *operations;
    void *state;
    bool (*commit)(void *, struct hg_call *, struct hg_group *const *, size_t); /* for its role */
    struct hg_error error;

    /* The call in progress. */
    struct hg_call call;
    struct hg_call *caller;
    unsigned members;
    size_t index_limit;
    bool bad_row;
};

static const struct hg_queue_operations *operations_of(const struct hg_queue *queue)
{
    return &queue->instance.binding->module.operations.queue;
}

struct hg_queue *hg_queue_open(const struct hg_plugins *plugins, struct hg_error *error)
{
    struct hg_queue *queue = hg_allocate(sizeof *queue);

    if (hg_instance_open(&queue->instance, plugins->queue, error))
        return queue;
    hg_queue_close(queue);
    return NULL;
}

void hg_queue_close(struct hg_queue *queue)
{
    if (queue)
        hg_instance_close(&queue->instance);
    free(queue);
}

const struct hg_binding *hg_queue_binding(const struct hg_queue *queue)
{
    return queue->instance.binding;
}

bool hg_queue_is_shared(const struct hg_queue *queue)
{
    return operations_of(queue)->lease != NULL;
}

bool hg_queue_has_intake(const struct hg_queue *queue)
{
    return operations_of(queue)->read_intake != NULL;
}

bool hg_queue_has_finisher(const struct hg_queue *queue)
{
    return operations_of(queue)->finish != NULL;
}

bool hg_queue_can_finish(const struct hg_queue *queue, const struct hg_group *group)
{
    return hg_queue_has_finisher(queue) && group->job_count == 1 && group->jobs[0]->revision != 0 &&
           group->jobs[0]->due_ms == HG_NEVER && group->catalog_version == HG_NEVER &&
           group->delivery_count <= 1 && group->attempt_count <= 1 && !group->message &&
           group->record_count + group->key_count + group->erasure_count == 0 &&
           group->intake_action == HG_INTAKE_NONE;
}

struct hg_session *hg_session_open(struct hg_queue *queue, enum hg_role role,
                                   struct hg_error *error)
{
    void *state = operations_of(queue)->open_session(queue->instance.state, role);

    if (!hg_instance_finish(&queue->instance, state != NULL, error))
        return NULL;

    struct hg_session *session = hg_allocate(sizeof *session);

    session->instance = &queue->instance;
    session->operations = operations_of(queue);
    session->state = state;
    session->commit =
        role == HG_ROLE_FINISHER ? session->operations->finish : session->operations->commit;
    return session;
}

void hg_session_close(struct hg_session *session)
{
    if (!session)
        return;
    session->operations->close_session(session->state);
    hg_instance_finish(session->instance, true, NULL);
    hg_error_clear(&session->error);
    free(session);
}

const char *hg_session_error(const struct hg_session *session)
{
    return session->error.text ? session->error.text : "";
}

static unsigned members_of(const struct hg_row *row)
{
    return (row->message ? MESSAGE : 0U) | (row->delivery ? DELIVERY : 0U) | (row->job ? JOB : 0U) |
           (row->attempt ? ATTEMPT : 0U) | (row->record ? RECORD : 0U) | (row->key ? KEY : 0U) |
           (row->lane ? LANE : 0U) | (row->intake ? INTAKE : 0U);
}

static void emit_checked(struct hg_call *call, const struct hg_row *row)
{
    struct hg_session *session = HG_CONTAINER(call, struct hg_session, call);

    if (!row || (session->members & ~members_of(row)) || row->index >= session->index_limit)
        session->bad_row = true;
    if (!session->bad_row)
        session->caller->emit(session->caller, row);
}

/* Starts a call whose rows must have `members`, and an index below `index_limit`. */
static struct hg_call *begin_indexed(struct hg_session *session, struct hg_call *caller,
                                     unsigned members, size_t index_limit)
{
    session->call = *caller;
    session->call.emit = emit_checked;
    session->caller = caller;
    session->members = members;
    session->index_limit = index_limit;
    session->bad_row = false;
    return &session->call;
}

static struct hg_call *begin(struct hg_session *session, struct hg_call *caller, unsigned members)
{
    return begin_indexed(session, caller, members, SIZE_MAX);
}

static bool blame(struct hg_session *session, const char *deed)
{
    return hg_instance_blame(session->instance, &session->error, "%s", deed);
}

static bool finish(struct hg_session *session, bool succeeded)
{
    session->caller->catalog_version = session->call.catalog_version;
    if (!hg_instance_finish(session->instance, succeeded, &session->error))
        return false;
    return !session->bad_row || blame(session, "emitted a row that does not answer the call");
}

static bool check_group(struct hg_session *session, const struct hg_group *group)
{
    bool adds = group->message || group->record_count > 0 || group->key_count > 0;

    if (group->status < HG_GROUP_STORED || group->status > HG_GROUP_FULL)
        return blame(session, "left a group with no status");
    if (group->status == HG_GROUP_STORED && group->message && group->message->sequence <= 0)
        return blame(session, "stored a message without giving it a sequence");
    if (group->status == HG_GROUP_FULL && !adds)
        return blame(session, "had no room for a group that adds no message, record or key");
    return true;
}

bool hg_session_commit(struct hg_session *session, struct hg_call *call,
                       struct hg_group *const *groups, size_t count)
{
    /* A group that is tried again must not keep its old status. */
    for (size_t i = 0; i < count; i++)
        groups[i]->status = 0;
    call = begin_indexed(session, call, KEY, count);

    bool sound = finish(session, session->commit(session->state, call, groups, count));

    for (size_t i = 0; sound && i < count; i++)
        sound = check_group(session, groups[i]);
    return sound;
}

bool hg_session_fetch(struct hg_session *session, struct hg_call *call,
                      struct hg_fetch *const *fetches, size_t count, size_t max_bytes)
{
    for (size_t i = 0; i < count; i++)
        fetches[i]->next_ms = UNSET;
    call = begin_indexed(session, call, MESSAGE | DELIVERY | JOB, count);
    if (!finish(session,
                session->operations->fetch(session->state, call, fetches, count, max_bytes)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (fetches[i]->next_ms == UNSET)
            return blame(session, "left a fetch with no next_ms");
    return true;
}

bool hg_session_scan(struct hg_session *session, struct hg_call *call, const char *after,
                     size_t limit)
{
    call = begin(session, call, LANE);
    return finish(session, session->operations->scan(session->state, call, after, limit));
}

bool hg_session_read_records(struct hg_session *session, struct hg_call *call,
                             int64_t after_version)
{
    call = begin(session, call, RECORD);
    return finish(session, session->operations->read_records(session->state, call, after_version));
}

bool hg_session_read_keys(struct hg_session *session, struct hg_call *call,
                          const struct hg_id *hashes, size_t count)
{
    call = begin_indexed(session, call, KEY, count);
    return finish(session, session->operations->read_keys(session->state, call, hashes, count));
}

bool hg_session_page_keys(struct hg_session *session, struct hg_call *call,
                          const struct hg_id *after, size_t limit)
{
    call = begin(session, call, KEY);
    return finish(session, session->operations->page_keys(session->state, call, after, limit));
}

bool hg_session_list(struct hg_session *session, struct hg_call *call, const struct hg_query *query)
{
    static const unsigned members[] = {
        [HG_SUBJECT_MESSAGES] = MESSAGE,
        [HG_SUBJECT_DELIVERIES] = MESSAGE | DELIVERY,
        [HG_SUBJECT_JOBS] = MESSAGE | DELIVERY | JOB,
        [HG_SUBJECT_ATTEMPTS] = MESSAGE | ATTEMPT,
    };

    call = begin(session, call, members[query->subject]);
    return finish(session, session->operations->list(session->state, call, query));
}

bool hg_session_count(struct hg_session *session, struct hg_call *call,
                      const struct hg_query *query, int64_t counts[HG_DELIVERY_STATUSES])
{
    call = begin(session, call, NO_ROWS);
    return finish(session, session->operations->count(session->state, call, query, counts));
}

bool hg_session_totals(struct hg_session *session, struct hg_call *call, struct hg_totals *totals)
{
    call = begin(session, call, NO_ROWS);
    return finish(session, session->operations->totals(session->state, call, totals));
}

bool hg_session_sweep(struct hg_session *session, struct hg_call *call, size_t limit, bool *more)
{
    *more = false;
    call = begin(session, call, NO_ROWS);
    return finish(session, session->operations->sweep(session->state, call, limit, more));
}

bool hg_session_maintain(struct hg_session *session, struct hg_call *call, int64_t *wait_ms)
{
    if (!session->operations->maintain) {
        *wait_ms = HG_NEVER;
        return true;
    }

    int64_t asked_ms = UNSET;

    call = begin(session, call, NO_ROWS);
    if (!finish(session, session->operations->maintain(session->state, call, &asked_ms)))
        return false;
    if (asked_ms < 0)
        return blame(session, "gave no wait, or a negative one, before its next maintenance");
    *wait_ms = asked_ms;
    return true;
}

bool hg_session_lease(struct hg_session *session, struct hg_call *call, struct hg_leases *leases)
{
    call = begin(session, call, NO_ROWS);
    if (!finish(session, session->operations->lease(session->state, call, leases)))
        return false;
    return leases->nodes > 0 || leases->leaving || blame(session, "did not count this node");
}

bool hg_session_poll(struct hg_session *session, struct hg_call *call, struct hg_news *news)
{
    call = begin(session, call, LANE);
    return finish(session, session->operations->poll(session->state, call, news));
}

bool hg_session_read_intake(struct hg_session *session, struct hg_call *call,
                            enum hg_intake_list list, int64_t after, size_t limit, size_t max_bytes)
{
    call = begin(session, call, INTAKE);
    return finish(session, session->operations->read_intake(session->state, call, list, after,
                                                            limit, max_bytes));
}
