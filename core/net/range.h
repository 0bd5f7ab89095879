/* What kind of place an IP address is. Pure. */
#ifndef HG_NET_RANGE_H
#define HG_NET_RANGE_H

#include "base/address.h"

enum hg_range {
    HG_RANGE_PUBLIC,
    HG_RANGE_LOOPBACK,
    HG_RANGE_PRIVATE,
    HG_RANGE_LINK_LOCAL,
    HG_RANGE_SHARED,
    HG_RANGE_MULTICAST,
    HG_RANGE_DOCUMENTATION,
    HG_RANGE_RESERVED,
};

enum hg_range hg_range_of(const struct hg_address *address);

/* An adjective: "loopback", "private". */
const char *hg_range_name(enum hg_range range);

#endif
