/*
 * The memory queue: ordered trees under one lock, and nothing on disk. It is for tests, and for
 * events that may be lost.
 */
#include "queue-memory/operations.h"

#include "common/allocate.h"
#include "common/fetching.h"

#include <inttypes.h>

static void *open_queue(const struct hg_host *host)
{
    struct hg_memory *memory = hg_allocate(sizeof *memory);

    memory->host = host;
    memory->max_size = (size_t)host->option(host, "max_size")->integer;
    pthread_mutex_init(&memory->lock, NULL);
    host->log(host, HG_LOG_WARNING,
              "the memory queue is not durable: all that it holds is lost when hookgate stops");
    return memory;
}

static void close_queue(void *queue)
{
    struct hg_memory *memory = queue;

    if (memory->job_count > 0)
        memory->host->log(memory->host, HG_LOG_WARNING,
                          "the memory queue drops %" PRId64 " pending", memory->job_count);
    hg_forget_all(memory);
    pthread_mutex_destroy(&memory->lock);
    free(memory);
}

static void *open_session(void *queue, enum hg_role role)
{
    (void)role;
    return queue;
}

static void close_session(void *session)
{
    (void)session;
}

struct hg_memory *hg_memory_enter(void *session)
{
    struct hg_memory *memory = session;

    pthread_mutex_lock(&memory->lock);
    return memory;
}

bool hg_memory_leave(struct hg_memory *memory, struct hg_call *call)
{
    call->catalog_version = memory->catalog_version;
    pthread_mutex_unlock(&memory->lock);
    return true;
}

static void fetch_lane(struct hg_call *call, struct hg_fetching *fetching, struct hg_lane *lane,
                       size_t index)
{
    bool in_order = fetching->fetch->in_order;

    HG_TREE_WALK (node, in_order ? lane->by_order : lane->by_due, NULL, false) {
        struct hg_stored_job *job = in_order ? HG_OWNER(node, struct hg_stored_job, by_order)
                                             : HG_OWNER(node, struct hg_stored_job, by_due);
        enum hg_offer offer = hg_fetching_offer(fetching, &job->row);

        if (offer == HG_OFFER_STOP)
            break;
        if (offer == HG_OFFER_PASS)
            continue;
        call->emit(call, &(struct hg_row){.index = index,
                                          .message = &job->message->row,
                                          .delivery = &job->delivery->row,
                                          .job = &job->row});
        hg_fetching_took(fetching, job->message->row.payload.size);
    }
}

static bool fetch(void *session, struct hg_call *call, struct hg_fetch *const *fetches,
                  size_t count, size_t max_bytes)
{
    struct hg_memory *memory = hg_memory_enter(session);
    struct hg_fetching fetching = {.now_ms = call->now_ms, .max_bytes = max_bytes};

    for (size_t i = 0; i < count; i++) {
        struct hg_lane *lane = hg_find_lane(memory, fetches[i]->lane);

        hg_fetching_enter_lane(&fetching, fetches[i]);
        if (lane)
            fetch_lane(call, &fetching, lane, i);
        hg_fetching_leave_lane(&fetching);
    }
    return hg_memory_leave(memory, call);
}

static struct hg_lane_summary summarize(struct hg_node *node)
{
    struct hg_lane *lane = HG_OWNER(node, struct hg_lane, by_name);
    struct hg_stored_job *job = HG_OWNER(hg_tree_first(lane->by_due), struct hg_stored_job, by_due);

    return (struct hg_lane_summary){job->row.lane, job->message->row.application, job->row.endpoint,
                                    job->row.due_ms};
}

static bool scan(void *session, struct hg_call *call, const char *after, size_t limit)
{
    struct hg_memory *memory = hg_memory_enter(session);

    HG_TREE_WALK (node, memory->lanes, after ? &HG_NAMED(after) : NULL, false) {
        struct hg_lane_summary lane = summarize(node);

        if (limit-- == 0)
            break;
        call->emit(call, &(struct hg_row){.lane = &lane});
    }
    return hg_memory_leave(memory, call);
}

static bool totals(void *session, struct hg_call *call, struct hg_totals *result)
{
    struct hg_memory *memory = hg_memory_enter(session);

    *result = (struct hg_totals){.jobs = memory->job_count, .earliest_due_ms = HG_NEVER};
    HG_TREE_WALK (node, memory->lanes, NULL, false) {
        int64_t due_ms = summarize(node).due_ms;

        if (due_ms < result->earliest_due_ms)
            result->earliest_due_ms = due_ms;
    }
    return hg_memory_leave(memory, call);
}

static bool read_records(void *session, struct hg_call *call, int64_t after_version)
{
    struct hg_memory *memory = hg_memory_enter(session);

    HG_TREE_WALK (node, memory->records, &HG_NUMBERED(after_version, INT64_MAX), false)
        call->emit(call, &(struct hg_row){
                             .record = &HG_OWNER(node, struct hg_stored_record, by_version)->row});
    return hg_memory_leave(memory, call);
}

/* Returns whether the key is there and unexpired. */
static bool emit_key(struct hg_call *call, const struct hg_stored_key *key, size_t index)
{
    bool live = key && key->row.expires_ms > call->now_ms;

    if (live)
        call->emit(call, &(struct hg_row){.index = index, .key = &key->row});
    return live;
}

static bool read_keys(void *session, struct hg_call *call, const struct hg_id *hashes, size_t count)
{
    struct hg_memory *memory = hg_memory_enter(session);

    for (size_t i = 0; i < count; i++)
        emit_key(call, hg_find_key(memory, &hashes[i]), i);
    return hg_memory_leave(memory, call);
}

static bool page_keys(void *session, struct hg_call *call, const struct hg_id *after, size_t limit)
{
    struct hg_memory *memory = hg_memory_enter(session);
    struct hg_tree_key from =
        after ? hg_tree_id_key(after, 0) : HG_NUMBERED(INT64_MIN, INT64_MIN, -1);

    HG_TREE_WALK (node, memory->keys, &from, false) {
        if (limit == 0)
            break;
        limit -= emit_key(call, HG_OWNER(node, struct hg_stored_key, by_hash), 0);
    }
    return hg_memory_leave(memory, call);
}

static bool sweep(void *session, struct hg_call *call, size_t limit, bool *more)
{
    struct hg_memory *memory = hg_memory_enter(session);

    while (limit > 0 && hg_expire_one(memory, call->now_ms))
        limit--;
    *more = limit == 0;
    return hg_memory_leave(memory, call);
}

static const struct hg_option max_size = {
    .name = "max_size",
    .type = HG_OPTION_SIZE,
    .fallback = "256MiB",
    .help = "How much it may hold; when full, it forgets the oldest finished messages.",
    .minimum = 64 * 1024,
    .maximum = 1024.0 * 1024 * 1024 * 1024,
};

static const struct hg_option *const options[] = {&max_size, NULL};

static const struct hg_queue_operations operations = {
    .open_session = open_session,
    .close_session = close_session,
    .commit = hg_memory_commit,
    .fetch = fetch,
    .scan = scan,
    .read_records = read_records,
    .read_keys = read_keys,
    .page_keys = page_keys,
    .list = hg_memory_list,
    .count = hg_memory_count,
    .totals = totals,
    .sweep = sweep,
};

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_QUEUE,
        .name = "memory",
        .summary = "A bounded queue in memory, which loses everything when the daemon stops.",
        .options = options,
        .open = open_queue,
        .close = close_queue,
        .operations = &operations,
        .operations_size = sizeof operations,
    };

    return &plugin;
}
