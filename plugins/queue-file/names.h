/*
 * Lanes and streams are stored as numbers, which keeps rows and index entries short. A session
 * remembers the numbers that it has met lately.
 */
#ifndef HG_FILE_NAMES_H
#define HG_FILE_NAMES_H

#include "queue-file/session.h"

/* Or 0 if there is no such lane. */
int64_t hg_names_find_lane(struct hg_file_session *session, const char *name);

/* These add what is not there yet. */
int64_t hg_names_lane(struct hg_file_session *session, const char *application,
                      const char *endpoint, const char *name);
int64_t hg_names_stream(struct hg_file_session *session, const char *application,
                        const char *endpoint, const char *event_type);

/* For after a rollback, which may have taken some back. */
void hg_names_forget(struct hg_file_session *session);

#endif
