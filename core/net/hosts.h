/* Looks a name up in a hosts file. */
#ifndef HG_NET_HOSTS_H
#define HG_NET_HOSTS_H

#include "base/address.h"

#include <stddef.h>

enum { HG_ADDRESSES_LIMIT = 32 };

struct hg_addresses {
    struct hg_address items[HG_ADDRESSES_LIMIT];
    size_t count;
};

/* Adds an address, unless the list is full. */
void hg_addresses_add(struct hg_addresses *addresses, struct hg_address address);

/* Adds the name's addresses, if it has any. Returns 0, or the errno of opening the file. */
int hg_hosts_find(const char *path, const char *name, struct hg_addresses *addresses);

#endif
