/*
 * A notice is an operational event that a write causes. It rides on the write until that is
 * committed through dispatch/operational.h, which makes it a message of a reserved application,
 * whose endpoints are the operator's own.
 */
#ifndef HG_CATALOG_NOTICE_H
#define HG_CATALOG_NOTICE_H

#include "catalog/application.h"

struct hg_notice {
    struct hg_bytes body; /* of the message to publish */
    struct hg_id guard;   /* a key that the write releases */
};

/*
 * Gives a write its one notice, about an endpoint, unless nobody listens or the endpoint is itself
 * an operational one. It takes over `details`, an object of further members, which may be NULL.
 */
void hg_notice_add(const struct hg_view *view, const char *event_type,
                   const struct hg_application *application, const struct hg_entry *endpoint,
                   cJSON *details, struct hg_write *write);

#endif
