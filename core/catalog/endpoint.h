/*
 * An endpoint: a URL of an application, with its secrets and subscriptions. Every application has
 * one called "default", which alone may be without a URL.
 */
#ifndef HG_CATALOG_ENDPOINT_H
#define HG_CATALOG_ENDPOINT_H

#include "catalog/application.h"
#include "catalog/auth.h"
#include "catalog/secret.h"

#define HG_ENDPOINT_PREFIX "ep_"
#define HG_DEFAULT_ENDPOINT "default"

enum { HG_ENDPOINT_LIMIT = 2500 }; /* for one application */

struct hg_endpoint {
    struct hg_entry entry;
    const char *url;                       /* or NULL */
    const char *profile;                   /* or NULL for its application's */
    struct hg_texts event_types, channels; /* none: all */
    struct hg_secrets secrets;
    struct hg_bytes headers;    /* "Name: value" lines, each ending in a NUL */
    const struct hg_auth *auth; /* or NULL */
    int32_t throttle_rate;      /* or 0 */
    int32_t concurrency;        /* or 0 for its profile's */
    bool disabled, paused, ordered;
};

extern const struct hg_kind_rules hg_endpoint_rules;
extern const struct hg_field hg_endpoint_fields[];

/* By id; or NULL. */
const struct hg_endpoint *hg_endpoint_find(const struct hg_catalog *catalog,
                                           const char *application, const char *id);

bool hg_endpoint_is_default(const struct hg_endpoint *endpoint);

/* Whether it is enabled and has a URL. */
bool hg_endpoint_is_reachable(const struct hg_endpoint *endpoint, struct hg_refusal *refusal);

/* Its own, or else its application's. */
const char *hg_endpoint_profile_name(const struct hg_application *application,
                                     const struct hg_endpoint *endpoint);

/* Whether its profile exists, can sign with its live secrets, and sets none of its headers. */
bool hg_endpoint_suits(const struct hg_profiles *profiles, const struct hg_application *application,
                       const struct hg_endpoint *endpoint, struct hg_error *error);

/* Whether every endpoint of the catalogue suits these profiles. */
bool hg_endpoints_suit(const struct hg_profiles *profiles, const struct hg_catalog *catalog,
                       struct hg_error *error);

/*
 * Each of these three returns a new entry, which the caller stores and drops, or else NULL. The
 * first creates an endpoint if `old` is NULL. The last takes a document that the caller has edited.
 */
struct hg_endpoint *hg_endpoint_edit(const struct hg_view *view,
                                     const struct hg_application *application,
                                     const struct hg_endpoint *old, cJSON *body, enum hg_edit edit,
                                     struct hg_refusal *refusal);
struct hg_endpoint *hg_endpoint_make_default(const struct hg_view *view,
                                             const struct hg_application *application, cJSON *body,
                                             struct hg_refusal *refusal);
struct hg_endpoint *hg_endpoint_make(const struct hg_view *view,
                                     const struct hg_application *application,
                                     const cJSON *document, struct hg_refusal *refusal);

/* Whether a change gives it a fresh start, with its past failures forgotten. */
bool hg_endpoint_is_renewed(const struct hg_endpoint *old, const struct hg_endpoint *endpoint);

/* Each adds to a write. The reason is for people to read. */
void hg_endpoint_store(const struct hg_view *view, const struct hg_application *application,
                       const struct hg_endpoint *endpoint, struct hg_write *write);
void hg_endpoint_disable(const struct hg_endpoint *endpoint, const char *reason,
                         struct hg_write *write);
void hg_endpoint_delete(const struct hg_view *view, const struct hg_endpoint *endpoint,
                        struct hg_write *write);

cJSON *hg_endpoint_show(const struct hg_view *view, const struct hg_entry *entry);

#endif
