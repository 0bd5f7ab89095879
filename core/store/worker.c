#include "store/worker.h"

#include "base/clock.h"
#include "base/log.h"

#include <errno.h>
#include <string.h>

enum { LOG_PAUSE = 10 * HG_SECOND };

bool hg_worker_report(struct hg_worker *worker, bool succeeded)
{
    if (succeeded && !worker->failing)
        return true;

    int64_t now = hg_clock_monotonic();
    if (now < worker->quiet_until)
        return succeeded;
    if (succeeded) {
        hg_log(HG_LOG_INFO, "the queue's %s works again", worker->name);
    } else {
        const char *cause = hg_session_error(worker->session);

        hg_log(HG_LOG_ERROR, "the queue's %s failed: %s", worker->name,
               *cause ? cause : "a task waited too long for its turn");
        worker->quiet_until = now + LOG_PAUSE;
    }
    worker->failing = !succeeded;
    return succeeded;
}

void hg_worker_serve(struct hg_worker *worker, struct hg_letters *tasks)
{
    struct hg_task *task = HG_CONTAINER(hg_letters_next(tasks), struct hg_task, letter);

    hg_task_run(task, worker->session);
    hg_worker_report(worker, task->succeeded);
    hg_mailbox_post(task->reply_to, &task->letter);
}

static void *work(void *context)
{
    struct hg_worker *worker = context;
    struct hg_letters tasks = STAILQ_HEAD_INITIALIZER(tasks);
    int64_t chore_due = worker->chore ? 0 : HG_NEVER;

    pthread_setname_np(pthread_self(), worker->name);
    for (;;) {
        int64_t wait = STAILQ_EMPTY(&tasks) ? chore_due - hg_clock_monotonic() : 0;

        hg_mailbox_take(worker->mailbox, &tasks, wait);
        if (STAILQ_FIRST(&tasks) == &worker->farewell)
            return NULL;
        if (!STAILQ_EMPTY(&tasks))
            worker->serve(worker, &tasks);
        if (worker->chore && hg_clock_monotonic() >= chore_due) {
            wait = worker->chore(worker);
            chore_due = wait == HG_NEVER ? HG_NEVER : hg_clock_monotonic() + wait;
        }
    }
}

bool hg_worker_open(struct hg_worker *worker, struct hg_queue *queue, enum hg_role role,
                    struct hg_error *error)
{
    worker->mailbox = hg_mailbox_new(NULL);
    if (!worker->mailbox)
        return hg_fail(error, "cannot make a mailbox: %s", strerror(errno));
    worker->session = hg_session_open(queue, role, error);
    return worker->session;
}

bool hg_worker_start(struct hg_worker *worker, struct hg_error *error)
{
    int failure = pthread_create(&worker->thread, NULL, work, worker);

    worker->started = !failure;
    return worker->started || hg_fail(error, "cannot start a thread: %s", strerror(failure));
}

void hg_worker_stop(struct hg_worker *worker)
{
    if (!worker->started)
        return;
    hg_mailbox_post(worker->mailbox, &worker->farewell);
    pthread_join(worker->thread, NULL);
    worker->started = false;
}

void hg_worker_close(struct hg_worker *worker)
{
    hg_worker_stop(worker);
    if (worker->session)
        hg_session_close(worker->session);
    hg_mailbox_free(worker->mailbox);
}
