/*
 * What is remembered of an endpoint that is in trouble, so that a pause outlasts a restart or a
 * move to another node, and any node can say why. A healthy endpoint has none. It is kept in a
 * scope apart from its application's, so that writing it makes no publish stale.
 */
#ifndef HG_CATALOG_STANDING_H
#define HG_CATALOG_STANDING_H

#include "catalog/catalog.h"

struct hg_trouble {
    int64_t failing_since_ms; /* or 0 */
    int64_t failed_last_ms;
    int64_t hold_until_ms; /* nothing is sent before this; or 0 */
    int32_t trips;         /* of the breaker, in a row; 0 while it is closed */
};

bool hg_trouble_is_current(const struct hg_trouble *trouble, int64_t now_ms);

struct hg_standing {
    struct hg_entry entry;
    const char *application;
    struct hg_trouble trouble;
    const char *reason; /* the last failure, in words */
};

extern const struct hg_kind_rules hg_standing_rules;

/* Or NULL. */
const struct hg_standing *hg_standing_find(const struct hg_catalog *catalog,
                                           const struct hg_entry *endpoint);

/* Adds to a write an endpoint's standing; or, if `trouble` is NULL, its removal. */
void hg_standing_store(const struct hg_entry *endpoint, const struct hg_trouble *trouble,
                       const char *reason, struct hg_write *write);

/* {"state", "reason", "failingSince", "resumesAt"}. It takes NULL. */
cJSON *hg_standing_show(const struct hg_standing *standing);

#endif
