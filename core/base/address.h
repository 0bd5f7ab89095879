/*
 * IP addresses and networks, read strictly from text. An IPv4 address is held in its IPv4-mapped
 * form (::ffff:a.b.c.d), so that both spellings are one value and one comparison serves both.
 */
#ifndef HG_BASE_ADDRESS_H
#define HG_BASE_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

struct hg_address {
    uint8_t bytes[16];
};

struct hg_network {
    struct hg_address address;
    unsigned prefix; /* of the 128 bits, so an IPv4 /8 has 104 */
};

struct hg_socket_address {
    struct sockaddr_storage storage;
    socklen_t size;
};

/* Four decimal numbers with dots, or IPv6 with no brackets and no zone. */
bool hg_address_parse(const char *text, struct hg_address *address);

bool hg_address_is_ipv4(const struct hg_address *address);

/*
 * 10.0.0.0/8, fd00::/8, or one address alone. A bit set past the prefix is refused: 10.1.2.3/8
 * may have been meant as one host.
 */
bool hg_network_parse(const char *text, struct hg_network *network);

bool hg_network_contains(const struct hg_network *network, const struct hg_address *address);

/* 127.0.0.1:8071 or [::1]:8071. The port may be 0. */
bool hg_socket_address_parse(const char *text, struct hg_socket_address *address);

#endif
