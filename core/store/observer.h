/* Who hears what the writer does, besides the loop that asked for it. */
#ifndef HG_STORE_OBSERVER_H
#define HG_STORE_OBSERVER_H

#include "store/write.h"

/* The delivery loop. It hears of commits, and of its own tasks, in the order that they ran. */
struct hg_observer {
    struct hg_mailbox *mailbox;

    /* A write that adds jobs, or erases something, was stored. */
    void (*stored)(void *context, const struct hg_write *write);

    /* Such a write failed, and so may have been stored. */
    void (*uncertain)(void *context);

    void *context;
};

/*
 * The catalogue. It is called on the writer's thread, before any loop hears of a task that saw
 * these changes.
 */
struct hg_record_reader {
    void (*changed)(void *context, const struct hg_rows *records, int64_t version);
    void *context;
};

#endif
