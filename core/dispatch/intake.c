/*
 * One batch at a time: read the oldest events, and commit for each a write that either stores its
 * message and removes it, or keeps it as rejected. Whatever goes wrong, the event is still waiting
 * and the next read finds it. An event that two nodes take is stored once, so no lease is needed.
 *
 * Order is kept because no event is stored after an earlier one was not: the writes are one series,
 * and a change of the catalogue that makes one stale does so to all that follow in its application.
 */
#include "dispatch/intake.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/log.h"
#include "base/scanner.h"
#include "dispatch/batch.h"

#include <string.h>

enum {
    BATCH_EVENTS = 1000,
    BATCH_BYTES = 4 << 20, /* as read, and again as routed */
    IDLE_WAIT = 10,        /* on a queue that has no poll() */
    RETRY_WAIT = HG_SECOND,
};

/* An event's document, or why it has none. */
struct scanned {
    cJSON *body;
    struct hg_refusal refusal;
};

struct hg_intake_loop {
    struct hg_dispatcher *dispatcher;
    struct event *timer;
    bool resting; /* until a poll wakes it */

    struct hg_task read;
    struct scanned *scanned; /* one for each of its rows */
    struct hg_task lookup;   /* of the subjects that they follow */
    struct hg_subjects subjects;
    size_t unanswered;
    bool troubled;
    struct hg_series series;
};

static void on_committed(struct hg_write *write);

static void commit(struct hg_intake_loop *intake, struct hg_write *write,
                   enum hg_intake_action action, const struct hg_intake *event)
{
    hg_write_add(write, &(struct hg_row){.intake = event});
    write->group.intake_action = action;
    write->series = &intake->series;
    intake->unanswered++;
    hg_link_commit(intake->dispatcher->view->link, write, on_committed, intake);
}

static void reject(struct hg_intake_loop *intake, int64_t number, struct hg_refusal *refusal)
{
    char *reason = hg_refusal_sentence(refusal);

    commit(intake, hg_write_new("", HG_NEVER), HG_INTAKE_REJECT,
           &(struct hg_intake){.number = number, .rejection = reason});
    free(reason);
    hg_refusal_clear(refusal);
}

static void end_batch(struct hg_intake_loop *intake, bool more)
{
    struct hg_dispatcher *dispatcher = intake->dispatcher;

    if (intake->troubled || more)
        hg_loop_after(intake->timer, intake->troubled ? RETRY_WAIT : 0);
    else if (hg_queue_is_shared(hg_store_queue(dispatcher->view->store)))
        intake->resting = true;
    else
        hg_loop_after(intake->timer, IDLE_WAIT);
    dispatcher->errands--;
    hg_loop_soon(dispatcher->pump);
}

static void on_committed(struct hg_write *write)
{
    struct hg_intake_loop *intake = write->context;
    const struct hg_group *group = &write->group;
    struct hg_refusal refusal = {0};

    if (group->status == HG_GROUP_CONFLICT && hg_publish_refuse_repeat(write, &refusal))
        reject(intake, group->intake->number, &refusal);
    else if (group->status == HG_GROUP_STORED && group->intake->rejection)
        hg_log(HG_LOG_WARNING, "rejected an event, and kept it at /api/v1/rejected: %s",
               group->intake->rejection);
    else if (group->status == 0 || group->status == HG_GROUP_FULL)
        intake->troubled = true;
    hg_shared_drop(write);
    if (--intake->unanswered == 0)
        end_batch(intake, true);
}

/* A producer has no token, and its grant is to publish: it may not create an application. */
static void explain_missing_application(struct scanned *scanned)
{
    if (scanned->refusal.status != 404 || !hg_json_get(scanned->body, "application"))
        return;
    hg_refusal_clear(&scanned->refusal);
    hg_refuse_field(
        &scanned->refusal, "application",
        "cannot create \"%.256s\" from SQL: create it through the API, then retry this event",
        hg_json_text(scanned->body, "app"));
}

/* Returns about how many bytes its write holds. */
static size_t take(struct hg_intake_loop *intake, const struct hg_intake *event,
                   struct scanned *scanned)
{
    struct hg_publication publication = {
        .body = scanned->body,
        .id = event->message_id,
        .created_ms = event->created_ms,
        .subjects = &intake->subjects,
    };

    if (memcmp(&publication.id, &(struct hg_id){0}, sizeof publication.id) == 0)
        publication.id = hg_id_make(hg_clock_now());

    struct hg_write *write =
        scanned->body ? hg_batch_publish(intake->dispatcher->view, publication, &scanned->refusal)
                      : NULL;
    if (!write) {
        explain_missing_application(scanned);
        reject(intake, event->number, &scanned->refusal);
        return 0;
    }
    commit(intake, write, HG_INTAKE_ACCEPT, &(struct hg_intake){.number = event->number});
    return hg_write_size(write);
}

static void take_all(struct hg_intake_loop *intake)
{
    struct hg_rows *events = &intake->read.rows;
    bool willing = !intake->troubled && !intake->dispatcher->stopping;
    size_t bytes = 0;

    intake->series = (struct hg_series){0};
    for (size_t i = 0; i < events->count; i++) {
        if (willing && bytes < BATCH_BYTES)
            bytes += take(intake, events->items[i].intake, &intake->scanned[i]);
        cJSON_Delete(intake->scanned[i].body);
        hg_refusal_clear(&intake->scanned[i].refusal);
    }
    hg_rows_clear(events);
    hg_subjects_clear(&intake->subjects);
    if (intake->unanswered == 0)
        end_batch(intake, false);
}

static bool run_lookup(struct hg_task *task, struct hg_session *session)
{
    return hg_subjects_read(&HG_CONTAINER(task, struct hg_intake_loop, lookup)->subjects, task,
                            session);
}

static void on_looked_up(struct hg_task *task)
{
    struct hg_intake_loop *intake = HG_CONTAINER(task, struct hg_intake_loop, lookup);

    intake->troubled = !task->succeeded;
    hg_subjects_take(&intake->subjects, &task->rows);
    hg_rows_clear(&task->rows);
    take_all(intake);
}

static void scan(struct hg_intake_loop *intake, const struct hg_intake *event,
                 struct scanned *scanned)
{
    struct hg_scan_fault fault;

    *scanned = (struct scanned){.body = hg_scan(event->document, 1, &fault)};
    if (scanned->body) {
        hg_batch_want(intake->dispatcher->view, scanned->body, &intake->subjects);
    } else {
        hg_refuse_field(&scanned->refusal, fault.path, "%s (at byte %zu)", fault.cause,
                        fault.offset);
        free(fault.path);
    }
}

static void on_read(struct hg_task *task)
{
    struct hg_intake_loop *intake = HG_CONTAINER(task, struct hg_intake_loop, read);

    intake->troubled = !task->succeeded;
    if (intake->troubled)
        hg_rows_clear(&task->rows);
    intake->scanned =
        hg_arena_allocate(&task->rows.arena, task->rows.count * sizeof *intake->scanned);
    for (size_t i = 0; i < task->rows.count; i++)
        scan(intake, task->rows.items[i].intake, &intake->scanned[i]);
    if (intake->subjects.count > 0)
        hg_link_submit(intake->dispatcher->view->link, HG_ROLE_READER, &intake->lookup);
    else
        take_all(intake);
}

/* The writer then reads the catalogue, so an application made before an event is known to it. */
static bool run_read(struct hg_task *task, struct hg_session *session)
{
    if (!hg_session_read_intake(session, &task->call, HG_INTAKE_WAITING, 0, BATCH_EVENTS,
                                BATCH_BYTES))
        return false;
    task->call.catalog_version = task->rows.count > 0 ? HG_NEVER : 0;
    return true;
}

HG_LOOP_CALLBACK(begin_batch)
{
    struct hg_intake_loop *intake = context;

    if (intake->dispatcher->stopping)
        return;
    intake->dispatcher->errands++;
    hg_link_submit(intake->dispatcher->view->link, HG_ROLE_WRITER, &intake->read);
}

void hg_intake_wake(struct hg_intake_loop *intake)
{
    if (intake->resting)
        hg_loop_soon(intake->timer);
    intake->resting = false;
}

struct hg_intake_loop *hg_intake_open(struct hg_dispatcher *dispatcher)
{
    struct hg_intake_loop *intake = hg_allocate(sizeof *intake);

    intake->dispatcher = dispatcher;
    intake->timer = hg_loop_timer(dispatcher->view->loop, begin_batch, intake);
    intake->read = (struct hg_task){.run = run_read, .done = on_read};
    intake->lookup = (struct hg_task){.run = run_lookup, .done = on_looked_up};
    if (hg_queue_has_intake(hg_store_queue(dispatcher->view->store)))
        hg_loop_soon(intake->timer);
    return intake;
}

void hg_intake_close(struct hg_intake_loop *intake)
{
    if (!intake)
        return;
    event_free(intake->timer);
    free(intake);
}
