/* An endpoint's `auth`: how the gateway proves itself to the receiver, and whom it trusts there. */
#ifndef HG_CATALOG_AUTH_H
#define HG_CATALOG_AUTH_H

#include "catalog/field.h"
#include "net/identity.h"
#include "net/oauth.h"

struct hg_auth {
    const char *revision;  /* unique to the endpoint, and new with each change */
    const char *token_url; /* NULL without OAuth2 */
    struct hg_oauth_client oauth;
    const char *certificate, *private_key; /* both or neither */
    const char *authorities;               /* or NULL */
};

extern const struct hg_field hg_auth_fields[];

/* Or NULL if the endpoint's document has none. */
const struct hg_auth *hg_auth_decode(struct hg_entry *entry, const cJSON *document);

/*
 * Completes an edit of an endpoint's document, whose `auth` was `old` (or NULL) and is now as the
 * request gave it. A kind that the request leaves out is kept, and so is a secret.
 */
bool hg_auth_settle(const struct hg_view *view, cJSON *document, const cJSON *old,
                    struct hg_refusal *refusal);

/* The caller clears `identity`, whatever comes of it. */
bool hg_auth_open_identity(const struct hg_auth *auth, struct hg_identity *identity,
                           struct hg_refusal *refusal);

#endif
