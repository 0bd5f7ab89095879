/*
 * One step of a background task. It reads the next stretch of history, and makes one write of what
 * is to be done there and of the task's progress, so that no stretch is done twice or missed.
 */
#ifndef HG_DISPATCH_STEP_H
#define HG_DISPATCH_STEP_H

#include "catalog/background.h"

struct hg_step {
    const struct hg_background *task;
    size_t
        limit; /* of messages, or 0 at first; reading sets it to suit the size of their payloads */

    /* What reading found. */
    struct hg_progress progress;
    struct hg_rows chosen; /* each payload is cut to nothing, but is NULL only if it is erased */
    struct hg_rows jobs;   /* of the messages to be expunged */

    struct hg_task errand; /* its `run` is hg_step_read() */
};

/* On the reader's thread. */
bool hg_step_read(struct hg_task *errand, struct hg_session *session);

/* The write for a step that has been read. */
struct hg_write *hg_step_write(const struct hg_view *view, const struct hg_step *step);

void hg_step_clear(struct hg_step *step);

#endif
