#include "store/store.h"

#include "base/clock.h"
#include "store/census.h"
#include "store/writer.h"

#include <errno.h>
#include <string.h>

enum { ROLES = HG_ROLE_FINISHER + 1, FAILURE_MEMORY = 3 * HG_SECOND, MAINTAIN_RETRY = HG_SECOND };

/* A read can bring megabytes, so the reader must not run far ahead of the loop that takes them. */
enum { READS_AT_ONCE = 4 };

struct hg_store {
    struct hg_queue *queue;
    struct hg_writer writer, finisher;
    struct hg_worker reader, upkeep;
    struct hg_worker *workers[ROLES];
    size_t worker_count; /* the last role is not every queue's */
    struct hg_census census;
};

struct hg_link {
    struct hg_store *store;
    struct hg_mailbox *mailbox;
    struct hg_letters outgoing[ROLES];
    struct event *departure;
    int reads; /* that the reader has been sent, and whose answers have not been opened */
};

static int64_t maintain(struct hg_worker *worker)
{
    struct hg_task task = {0};
    int64_t wait;

    hg_task_begin(&task);
    bool maintained = hg_session_maintain(worker->session, &task.call, &wait);
    return hg_worker_report(worker, maintained) ? wait : MAINTAIN_RETRY;
}

static int64_t take_census(struct hg_worker *worker)
{
    return hg_census_take(&HG_CONTAINER(worker, struct hg_store, reader)->census, worker);
}

struct hg_store *hg_store_open(const struct hg_plugins *plugins, struct hg_error *error)
{
    struct hg_store *store = hg_allocate(sizeof *store);

    hg_writer_prepare(&store->writer);
    hg_writer_prepare_finisher(&store->finisher);
    store->writer.keyring = hg_keyring_new(plugins->settings->encryption_keys);
    store->reader =
        (struct hg_worker){.name = "reader", .serve = hg_worker_serve, .chore = take_census};
    store->upkeep =
        (struct hg_worker){.name = "upkeep", .serve = hg_worker_serve, .chore = maintain};
    store->workers[HG_ROLE_WRITER] = &store->writer.worker;
    store->workers[HG_ROLE_READER] = &store->reader;
    store->workers[HG_ROLE_UPKEEP] = &store->upkeep;
    store->workers[HG_ROLE_FINISHER] = &store->finisher.worker;

    store->queue = hg_queue_open(plugins, error);
    bool opened = store->queue;
    store->worker_count = opened && hg_queue_has_finisher(store->queue) ? ROLES : ROLES - 1;
    for (size_t role = 0; opened && role < store->worker_count; role++)
        opened = hg_worker_open(store->workers[role], store->queue, (enum hg_role)role, error);
    if (opened)
        return store;
    hg_store_close(store);
    return NULL;
}

bool hg_store_read_catalog(struct hg_store *store, const struct hg_record_reader *records,
                           struct hg_error *error)
{
    store->writer.records = *records;
    return hg_writer_load(&store->writer, error);
}

/* Before this node stamps a message or sweeps one, since its own clock may be far out. */
static bool set_clock(struct hg_store *store, struct hg_error *error)
{
    struct hg_session *session = store->writer.worker.session;
    struct hg_task task = {0};
    struct hg_news news;

    hg_task_begin(&task);
    bool polled = hg_task_poll(&task, session, &news);
    hg_rows_clear(&task.rows);
    return polled || hg_fail(error, "cannot read the queue's clock: %s", hg_session_error(session));
}

bool hg_store_start(struct hg_store *store, const struct hg_observer *observer,
                    struct hg_error *error)
{
    store->writer.observer = *observer;
    if (hg_queue_is_shared(store->queue) && !set_clock(store, error))
        return false;
    for (size_t role = 0; role < store->worker_count; role++)
        if (!hg_worker_start(store->workers[role], error))
            return false;
    return true;
}

void hg_store_stop(struct hg_store *store)
{
    for (size_t role = 0; store && role < ROLES; role++)
        hg_worker_stop(store->workers[role]);
}

void hg_store_close(struct hg_store *store)
{
    if (!store)
        return;
    for (size_t role = ROLES; role-- > 0;)
        hg_worker_close(store->workers[role]);
    if (store->queue)
        hg_queue_close(store->queue);
    hg_keyring_free(store->writer.keyring);
    free(store);
}

const struct hg_queue *hg_store_queue(const struct hg_store *store)
{
    return store->queue;
}

/* The memory fades, or a node that its balancer has dropped would never be found well again. */
bool hg_store_is_failing(const struct hg_store *store)
{
    int64_t failed_at = store->writer.failed_at;

    return failed_at != 0 && hg_clock_monotonic() - failed_at < FAILURE_MEMORY;
}

bool hg_store_is_locked_out(const struct hg_store *store)
{
    return store->writer.locked_out;
}

HG_LOOP_CALLBACK(depart)
{
    struct hg_link *link = context;
    struct hg_letters *reads = &link->outgoing[HG_ROLE_READER];

    for (size_t role = 0; role < link->store->worker_count; role++)
        if (role != HG_ROLE_READER)
            hg_mailbox_post_all(link->store->workers[role]->mailbox, &link->outgoing[role]);
    for (; link->reads < READS_AT_ONCE && !STAILQ_EMPTY(reads); link->reads++)
        hg_mailbox_post(link->store->reader.mailbox, hg_letters_next(reads));
}

struct hg_link *hg_link_open(struct hg_store *store, struct event_base *loop,
                             struct hg_error *error)
{
    struct hg_mailbox *mailbox = hg_mailbox_new(loop);

    if (!mailbox) {
        hg_fail(error, "cannot make a mailbox: %s", strerror(errno));
        return NULL;
    }

    struct hg_link *link = hg_allocate(sizeof *link);
    link->store = store;
    link->mailbox = mailbox;
    link->departure = hg_loop_timer(loop, depart, link);
    for (size_t role = 0; role < ROLES; role++)
        STAILQ_INIT(&link->outgoing[role]);
    return link;
}

void hg_link_close(struct hg_link *link)
{
    if (!link)
        return;

    /* What never left is answered as failed, so that its owner lets it go. */
    for (size_t role = 0; role < ROLES; role++)
        hg_mailbox_post_all(link->mailbox, &link->outgoing[role]);
    hg_mailbox_free(link->mailbox);
    event_free(link->departure);
    free(link);
}

struct hg_mailbox *hg_link_mailbox(const struct hg_link *link)
{
    return link->mailbox;
}

static void open_answer(struct hg_letter *letter)
{
    struct hg_task *task = HG_CONTAINER(letter, struct hg_task, letter);

    task->done(task);
}

static void open_read(struct hg_letter *letter)
{
    struct hg_link *link = HG_CONTAINER(letter, struct hg_task, letter)->link;

    link->reads--;
    hg_loop_soon(link->departure);
    open_answer(letter);
}

void hg_link_submit(struct hg_link *link, enum hg_role role, struct hg_task *task)
{
    task->succeeded = false;
    task->letter.open = role == HG_ROLE_READER ? open_read : open_answer;
    task->link = link;
    task->reply_to = link->mailbox;
    task->submitted = hg_clock_monotonic();
    STAILQ_INSERT_TAIL(&link->outgoing[role], &task->letter, link);
    hg_loop_soon(link->departure);
}

static void write_done(struct hg_task *task)
{
    struct hg_write *write = HG_CONTAINER(task, struct hg_write, task);

    write->done(write);
}

void hg_link_commit(struct hg_link *link, struct hg_write *write,
                    void (*done)(struct hg_write *write), void *context)
{
    write->done = done;
    write->context = context;
    write->group.status = 0;
    write->task.done = write_done; /* with no `run`, which is how the writer knows a write */

    bool apart =
        !write->joined && !write->series && hg_queue_can_finish(link->store->queue, &write->group);
    hg_link_submit(link, apart ? HG_ROLE_FINISHER : HG_ROLE_WRITER, &write->task);
}

/* The writer reads the changes after any task that has seen a version newer than its own. */
static bool suspect_changes(struct hg_task *task, struct hg_session *session)
{
    (void)session;
    task->call.catalog_version = HG_NEVER;
    return true;
}

void hg_link_refresh(struct hg_link *link, struct hg_task *task)
{
    task->run = suspect_changes;
    hg_link_submit(link, HG_ROLE_WRITER, task);
}
