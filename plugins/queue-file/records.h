/* The catalogue's records. A deleted one keeps its row, so that its version is not forgotten. */
#ifndef HG_FILE_RECORDS_H
#define HG_FILE_RECORDS_H

#include "queue-file/session.h"

/* Whether the group's scope has changed since the version that it names. */
bool hg_records_are_newer(struct hg_file_session *session, const struct hg_group *group);
void hg_records_write(struct hg_file_session *session, const struct hg_group *group);

bool hg_file_read_records(void *session, struct hg_call *call, int64_t after_version);

#endif
