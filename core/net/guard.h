/* Where the gateway may connect. Pure and immutable, so any thread may ask. */
#ifndef HG_NET_GUARD_H
#define HG_NET_GUARD_H

#include "config/settings.h"
#include "net/url.h"

struct hg_guard;

struct hg_guard *hg_guard_new(const struct hg_egress_settings *egress);
void hg_guard_free(struct hg_guard *guard);

/* Whether a request for this URL may connect to this address. */
bool hg_guard_check_address(const struct hg_guard *guard, const struct hg_url *url,
                            const struct hg_address *address, struct hg_error *error);

/* Refuses what can be refused with no lookup: a scheme or a literal address that is forbidden. */
bool hg_guard_check_url(const struct hg_guard *guard, const struct hg_url *url,
                        struct hg_error *error);

#endif
