/* A thread with one session of the queue. It runs the tasks in its mailbox, and a chore by the
 * clock. */
#ifndef HG_STORE_WORKER_H
#define HG_STORE_WORKER_H

#include "store/task.h"

#include <pthread.h>

struct hg_worker {
    /* Takes one or more tasks from the front of the list, and answers each. */
    void (*serve)(struct hg_worker *worker, struct hg_letters *tasks);

    /* Or NULL. Returns how long to wait before the next time, or HG_NEVER. */
    int64_t (*chore)(struct hg_worker *worker);

    const char *name;
    struct hg_session *session;
    struct hg_mailbox *mailbox;
    struct hg_letter farewell;
    pthread_t thread;
    bool started;
    int64_t quiet_until; /* for the log */
    bool failing;
};

/* Opens the session, with `serve`, `chore` and `name` already set. */
bool hg_worker_open(struct hg_worker *worker, struct hg_queue *queue, enum hg_role role,
                    struct hg_error *error);
bool hg_worker_start(struct hg_worker *worker, struct hg_error *error);

/* Ends the thread, after the tasks that were posted before. These two take a worker in any state.
 */
void hg_worker_stop(struct hg_worker *worker);
void hg_worker_close(struct hg_worker *worker);

/* Logs the session's failures, sparingly, and its recovery. Returns `succeeded`. */
bool hg_worker_report(struct hg_worker *worker, bool succeeded);

/* The `serve` of a worker that runs each task alone. */
void hg_worker_serve(struct hg_worker *worker, struct hg_letters *tasks);

#endif
