/* Checks an event, routes it, and makes the write that stores it. Every intake comes through here.
 */
#ifndef HG_DISPATCH_PUBLISH_H
#define HG_DISPATCH_PUBLISH_H

#include "catalog/application.h"

struct hg_publication {
    const struct hg_application *application;
    cJSON *body; /* from the scanner, with its payload left as bytes */
    struct hg_id id;
    int64_t created_ms;
};

/*
 * Adds to a new write, in the application's scope, the message and all that it is owed. After a
 * refusal, drop the write.
 */
bool hg_publish(const struct hg_view *view, const struct hg_publication *publication,
                struct hg_write *write, struct hg_refusal *refusal);

/* Whether a write's conflict is that of an eventId used before; if so, it leaves the refusal. */
bool hg_publish_refuse_repeat(const struct hg_write *write, struct hg_refusal *refusal);

#endif
