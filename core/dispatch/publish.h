/* Checks an event, routes it, and makes the write that stores it. Every intake comes through here.
 */
#ifndef HG_DISPATCH_PUBLISH_H
#define HG_DISPATCH_PUBLISH_H

#include "catalog/endpoint.h"
#include "dispatch/subject.h"

struct hg_publication {
    const struct hg_application *application;
    cJSON *body; /* from the scanner, with its payload left as bytes */
    struct hg_id id;
    int64_t created_ms;
    struct hg_subjects *subjects; /* that this body wanted, as they were read */

    /* Or NULL: a key to claim before any other, so that a conflict on it is the one reported. */
    const struct hg_key *claim;

    /* Or NULL: it is a test event, with one attempt to this endpoint whatever its filters. */
    const struct hg_endpoint *tested;
};

/* The write of the message and all that it is owed, as the view stands now; or NULL. */
struct hg_write *hg_publish(const struct hg_view *view, const struct hg_publication *publication,
                            struct hg_refusal *refusal);

/* Whether a write's conflict is that of an eventId used before; if so, it leaves the refusal. */
bool hg_publish_refuse_repeat(const struct hg_write *write, struct hg_refusal *refusal);

#endif
