/*
 * Group commit. Whatever arrived while the last commit was being synced forms the next one, so
 * there is no batching timer: a lone event is committed at once, and under load one sync serves
 * many. Other tasks wait until the writes that came with them are committed.
 *
 * Everything that a loop hears from here arrives in the order in which it happened, and after the
 * catalogue changes that it saw. The delivery loop's bookkeeping rests on that. The finisher's
 * answers stand outside that order, which does no harm: a lane holds a job until its answer, and a
 * fetch passes over what is held.
 */
#include "store/writer.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "store/copy.h"
#include "store/sealing.h"

#include <malloc.h>
#include <signal.h>
#include <unistd.h>

enum {
    COMMIT_GROUPS = 4096,
    JOINED_GROUPS = 2,
    COMMIT_BYTES = 20 << 20,
    SWEEP_FEWEST = 8,
    SWEEP_MOST = 512,
    SWEEP_TIME_US = 10000,
    SWEEP_PAUSE = HG_SECOND,
    SWEEP_BREATH = 2, /* ms between the steps of a long sweep */
    BUSY_GROUPS = 8,
    LONGEST_GATHERING_US = 10000,
};

struct batch {
    struct hg_task task;
    struct hg_group *groups[COMMIT_GROUPS + JOINED_GROUPS];
    bool awaits_next;
    size_t count;
    size_t bytes;
};

/* Letters for the loops, held back so that each is woken once. */
struct outbox {
    struct hg_mailbox *mailbox;
    struct hg_letters letters;
};

struct doubt {
    struct hg_letter letter;
    const struct hg_observer *observer;
};

static void tell_records(struct hg_writer *writer, const struct hg_task *task)
{
    if (task->call.catalog_version == writer->catalog_version)
        return;
    writer->catalog_version = task->call.catalog_version;
    writer->records.changed(writer->records.context, &task->rows, writer->catalog_version);
}

bool hg_writer_load(struct hg_writer *writer, struct hg_error *error)
{
    struct hg_task task = {0};
    bool loaded = hg_sealing_settle(writer->keyring, writer->worker.session, &task, error);

    if (loaded && hg_copy_is_unfinished(&task.rows))
        loaded = hg_fail(error, "`hookgate copy` into this queue has not finished: run it again");
    if (loaded)
        tell_records(writer, &task);
    hg_rows_clear(&task.rows);
    malloc_trim(0); /* the rows were as large as the catalogue, and lie below it in the heap */
    return loaded;
}

/* A node that can no longer read the catalogue must not sit on its slots, so it stops. */
static bool open_records(struct hg_writer *writer, struct hg_rows *records)
{
    struct hg_error error = {0};

    if (hg_sealing_open(writer->keyring, records, &error))
        return true;
    if (!atomic_exchange(&writer->locked_out, true)) {
        hg_log(HG_LOG_ERROR, "%s", error.text);
        kill(getpid(), SIGTERM);
    }
    hg_error_clear(&error);
    return false;
}

static bool read_changes(struct hg_writer *writer)
{
    struct hg_task task = {0};

    hg_task_begin(&task);
    bool read =
        hg_session_read_records(writer->worker.session, &task.call, writer->catalog_version) &&
        open_records(writer, &task.rows);
    if (read)
        tell_records(writer, &task);
    hg_rows_clear(&task.rows);
    return read;
}

static bool follow_catalog(struct hg_writer *writer, const struct hg_call *call)
{
    return !writer->records.changed || call->catalog_version <= writer->catalog_version ||
           read_changes(writer);
}

/* Once it is locked out, that is why it fails, and it has said so. */
static void report(struct hg_writer *writer, bool succeeded)
{
    if (!writer->locked_out)
        hg_worker_report(&writer->worker, succeeded);
}

static void flush(struct outbox *outbox)
{
    if (outbox->mailbox)
        hg_mailbox_post_all(outbox->mailbox, &outbox->letters);
}

static void hold(struct outbox *outbox, struct hg_mailbox *mailbox, struct hg_letter *letter)
{
    if (mailbox != outbox->mailbox)
        flush(outbox);
    outbox->mailbox = mailbox;
    STAILQ_INSERT_TAIL(&outbox->letters, letter, link);
}

static void open_announcement(struct hg_letter *letter)
{
    struct hg_write *write = HG_CONTAINER(letter, struct hg_write, announcement);

    write->observer->stored(write->observer->context, write);
    hg_shared_drop(write);
}

static void open_doubt(struct hg_letter *letter)
{
    struct doubt *doubt = HG_CONTAINER(letter, struct doubt, letter);

    doubt->observer->uncertain(doubt->observer->context);
    free(doubt);
}

static struct hg_letter *new_doubt(const struct hg_observer *observer)
{
    struct doubt *doubt = hg_allocate(sizeof *doubt);

    *doubt = (struct doubt){.letter.open = open_doubt, .observer = observer};
    return &doubt->letter;
}

static bool concerns_observer(const struct hg_group *group)
{
    return group->erasure_count > 0 || (group->job_count > 0 && group->jobs[0]->revision == 0);
}

static void fail(struct hg_write *write)
{
    write->group.status = 0;
    if (write->series)
        write->series->broken = true;
}

static void answer(struct hg_writer *writer, const struct batch *batch)
{
    struct hg_mailbox *observer = writer->observer.mailbox;
    struct outbox news = {.letters = STAILQ_HEAD_INITIALIZER(news.letters)};
    struct outbox replies = {.letters = STAILQ_HEAD_INITIALIZER(replies.letters)};
    bool doubted = false;

    for (size_t i = 0; i < batch->count; i++) {
        struct hg_write *write = HG_CONTAINER(batch->groups[i], struct hg_write, group);
        struct hg_mailbox *asker = write->task.reply_to;

        if (!batch->task.succeeded)
            fail(write);
        if (concerns_observer(&write->group) && write->group.status == HG_GROUP_STORED) {
            hg_shared_keep(write);
            write->observer = &writer->observer;
            write->announcement.open = open_announcement;
            hold(&news, observer, &write->announcement);
        } else if (concerns_observer(&write->group) && !batch->task.succeeded && !doubted) {
            doubted = true;
            hold(&news, observer, new_doubt(&writer->observer));
        }
        hold(asker == observer ? &news : &replies, asker, &write->task.letter);
    }
    flush(&replies);
    flush(&news);
}

static void measure(const struct batch *batch, int64_t time_us)
{
    hg_histogram_observe(&hg_metrics.commit_time, time_us);
    hg_metric_add(&hg_metrics.failed_commits, !batch->task.succeeded);
    for (size_t i = 0; batch->task.succeeded && i < batch->count; i++) {
        const struct hg_group *group = batch->groups[i];

        if (group->message && group->status == HG_GROUP_STORED) {
            hg_metric_add(&hg_metrics.published, 1);
            hg_metric_add(&hg_metrics.unrouted, group->delivery_count == 0);
        }
    }
}

static void commit(struct hg_writer *writer, struct batch *batch)
{
    struct hg_task *task = &batch->task;
    int64_t began_us = hg_clock_monotonic_us();

    hg_task_begin(task);
    task->succeeded = hg_sealing_commit(writer->keyring, writer->worker.session, &task->call,
                                        batch->groups, batch->count);
    writer->commit_us = hg_clock_monotonic_us() - began_us;
    writer->commit_groups = batch->count;
    measure(batch, writer->commit_us);
    writer->failed_at = task->succeeded ? 0 : hg_clock_monotonic();

    /* The commit stands even if the catalogue cannot be read now: the next call will try again. */
    report(writer, task->succeeded && follow_catalog(writer, &task->call));

    for (size_t i = 0; task->succeeded && i < task->rows.count; i++) {
        const struct hg_row *row = &task->rows.items[i];
        struct hg_write *write = HG_CONTAINER(batch->groups[row->index], struct hg_write, group);

        write->conflict = hg_row_copy(&write->shared.arena, row).key;
    }
    hg_rows_clear(&task->rows);
    answer(writer, batch);
}

static void run(struct hg_writer *writer, struct hg_task *task)
{
    hg_task_run(task, writer->worker.session);
    task->succeeded = task->succeeded && follow_catalog(writer, &task->call);
    report(writer, task->succeeded);
    hg_mailbox_post(task->reply_to, &task->letter);
}

static bool is_full(const struct batch *batch)
{
    if (batch->awaits_next)
        return batch->count == HG_COUNT(batch->groups);
    return batch->count >= COMMIT_GROUPS || batch->bytes >= COMMIT_BYTES;
}

static void serve(struct hg_worker *worker, struct hg_letters *tasks)
{
    struct hg_writer *writer = HG_CONTAINER(worker, struct hg_writer, worker);
    struct hg_letters others = STAILQ_HEAD_INITIALIZER(others);
    struct batch batch; /* not zeroed: it is large, and most of it is seldom used */

    batch.task = (struct hg_task){0};
    batch.count = batch.bytes = 0;
    batch.awaits_next = false;
    while (!STAILQ_EMPTY(tasks) && STAILQ_FIRST(tasks) != &worker->farewell && !is_full(&batch)) {
        struct hg_task *task = HG_CONTAINER(hg_letters_next(tasks), struct hg_task, letter);

        if (task->run) {
            STAILQ_INSERT_TAIL(&others, &task->letter, link);
            continue;
        }

        struct hg_write *write = HG_CONTAINER(task, struct hg_write, task);
        if (hg_task_is_overdue(task) || (write->series && write->series->broken)) {
            fail(write);
            hg_mailbox_post(task->reply_to, &task->letter);
        } else {
            batch.groups[batch.count++] = &write->group;
            batch.bytes += hg_write_size(write);
            batch.awaits_next = write->joined;
        }
    }
    if (batch.count > 0)
        commit(writer, &batch);
    for (struct hg_letter *letter; (letter = hg_letters_next(&others));)
        run(writer, HG_CONTAINER(letter, struct hg_task, letter));
}

/*
 * Commits wait for a step, and its cost depends on the size of the payloads. So steps start small,
 * and grow only while they take little longer than commits do.
 */
static int64_t sweep(struct hg_worker *worker)
{
    struct hg_writer *writer = HG_CONTAINER(worker, struct hg_writer, worker);
    size_t items = HG_MAX(writer->sweep_items, SWEEP_FEWEST);
    int64_t deadline_us = hg_clock_monotonic_us() + SWEEP_TIME_US + writer->commit_us;
    struct hg_task task = {0};
    bool more = false;

    hg_task_begin(&task);
    bool swept = hg_session_sweep(worker->session, &task.call, items, &more);
    bool quick = hg_clock_monotonic_us() < deadline_us;

    writer->sweep_items = more && quick ? HG_MIN(2 * items, SWEEP_MOST) : items / 2;
    return hg_worker_report(worker, swept) && more ? SWEEP_BREATH : SWEEP_PAUSE;
}

void hg_writer_prepare(struct hg_writer *writer)
{
    writer->worker = (struct hg_worker){.name = "writer", .serve = serve, .chore = sweep};
}

/* No producer waits for these, so under load they gather, and take less from those that do. */
static void serve_at_leisure(struct hg_worker *worker, struct hg_letters *tasks)
{
    const struct hg_writer *writer = HG_CONTAINER(worker, struct hg_writer, worker);

    serve(worker, tasks);
    if (writer->commit_groups >= BUSY_GROUPS && writer->commit_us < LONGEST_GATHERING_US)
        usleep((useconds_t)(LONGEST_GATHERING_US - writer->commit_us));
}

void hg_writer_prepare_finisher(struct hg_writer *writer)
{
    writer->worker = (struct hg_worker){.name = "finisher", .serve = serve_at_leisure};
}
