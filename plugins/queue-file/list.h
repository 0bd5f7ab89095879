/* Reading an application's history: pages and counts. */
#ifndef HG_FILE_LIST_H
#define HG_FILE_LIST_H

#include "queue-file/session.h"

bool hg_file_list(void *session, struct hg_call *call, const struct hg_query *query);
bool hg_file_count(void *session, struct hg_call *call, const struct hg_query *query,
                   int64_t counts[HG_DELIVERY_STATUSES]);

/* What a session keeps between lists. It may be NULL. */
void hg_listing_free(struct hg_listing *listing);

#endif
