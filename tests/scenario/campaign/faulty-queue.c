/*
 * A queue that wraps the one at $FAULTY_QUEUE. With FAULT="OPERATION N before" or "... after", the
 * Nth call of that operation fails, without or with its effect. With FAULT="lose N", "alter N",
 * "reorder N" or "repeat N", it breaks the contract at the Nth chance, for the checker to catch.
 */
#include <dlfcn.h>
#include <hookgate/queue.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct hg_plugin *inner;
static const struct hg_queue_operations *real;
static const struct hg_host *the_host;

static struct {
    const char *name;
    long number;
    bool after;
    atomic_long chances;
} fault;

static bool strikes(const char *name)
{
    size_t length = strlen(name);

    if (strncmp(fault.name, name, length) != 0 || fault.name[length] != ' ' ||
        ++fault.chances != fault.number)
        return false;
    the_host->log(the_host, HG_LOG_WARNING, "the fault has struck");
    return true;
}

static bool fail(void)
{
    the_host->fail(the_host, NULL, "a planted failure");
    return false;
}

/* Defines an operation that calls `callee` with the other arguments, unless it is to fail first. */
#define WRAP(name, callee, parameters, ...)                                           \
    static bool name parameters                                                       \
    {                                                                                 \
        bool struck = strikes(#name);                                                 \
        bool done = (!struck || fault.after) && (callee)(session, call, __VA_ARGS__); \
                                                                                      \
        return struck ? fail() : done;                                                \
    }
#define OF(...) (void *session, struct hg_call *call, __VA_ARGS__)

/* Drops the jobs of a message, or keeps that of a delivery which has succeeded. */
static bool commit_falsely(void *session, struct hg_call *call, struct hg_group *const *groups,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct hg_group *group = groups[i];
        bool is_success = group->attempt_count > 0 && group->attempts[0]->status == 200;

        if (group->message && strikes("lose"))
            group->job_count = 0;
        if (is_success && strikes("repeat")) {
            struct hg_job *job = (struct hg_job *)group->jobs[0];

            job->due_ms = call->now_ms;
            group->delivery_count = 0;
        }
    }
    return real->commit(session, call, groups, count);
}

static _Thread_local void (*emit)(struct hg_call *call, const struct hg_row *row);

static void emit_falsely(struct hg_call *call, const struct hg_row *row)
{
    struct hg_message message = *row->message;
    struct hg_row altered = *row;

    if (strikes("alter"))
        message.payload.size--;
    altered.message = &message;
    emit(call, &altered);
}

static bool fetch_falsely(void *session, struct hg_call *call, struct hg_fetch *const *fetches,
                          size_t count, size_t max_bytes)
{
    /* With the head of its lane taken for held, those behind it go first. */
    for (size_t i = 0; i < count; i++) {
        if (fetches[i]->in_order && strikes("reorder")) {
            static const struct hg_job_name heads[] = {{1, 0}, {2, 0}, {3, 0}};

            fetches[i]->held = heads;
            fetches[i]->held_count = sizeof heads / sizeof *heads;
        }
    }
    emit = call->emit;
    call->emit = emit_falsely;

    bool fetched = real->fetch(session, call, fetches, count, max_bytes);
    call->emit = emit;
    return fetched;
}

/* clang-format off */
WRAP(commit, commit_falsely, OF(struct hg_group *const *groups, size_t size), groups, size)
WRAP(finish, real->finish, OF(struct hg_group *const *groups, size_t size), groups, size)
WRAP(fetch, fetch_falsely, OF(struct hg_fetch *const *fetches, size_t size, size_t bytes),
     fetches, size, bytes)
WRAP(scan, real->scan, OF(const char *after, size_t limit), after, limit)
WRAP(read_records, real->read_records, OF(int64_t version), version)
WRAP(read_keys, real->read_keys, OF(const struct hg_id *hashes, size_t size), hashes, size)
WRAP(page_keys, real->page_keys, OF(const struct hg_id *after, size_t limit), after, limit)
WRAP(list, real->list, OF(const struct hg_query *query), query)
WRAP(count, real->count, OF(const struct hg_query *query, int64_t *counts), query, counts)
WRAP(totals, real->totals, OF(struct hg_totals *sums), sums)
WRAP(sweep, real->sweep, OF(size_t limit, bool *more), limit, more)
WRAP(maintain, real->maintain, OF(int64_t *wait_ms), wait_ms)
WRAP(lease, real->lease, OF(struct hg_leases *leases), leases)
WRAP(poll, real->poll, OF(struct hg_news *news), news)
WRAP(read_intake, real->read_intake,
     OF(enum hg_intake_list which, int64_t after, size_t limit, size_t bytes),
     which, after, limit, bytes)
/* clang-format on */

static void *open_queue(const struct hg_host *host)
{
    the_host = host;
    return inner->open(host);
}

const struct hg_plugin *hg_plugin(void)
{
    static struct hg_plugin plugin;
    static struct hg_queue_operations operations;
    const struct hg_plugin *(*describe)(void);
    void *library = dlopen(getenv("FAULTY_QUEUE"), RTLD_NOW);

    fault.name = getenv("FAULT");
    if (!library || !fault.name)
        abort();
    fault.number = strtol(strchr(fault.name, ' '), NULL, 10);
    fault.after = strstr(fault.name, " after");

    *(void **)&describe = dlsym(library, "hg_plugin");
    inner = describe();
    real = inner->operations;
    operations = (struct hg_queue_operations){
        .open_session = real->open_session,
        .close_session = real->close_session,
        .commit = commit,
        .fetch = fetch,
        .scan = scan,
        .read_records = read_records,
        .read_keys = read_keys,
        .page_keys = page_keys,
        .list = list,
        .count = count,
        .totals = totals,
        .sweep = sweep,
        .maintain = real->maintain ? maintain : NULL,
        .lease = real->lease ? lease : NULL,
        .poll = real->poll ? poll : NULL,
        .read_intake = real->read_intake ? read_intake : NULL,
        .finish = real->finish ? finish : NULL,
    };
    plugin = *inner;
    plugin.name = "faulty";
    plugin.open = open_queue;
    plugin.operations = &operations;
    return &plugin;
}
