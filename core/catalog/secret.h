/* An endpoint's secrets, oldest first. The newest never expires; the others end their grace period.
 */
#ifndef HG_CATALOG_SECRET_H
#define HG_CATALOG_SECRET_H

#include "catalog/field.h"

enum { HG_SECRET_LIMIT = 11 }; /* live at once */

struct hg_secret {
    const char *text;
    int64_t expires_ms;
};

struct hg_secrets {
    const struct hg_secret *items;
    size_t count;
};

struct hg_secrets hg_secrets_decode(struct hg_entry *entry, const cJSON *document);

/* Whether the signer can use those that are live. */
bool hg_secrets_suit(struct hg_secrets secrets, struct hg_signer *signer, struct hg_error *error);

/* The live ones, as a receiver verifies with them, and which of them sign now; or NULL. */
cJSON *hg_secrets_show(struct hg_secrets secrets, struct hg_signer *signer,
                       struct hg_refusal *refusal);

/* Adds to a document the secret that the body has in `field`, or else a new one. */
bool hg_secrets_add(cJSON *document, struct hg_signer *signer, const cJSON *body, const char *field,
                    struct hg_refusal *refusal);

extern const struct hg_field hg_rotation_fields[];

/* Adds a secret as a checked body asks, and ends each older one within the grace period. */
bool hg_secrets_rotate(cJSON *document, struct hg_signer *signer, const cJSON *body,
                       struct hg_refusal *refusal);

#endif
