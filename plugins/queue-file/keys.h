/* Keys: claims on unique names. */
#ifndef HG_FILE_KEYS_H
#define HG_FILE_KEYS_H

#include "queue-file/session.h"

/* At open: rebuilds the file's recent keys. */
void hg_keys_recall(struct hg_file *file, struct hg_sql *sql);

enum hg_claims {
    HG_CLAIMS_NEW,     /* none of the keys has a row */
    HG_CLAIMS_EXPIRED, /* some have, but may be taken */
    HG_CLAIMS_TAKEN,   /* the first such has been emitted */
};

enum hg_claims hg_keys_check(struct hg_file_session *session, const struct hg_group *group,
                             size_t index);
void hg_keys_write(struct hg_file_session *session, const struct hg_group *group,
                   enum hg_claims claims);

/* Does the merges that are due. It must come before the transaction stores any key. */
void hg_keys_merge(struct hg_file_session *session);

/* Returns whether there may be more to do. */
bool hg_keys_sweep(struct hg_file_session *session, size_t limit);

bool hg_file_read_keys(void *session, struct hg_call *call, const struct hg_id *hashes,
                       size_t count);
bool hg_file_page_keys(void *session, struct hg_call *call, const struct hg_id *after,
                       size_t limit);

#endif
