/* Turning stored rows into what the host is given. */
#ifndef HG_FILE_ROWS_H
#define HG_FILE_ROWS_H

#include "queue-file/session.h"

/* The name of a row. Queries choose and sort only these, so that no sort carries a payload. */
struct hg_wanted {
    size_t index;
    int64_t sequence;
    const char *endpoint; /* of a delivery to emit with the message, or NULL */
    struct hg_job *job;   /* of that delivery, or NULL; its lane and endpoint are filled in */
    int64_t attempt;      /* the number of one to emit with the message, or 0 */
    bool with_payload, with_response;
};

/* Loads and emits a row. Returns the size of the payload that it emitted. */
size_t hg_rows_emit(struct hg_file_session *session, const struct hg_wanted *wanted);

bool hg_rows_has_message(struct hg_file_session *session, const char *application,
                         int64_t sequence);

/* Reads the columns sequence, resend, revision, attempts and due_ms, from `first` on. */
struct hg_job hg_rows_job(sqlite3_stmt *row, int first);

/* Labels are stored as one text. Both results are good until the next call of either. */
const char *hg_rows_join_labels(struct hg_file_session *session, const struct hg_message *message);
const struct hg_labels *hg_rows_split_labels(struct hg_file_session *session, const char *text);

#endif
