/* Lists of an application's messages, deliveries and attempts: their filters and their paging. */
#ifndef HG_API_HISTORY_H
#define HG_API_HISTORY_H

#include "api/page.h"

/* Of one message. Resends can add deliveries to endpoints made since, so it is more than one set.
 */
enum { HG_DELIVERY_LIMIT = 4 * HG_ENDPOINT_LIMIT };

typedef cJSON *hg_row_shower(struct hg_api_call *call, const struct hg_row *row);

/*
 * Ends the call with a page, newest first. To `query`, in which the handler has set the subject and
 * any filters of its own, it adds those that all of these lists take, and what the path names.
 */
void hg_history_reply(struct hg_api_call *call, const struct hg_query *query, hg_row_shower *show);

/* Reads such a page, but oldest first, and goes on in `then`, which may ask if more rows follow. */
void hg_history_read_page(struct hg_api_call *call, const struct hg_query *query, size_t limit,
                          hg_handler *then);
bool hg_history_has_more(const struct hg_api_call *call);

/* Runs a query in the call's application, and goes on in `then`. */
void hg_history_read(struct hg_api_call *call, const struct hg_query *query, hg_handler *then);

bool hg_history_wants_content(struct hg_api_call *call);

/* The id for `endpoint_id`, which may give a uid or a deleted endpoint's id; or NULL. */
const char *hg_history_wanted_endpoint(struct hg_api_call *call);

/* Svix's statuses. */
enum hg_status {
    HG_STATUS_SUCCESS,
    HG_STATUS_PENDING,
    HG_STATUS_FAIL,
    HG_STATUS_SENDING,
    HG_STATUS_CANCELED,
};

extern const char *const hg_status_names[HG_STATUS_CANCELED + 1];

/* Unless `expanded`, a canceled delivery is a failed one: the receiver never had it. */
enum hg_status hg_history_status(enum hg_delivery_status status, bool expanded);

/* The filter for the deliveries that have a status, which is -1 for any. */
uint32_t hg_history_statuses(int64_t wanted, bool expanded);

/* Adds the filter for a class of HTTP status, which is -1 for any; or returns false. */
bool hg_history_class(int64_t class, struct hg_query *query);
#define HG_CLASS_RULE "must be 0, 100, 200, 300, 400 or 500"

/* Adds the filter for a channel and a tag. Either may be NULL. */
void hg_history_label(struct hg_api_call *call, struct hg_query *query, const char *channel,
                      const char *tag);

/* Sets `status` and `statusText`. */
void hg_history_set_status(cJSON *shown, enum hg_status status);

#endif
