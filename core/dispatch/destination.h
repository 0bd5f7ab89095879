/*
 * An endpoint made ready to send to: its URL parsed, its keys and credentials prepared. A lane and
 * its requests under way share one, so a change to the endpoint does not pull it from under them.
 */
#ifndef HG_DISPATCH_DESTINATION_H
#define HG_DISPATCH_DESTINATION_H

#include "base/buffer.h"
#include "catalog/endpoint.h"
#include "net/client.h"

struct hg_destination {
    size_t references;
    const struct hg_endpoint *endpoint;
    const struct hg_profile *profile;
    struct hg_arena arena;

    /* All three are NULL for messages with a URL of their own. */
    struct hg_url *url;
    struct hg_credentials *credentials; /* or NULL if the endpoint has none */
    struct hg_post *token_request;      /* or NULL without OAuth2 */

    struct hg_url *token_url;
    void *keys[]; /* one for each of the endpoint's secrets; NULL for those that had expired */
};

/* With one reference; or NULL. With `own_url`, it takes only the endpoint's secrets. */
struct hg_destination *hg_destination_new(const struct hg_endpoint *endpoint,
                                          const struct hg_profile *profile, bool own_url,
                                          struct hg_error *error);

/* It lets NULL pass. */
void hg_destination_drop(struct hg_destination *destination);

/* Appends a request's headers but the signer's, as the client takes them. `token` may be NULL. */
void hg_destination_add_headers(const struct hg_destination *destination, const struct hg_url *url,
                                const char *content_type, const char *token,
                                struct hg_buffer *lines);

/* Appends the signer's. It fills in the keys of `signing`, whose other members the caller has set.
 */
bool hg_destination_sign(const struct hg_destination *destination, struct hg_signing signing,
                         struct hg_buffer *lines, struct hg_error *error);

#endif
