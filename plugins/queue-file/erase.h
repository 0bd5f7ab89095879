/* Erasing content and messages, on request or when they expire. */
#ifndef HG_FILE_ERASE_H
#define HG_FILE_ERASE_H

#include "queue-file/session.h"

void hg_erase(struct hg_file_session *session, const char *application,
              const struct hg_erasure *erasure, int64_t sequence);

bool hg_file_sweep(void *session, struct hg_call *call, size_t limit, bool *more);

#endif
