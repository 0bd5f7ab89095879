/* Filling the history indexes, in batches. */
#ifndef HG_FILE_FILING_H
#define HG_FILE_FILING_H

#include "queue-file/session.h"

/* How many messages, attempts or moves make a batch. It is part of the file's format. */
enum { HG_SPAN = 4096 };

/* Files each batch that has filled. */
void hg_filing_catch_up(struct hg_file_session *session);

/* After a delivery is added. */
void hg_filing_note_addition(struct hg_file_session *session, int64_t sequence, int64_t stream,
                             const char *endpoint);

/* Before a delivery is given a status. */
void hg_filing_note_change(struct hg_file_session *session, int64_t sequence, const char *endpoint,
                           enum hg_delivery_status status);

/* Before a message goes, with its deliveries and attempts. */
void hg_filing_withdraw(struct hg_file_session *session, int64_t sequence);

#endif
