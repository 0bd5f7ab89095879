/*
 * A token for one application. It is stored as a key, under its hash, so any number can be made and
 * each is swept when it expires. Keys cannot be listed, so to expire all of an application's tokens
 * leaves a cutoff in the application's own document, against which each is checked when it is used.
 */
#ifndef HG_CATALOG_TOKEN_H
#define HG_CATALOG_TOKEN_H

#include "base/id.h"
#include "catalog/application.h"

/* These numbers are stored. */
enum hg_capability {
    HG_MAY_VIEW = 1 << 0,
    HG_MAY_VIEW_SECRET = 1 << 1,
    HG_MAY_MANAGE_SECRET = 1 << 2,
    HG_MAY_TRANSFORM = 1 << 3, /* known to Svix; no route needs it */
    HG_MAY_ATTEMPT = 1 << 4,
    HG_MAY_MANAGE = 1 << 5,
    HG_MAY_ANYTHING = (1 << 6) - 1,
};

struct hg_token {
    struct hg_id hash;
    const char *application;
    unsigned capabilities; /* at least one */
    struct hg_texts feature_flags;
    const char *session; /* or NULL */
    int64_t expires_ms;
};

/* The bodies that make a token, and that expire them. */
extern const struct hg_field hg_token_fields[], hg_token_expiry_fields[];

/* The token that follows from a random seed, and that only the operator could work out from it. */
struct hg_id_text hg_token_text(const struct hg_view *view, struct hg_id seed);

/* Whether a text has the form of one. */
bool hg_token_is_well_formed(const char *text);

struct hg_id hg_token_hash(const char *text);

/* Adds to a write the token that a checked body asks for. */
bool hg_token_store(const struct hg_application *application, const char *text, const cJSON *body,
                    struct hg_write *write, struct hg_refusal *refusal);

/* From its stored key; or NULL if it has been cut off, or its application is gone. */
const struct hg_token *hg_token_decode(struct hg_arena *arena, const struct hg_catalog *catalog,
                                       const struct hg_key *key);

void hg_token_delete(const struct hg_token *token, struct hg_write *write);

/* The write that cuts off the tokens made so far, as a body asks; or NULL. */
struct hg_write *hg_tokens_expire(const struct hg_view *view,
                                  const struct hg_application *application, cJSON *body,
                                  struct hg_refusal *refusal);

/* Svix's names for a set of capabilities, as a list. */
cJSON *hg_capabilities_show(unsigned capabilities);

#endif
