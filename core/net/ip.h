/* An address as sockets hold it, and as people read it. */
#ifndef HG_NET_IP_H
#define HG_NET_IP_H

#include "base/address.h"

#include <netinet/in.h>

struct hg_ip_text {
    char text[INET6_ADDRSTRLEN + 2];
};

/* These two take AF_INET or AF_INET6. */
struct hg_address hg_ip_address(const struct sockaddr *socket_address);
int hg_ip_port(const struct sockaddr *socket_address);

/* As in a URL: 127.0.0.1 or [::1]. */
struct hg_ip_text hg_ip_format(const struct hg_address *address);

#endif
