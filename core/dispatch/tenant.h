/* What the lanes of one application share: their turns, and its rate limit. */
#ifndef HG_DISPATCH_TENANT_H
#define HG_DISPATCH_TENANT_H

#include "dispatch/state.h"

/* Or NULL. */
struct hg_tenant *hg_tenant_find(const struct hg_dispatcher *dispatcher, const char *id);

struct hg_tenant *hg_tenant_new(struct hg_dispatcher *dispatcher, const char *id);
void hg_tenant_free(struct hg_tenant *tenant);

/* Reads its application from the catalogue again. */
void hg_tenant_configure(struct hg_tenant *tenant);

/* Counts a request against its rate limit. Its lanes get no turn until the next may go. */
void hg_tenant_spend(struct hg_tenant *tenant, int64_t now_ms);

#endif
