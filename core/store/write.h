/*
 * A group of writes on its way to a commit. It is shared, since after the commit the delivery loop
 * sends a new message straight from here. All that the group points to must live in its arena.
 */
#ifndef HG_STORE_WRITE_H
#define HG_STORE_WRITE_H

#include "base/shared.h"
#include "store/task.h"

/* Writes that must keep their order: once one has failed, the rest fail too. Zero it to begin. */
struct hg_series {
    bool broken; /* the writer's own */
};

struct hg_write {
    struct hg_shared shared;
    struct hg_group group;
    struct hg_series *series; /* or NULL */
    bool
        joined; /* the link's next write goes in the same commit; at most two in a row may say so */
    const struct hg_notice *notice; /* or NULL: see catalog/notice.h */

    /*
     * Back on the loop that submitted it. The status is 0 if the storage failed, and then the group
     * may or may not be stored.
     */
    void (*done)(struct hg_write *write);
    void *context;
    const struct hg_key *conflict; /* the key as it is stored, with HG_GROUP_CONFLICT */

    /* The store's own. */
    struct hg_task task;
    struct hg_letter announcement;
    const struct hg_observer *observer;
};

/*
 * A write in an application's scope, decided with that version of the catalogue, or HG_NEVER.
 * hg_shared_drop() releases it.
 */
struct hg_write *hg_write_new(const char *scope, int64_t catalog_version);

/* The slot that a scope's work belongs to. Every node, of every version, must agree on it. */
int32_t hg_write_slot(const char *scope);

/* Each copies its argument, and all that it points to. */
void hg_write_add(struct hg_write *write, const struct hg_row *row);
void hg_write_add_erasure(struct hg_write *write, const struct hg_erasure *erasure);

/* About how many bytes it will store. */
size_t hg_write_size(const struct hg_write *write);

#endif
