#include "net/ip.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

enum { IPV4_OFFSET = 12 };

struct hg_address hg_ip_address(const struct sockaddr *socket_address)
{
    const struct sockaddr_in *four = (const void *)socket_address;
    const struct sockaddr_in6 *six = (const void *)socket_address;
    struct hg_address address = {{[10] = 0xff, 0xff}};

    if (socket_address->sa_family == AF_INET)
        memcpy(address.bytes + IPV4_OFFSET, &four->sin_addr, sizeof four->sin_addr);
    else
        memcpy(address.bytes, &six->sin6_addr, sizeof six->sin6_addr);
    return address;
}

int hg_ip_port(const struct sockaddr *socket_address)
{
    const struct sockaddr_in *four = (const void *)socket_address;
    const struct sockaddr_in6 *six = (const void *)socket_address;

    return ntohs(socket_address->sa_family == AF_INET ? four->sin_port : six->sin6_port);
}

struct hg_ip_text hg_ip_format(const struct hg_address *address)
{
    struct hg_ip_text out;
    char bare[INET6_ADDRSTRLEN];

    if (hg_address_is_ipv4(address)) {
        inet_ntop(AF_INET, address->bytes + IPV4_OFFSET, out.text, sizeof out.text);
    } else {
        inet_ntop(AF_INET6, address->bytes, bare, sizeof bare);
        snprintf(out.text, sizeof out.text, "[%s]", bare);
    }
    return out;
}
