/*
 * The queue, as the loops see it: a few threads that do its blocking work, and for each loop a
 * link that carries tasks to them and brings the answers back.
 */
#ifndef HG_STORE_STORE_H
#define HG_STORE_STORE_H

#include "store/observer.h"

struct hg_store;
struct hg_link;

/* Opens the queue and its sessions. No thread runs yet. */
struct hg_store *hg_store_open(const struct hg_plugins *plugins, struct hg_error *error);

/* Reads the whole catalogue to `records`, on this thread. From then on the writer keeps it told. */
bool hg_store_read_catalog(struct hg_store *store, const struct hg_record_reader *records,
                           struct hg_error *error);

bool hg_store_start(struct hg_store *store, const struct hg_observer *observer,
                    struct hg_error *error);

/* Ends the threads, once they have answered what was sent to them. Close the links after this. */
void hg_store_stop(struct hg_store *store);
void hg_store_close(struct hg_store *store);

const struct hg_queue *hg_store_queue(const struct hg_store *store);

/* Whether a commit has just failed. Any thread may ask. */
bool hg_store_is_failing(const struct hg_store *store);

/* Whether it met records that its keys do not open. It has then sent this process SIGTERM. */
bool hg_store_is_locked_out(const struct hg_store *store);

struct hg_link *hg_link_open(struct hg_store *store, struct event_base *loop,
                             struct hg_error *error);
void hg_link_close(struct hg_link *link);

/* The loop's own mailbox. */
struct hg_mailbox *hg_link_mailbox(const struct hg_link *link);

/* Tasks and writes leave together at the end of the loop's turn, and those of one role keep their
 * order. */
void hg_link_submit(struct hg_link *link, enum hg_role role, struct hg_task *task);

/*
 * The caller keeps its reference to the write until `done`, and may then commit it again. It goes
 * to the writer, unless it only finishes a job and the queue has a finisher.
 */
void hg_link_commit(struct hg_link *link, struct hg_write *write,
                    void (*done)(struct hg_write *write), void *context);

/* Submits a task that only brings the catalogue's mirrors up to date. It sets `run`. */
void hg_link_refresh(struct hg_link *link, struct hg_task *task);

#endif
