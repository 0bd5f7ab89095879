/* One errand that a loop sends to a storage thread. It is a member of whatever wants it done. */
#ifndef HG_STORE_TASK_H
#define HG_STORE_TASK_H

#include "base/mailbox.h"
#include "host/queue.h"
#include "store/rows.h"

struct hg_task {
    /*
     * On the storage thread: calls the queue, passing it `&task->call`. Rows are copied to `rows`,
     * unless it sets `call.emit` first.
     */
    bool (*run)(struct hg_task *task, struct hg_session *session);

    /* Back on the loop. The owner clears `rows`, and may then free the task or submit it again. */
    void (*done)(struct hg_task *task);

    bool succeeded;
    struct hg_call call;
    struct hg_rows rows;

    /* The store's own. */
    struct hg_letter letter;
    struct hg_link *link;
    struct hg_mailbox *reply_to;
    int64_t submitted;
};

/* Readies `task->call` for one operation, or for a few that belong together. */
void hg_task_begin(struct hg_task *task);

/* Whether it has waited so long for its thread that its caller has surely given up. */
bool hg_task_is_overdue(const struct hg_task *task);

/* Runs it on this thread, unless it is overdue, and sets `succeeded`. */
void hg_task_run(struct hg_task *task, struct hg_session *session);

/* Polls a shared queue, and sets this node's clock by the queue's. */
bool hg_task_poll(struct hg_task *task, struct hg_session *session, struct hg_news *news);

#endif
