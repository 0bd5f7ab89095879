/* Lists of an application's messages, deliveries and attempts: their filters and their paging. */
#ifndef HG_API_HISTORY_H
#define HG_API_HISTORY_H

#include "api/page.h"

#define HG_ATTEMPT_PREFIX "atmpt_"

typedef cJSON *hg_row_shower(struct hg_api_call *call, const struct hg_row *row);

/*
 * Ends the call with a page, newest first. To `query`, in which the handler has set the subject and
 * any filters of its own, it adds those that all of these lists take, and what the path names.
 */
void hg_history_reply(struct hg_api_call *call, const struct hg_query *query, hg_row_shower *show);

/* Runs a query in the call's application, and goes on in `then`. */
void hg_history_read(struct hg_api_call *call, const struct hg_query *query, hg_handler *then);

bool hg_history_wants_content(struct hg_api_call *call);

/* Svix's statuses. */
enum hg_status {
    HG_STATUS_SUCCESS,
    HG_STATUS_PENDING,
    HG_STATUS_FAIL,
    HG_STATUS_SENDING,
    HG_STATUS_CANCELED,
};

/* Sets `status` and `statusText`. */
void hg_history_set_status(cJSON *shown, enum hg_status status);

#endif
