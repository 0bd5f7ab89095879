/* Copies one stopped queue into another, through the queue interface alone and on this thread. */
#ifndef HG_STORE_COPY_H
#define HG_STORE_COPY_H

#include "host/plugins.h"
#include "store/task.h"

/* What one run has copied. */
struct hg_copy_progress {
    size_t records, keys, messages, attempts, jobs;
    size_t scopes, scopes_done; /* applications, mostly */
    int64_t rejected;           /* events of the source's intake, which stay there */

    void (*report)(struct hg_copy_progress *progress); /* after each commit */

    /* Asked of each record before anything is copied. It refuses one that must not be. */
    bool (*admit)(const struct hg_record *record, struct hg_error *error);
};

/* The target must be empty, or hold an unfinished copy of the same source, which is resumed. */
bool hg_copy(const struct hg_plugins *source, const struct hg_plugins *target,
             struct hg_copy_progress *progress, struct hg_error *error);

/* Whether a catalogue is that of a queue into which a copy has begun and not ended. */
bool hg_copy_is_unfinished(const struct hg_rows *records);

/*
 * A copy gives messages new sequence numbers. This reads a number that tells the queue's from those
 * that it was copied from, and leaves the task's rows empty.
 */
bool hg_copy_read_numbering(struct hg_task *task, struct hg_session *session, int64_t *numbering);

#endif
