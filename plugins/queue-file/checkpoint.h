/* Moving the write-ahead log into the main file, and keeping the log short. */
#ifndef HG_FILE_CHECKPOINT_H
#define HG_FILE_CHECKPOINT_H

#include "queue-file/session.h"

/* Replaces SQLite's own checkpoints, which would run inside commits. */
void hg_checkpoint_watch(struct hg_file_session *session);

/*
 * At the start. A killed daemon may have left a commit that it had not synced, and a repeat of its
 * request would be acknowledged from that, with no write of its own.
 */
void hg_checkpoint_recover(struct hg_file *file);

/* Surround a transaction. The first returns false if it would have had to wait for longer. */
bool hg_checkpoint_hold_off(struct hg_file_session *session, int64_t timeout_ms);
void hg_checkpoint_allow(struct hg_file_session *session);

bool hg_file_maintain(void *session, struct hg_call *call, int64_t *wait_ms);

#endif
