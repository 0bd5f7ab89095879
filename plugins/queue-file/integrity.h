/* Noticing what SQLite does not: a damaged message, and files that have been deleted or mixed. */
#ifndef HG_FILE_INTEGRITY_H
#define HG_FILE_INTEGRITY_H

#include "queue-file/session.h"

/* Of all that decides what is sent and where: the id, the attributes and the payload. */
int64_t hg_integrity_checksum(const struct hg_message *message);

/* Before the first read, which would replay it: refuses a log left by another database. */
bool hg_integrity_check_log(struct hg_file *file);

/*
 * Sets `displaced`, and fails, while the paths no longer lead to the files that they did at the
 * first call: what is stored then would be gone at the next start.
 */
bool hg_integrity_check_paths(struct hg_file *file);

#endif
