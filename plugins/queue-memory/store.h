/* What the memory queue holds, and how each thing is added and removed. Nothing here locks. */
#ifndef HG_MEMORY_STORE_H
#define HG_MEMORY_STORE_H

#include "queue-memory/tree.h"

#include <pthread.h>

/* Each hg_node pointer is a tree, and the comment gives its key. */
struct hg_memory {
    const struct hg_host *host;
    pthread_mutex_t lock;
    size_t size, max_size;
    int64_t last_sequence, catalog_version, job_count;
    int64_t last_number; /* tells apart tree keys that are otherwise equal */

    struct hg_node *scopes;     /* name */
    struct hg_node *lanes;      /* name */
    struct hg_node *finished;   /* sequence: the messages that have no job */
    struct hg_node *expiring;   /* next expiry and sequence: the same messages */
    struct hg_node *records;    /* version and number */
    struct hg_node *keys;       /* hash */
    struct hg_node *key_expiry; /* expiry and number */
    struct hg_node *loose_keys; /* the same: those that no message holds */
};

/* An application, or another scope of the catalogue. It lasts while it holds anything. */
struct hg_scope {
    struct hg_node by_name;
    int64_t catalog_version;
    struct hg_node *messages;    /* sequence */
    struct hg_node *message_ids; /* id and sequence */
    struct hg_node *attempts;    /* id and sequence */
    struct hg_node *records;     /* name */
};

struct hg_stored_message {
    struct hg_message row;
    struct hg_node by_sequence, by_id, finished, expiring;
    struct hg_scope *scope;
    size_t job_count;
    bool swept;                 /* its content has expired */
    struct hg_node *deliveries; /* endpoint */
    struct hg_node *attempts;   /* id and sequence */
    struct hg_node *keys;       /* expiry and number: those that were stored with it */
};

struct hg_stored_delivery {
    struct hg_delivery row;
    struct hg_node by_endpoint;
    struct hg_node *jobs; /* resend */
};

/* It lasts while it has jobs. */
struct hg_lane {
    struct hg_node by_name;
    struct hg_node *by_order; /* sequence and resend */
    struct hg_node *by_due;   /* due time, sequence and resend */
};

struct hg_stored_job {
    struct hg_job row;
    struct hg_node by_resend, by_order, by_due;
    struct hg_lane *lane;
    struct hg_stored_message *message;
    struct hg_stored_delivery *delivery;
};

struct hg_stored_attempt {
    struct hg_attempt row;
    struct hg_node in_scope, in_message;
    struct hg_stored_message *message;
};

struct hg_stored_record {
    struct hg_record row;
    struct hg_node by_name, by_version;
};

struct hg_stored_key {
    struct hg_key row;
    struct hg_node by_hash, by_expiry, in_holder;
    struct hg_node **holder; /* a message's `keys`, or `loose_keys` */
};

/* These return NULL for what is not there. */
struct hg_scope *hg_find_scope(struct hg_memory *memory, const char *name);
struct hg_stored_message *hg_find_message(struct hg_scope *scope, int64_t sequence);
struct hg_stored_delivery *hg_find_delivery(struct hg_stored_message *message,
                                            const char *endpoint);
struct hg_lane *hg_find_lane(struct hg_memory *memory, const char *name);
struct hg_stored_job *hg_find_job(struct hg_memory *memory, const char *lane,
                                  struct hg_job_name name);
struct hg_stored_key *hg_find_key(struct hg_memory *memory, const struct hg_id *hash);

/* These write as <hookgate/queue.h> says. A message, which may be NULL for a key, gives the
 * sequence. */
struct hg_stored_message *hg_write_message(struct hg_memory *memory, const char *application,
                                           const struct hg_message *row);
void hg_write_delivery(struct hg_memory *memory, struct hg_stored_message *message,
                       const struct hg_delivery *row);
void hg_write_job(struct hg_memory *memory, struct hg_stored_message *message,
                  const struct hg_job *row);
void hg_write_attempt(struct hg_memory *memory, struct hg_stored_message *message,
                      const struct hg_attempt *row);
void hg_write_record(struct hg_memory *memory, const struct hg_record *row);
void hg_write_key(struct hg_memory *memory, struct hg_stored_message *message,
                  const struct hg_key *row);

/* The attempt is for HG_ERASE_RESPONSE. Keys outlive an erased message. */
void hg_erase(struct hg_memory *memory, struct hg_stored_message *message,
              enum hg_erasure_extent extent, const struct hg_id *attempt);

/* Deals with one expired message or key. Returns false if there is none. */
bool hg_expire_one(struct hg_memory *memory, int64_t now_ms);

/* Forgets what is finished, oldest first, until `size` more bytes fit. Returns whether they do. */
bool hg_make_room(struct hg_memory *memory, size_t size);

void hg_forget_all(struct hg_memory *memory);

#endif
