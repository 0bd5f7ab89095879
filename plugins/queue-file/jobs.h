/* Jobs: writing them, and the reads that find work. A job waits in the lane of its delivery. */
#ifndef HG_FILE_JOBS_H
#define HG_FILE_JOBS_H

#include "queue-file/session.h"

/* Whether the job that this one revises is stored. */
bool hg_jobs_can_revise(struct hg_file_session *session, const struct hg_job *job,
                        int64_t sequence);

/* Returns whether it changed anything. */
bool hg_jobs_write(struct hg_file_session *session, const char *application,
                   const struct hg_job *job, int64_t sequence);

bool hg_file_fetch(void *session, struct hg_call *call, struct hg_fetch *const *fetches,
                   size_t count, size_t max_bytes);
bool hg_file_scan(void *session, struct hg_call *call, const char *after, size_t limit);
bool hg_file_totals(void *session, struct hg_call *call, struct hg_totals *totals);

#endif
