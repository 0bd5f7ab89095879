/*
 * An endpoint made ready to send to: its URL parsed and its keys prepared. A lane and its requests
 * under way share one, so a change to the endpoint does not pull it from under them.
 */
#ifndef HG_DISPATCH_DESTINATION_H
#define HG_DISPATCH_DESTINATION_H

#include "base/buffer.h"
#include "catalog/endpoint.h"

struct hg_destination {
    size_t references;
    const struct hg_endpoint *endpoint;
    const struct hg_profile *profile;
    struct hg_url *url; /* NULL for messages with a URL of their own */
    void *keys[]; /* one for each of the endpoint's secrets; NULL for those that had expired */
};

/* With one reference; or NULL. With `own_url`, it takes only the endpoint's secrets. */
struct hg_destination *hg_destination_new(const struct hg_endpoint *endpoint,
                                          const struct hg_profile *profile, bool own_url,
                                          struct hg_error *error);

/* It lets NULL pass. */
void hg_destination_drop(struct hg_destination *destination);

/*
 * Appends a request's headers, signature and all, as the client takes them. It fills in the keys of
 * `signing`, whose other members the caller has set.
 */
bool hg_destination_sign(const struct hg_destination *destination, struct hg_signing signing,
                         const char *content_type, struct hg_buffer *lines, struct hg_error *error);

#endif
