/* An application: one customer of the sender. It is the scope of its endpoints and messages. */
#ifndef HG_CATALOG_APPLICATION_H
#define HG_CATALOG_APPLICATION_H

#include "catalog/field.h"

#define HG_APPLICATION_PREFIX "app_"

/* The operator's own, which is not listed: its endpoints get the operational events. */
#define HG_OPERATIONAL_APPLICATION HG_APPLICATION_PREFIX "operational"

struct hg_application {
    struct hg_entry entry;
    const char *name;
    const char *profile;
    int32_t throttle_rate; /* or 0 */
    bool operational;
};

extern const struct hg_kind_rules hg_application_rules;
extern const struct hg_field hg_application_fields[];

/* By id or uid; or NULL. */
const struct hg_application *hg_application_find(const struct hg_catalog *catalog,
                                                 const char *name);

/* The operational one, with a reference for the caller. It is new if none is stored yet. */
const struct hg_application *hg_application_operational(const struct hg_view *view);

/*
 * The write that creates an application (if `old` is NULL) or changes one, with its default
 * endpoint; or NULL. `shown` gets the result as the API shows it. A conflict on commit means that
 * another has just taken the uid.
 */
struct hg_write *hg_application_edit(const struct hg_view *view, const struct hg_application *old,
                                     cJSON *body, enum hg_edit edit, cJSON **shown,
                                     struct hg_refusal *refusal);

/*
 * The write that creates, from the `application` of a request's body, the one that the request
 * names and that is missing; or NULL. A body that does not suit `body_fields` creates nothing.
 */
struct hg_write *hg_application_supply(const struct hg_view *view, const char *name,
                                       const struct hg_field *body_fields, cJSON *body,
                                       struct hg_refusal *refusal);

/* The write that deletes it and its endpoints. */
struct hg_write *hg_application_delete(const struct hg_view *view,
                                       const struct hg_application *application);

cJSON *hg_application_show(const struct hg_view *view, const struct hg_entry *entry);

#endif
