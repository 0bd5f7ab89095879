/* The worker that commits. It also keeps the catalogue's mirrors current, and sweeps. */
#ifndef HG_STORE_WRITER_H
#define HG_STORE_WRITER_H

#include "store/keyring.h"
#include "store/observer.h"
#include "store/worker.h"

struct hg_writer {
    struct hg_worker worker;
    struct hg_observer observer;
    struct hg_record_reader records;
    struct hg_keyring *keyring;
    _Atomic bool locked_out;
    int64_t catalog_version;   /* the last that `records` was told of */
    int64_t commit_us;         /* that the last commit took */
    size_t commit_groups;      /* that it had */
    size_t sweep_items;        /* for the next step */
    _Atomic int64_t failed_at; /* the monotonic time of the last commit, if it failed; else 0 */
};

void hg_writer_prepare(struct hg_writer *writer);

/* A second writer, for writes that only finish jobs. It has no observer, records or keyring. */
void hg_writer_prepare_finisher(struct hg_writer *writer);

/* Tells `records` of the whole catalogue, before the thread starts. */
bool hg_writer_load(struct hg_writer *writer, struct hg_error *error);

#endif
