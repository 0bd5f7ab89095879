/* Which endpoints a message is owed to, and the lane that each delivery waits in. */
#ifndef HG_DISPATCH_ROUTE_H
#define HG_DISPATCH_ROUTE_H

#include "catalog/endpoint.h"

/* Whether an endpoint is enabled and subscribes to a message. `channels` is a list, or NULL. */
bool hg_route_matches(const struct hg_endpoint *endpoint, const char *event_type,
                      const cJSON *channels);

/* One delivery to be made. */
struct hg_route {
    const struct hg_application *application;
    const struct hg_endpoint *endpoint;
    const char *own_url; /* the message's, with the default endpoint; or NULL */
    int64_t due_ms;
    bool manual; /* one attempt, with no retry */
};

/*
 * Adds a delivery and its job to a write. The message is the write's own, or one already stored.
 * It is refused if the payload is raw text that the profile's envelope could not hold.
 */
bool hg_route_add(const struct hg_view *view, const struct hg_message *message,
                  const struct hg_route *route, struct hg_write *write, struct hg_refusal *refusal);

/* Adds one more attempt, with no retry, for a delivery that is already stored. */
void hg_route_again(const struct hg_delivery *delivery, int64_t due_ms, struct hg_write *write);

/* Whether a lane holds messages that have a URL of their own. */
bool hg_route_is_own_url(const char *lane);

#endif
