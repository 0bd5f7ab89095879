/* A session's reads and writes of records, for callers who see only plain documents. */
#ifndef HG_STORE_SEALING_H
#define HG_STORE_SEALING_H

#include "store/keyring.h"
#include "store/task.h"

/*
 * Reads the whole catalogue into a zeroed task. It first stores the ring that the configured keys
 * call for, and seals again each record that is plain or under an older key. Nodes may do this at
 * the same time, and one that is interrupted is finished by the next.
 */
bool hg_sealing_settle(struct hg_keyring *keyring, struct hg_session *session, struct hg_task *task,
                       struct hg_error *error);

/* Makes plain, in place, what hg_session_read_records() gave. */
bool hg_sealing_open(struct hg_keyring *keyring, struct hg_rows *records, struct hg_error *error);

/* As hg_session_commit(). The groups keep their plain records. */
bool hg_sealing_commit(struct hg_keyring *keyring, struct hg_session *session, struct hg_call *call,
                       struct hg_group *const *groups, size_t count);

#endif
