/* An open queue file, a session on it, and the transaction in which each operation runs. */
#ifndef HG_FILE_SESSION_H
#define HG_FILE_SESSION_H

#include "queue-file/gather.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

/* What sessions share. */
struct hg_file {
    const struct hg_host *host;
    char *path;
    int lock; /* a descriptor, which keeps other daemons out */
    struct hg_gatherer gatherer;

    /* Open from first to last, since the last connection to close is the one that checkpoints. */
    struct hg_sql keeper;

    /* Held through each transaction of the writer and of a reader: see checkpoint.c. */
    pthread_mutex_t writing;
    pthread_rwlock_t reading;
    atomic_int log_pages;   /* in the write-ahead log */
    atomic_bool log_erased; /* it may hold content that has been erased */

    /* See integrity.h. */
    ino_t inodes[2];
    atomic_bool displaced;

    struct hg_recent_keys *recent_keys;
};

/* The one row of the table `state`, which describes it. */
struct hg_file_state {
    int64_t last_sequence, last_attempt, last_key, catalog_version, jobs, moves;
    int64_t filed_sequence, filed_attempt, key_merges, last_spared;
};

/* Room for one message's labels. */
struct hg_labels {
    char *text;
    const char **items;
    size_t count;
};

struct hg_file_session {
    struct hg_file *file;
    enum hg_role role;
    struct hg_sql sql;

    /* Of the transaction in progress. A write changes `state`, which is saved at its end. */
    struct hg_call *call;
    struct hg_file_state state, state_at_start;
    bool locked, erased;

    struct hg_name *lanes, *streams;    /* see names.h */
    struct hg_labels labels;            /* see rows.h */
    struct hg_listing *listing;         /* see list.h */
    int64_t pruning_owed, pruning_from; /* see keys.c */
};

void *hg_file_open_session(void *queue, enum hg_role role);
void hg_file_close_session(void *opaque);

/* Each is followed by hg_file_end(), which alone says whether anything has failed. */
void hg_file_begin_read(struct hg_file_session *session, struct hg_call *call);
void hg_file_begin_write(struct hg_file_session *session, struct hg_call *call);
bool hg_file_end(struct hg_file_session *session);

/* A read that also locks the recent keys, which the caller unlocks. */
void hg_file_begin_key_read(struct hg_file_session *session, struct hg_call *call);

/* Tells the host of the connection's error, if it has one, and clears it. */
bool hg_file_report(struct hg_file *file, struct hg_sql *sql);

#endif
