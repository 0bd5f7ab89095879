#include "base/address.h"

#include <arpa/inet.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

enum { ADDRESS_BITS = 128, MAPPED_BYTES = 12 };

static const struct hg_address mapped = {{[10] = 0xff, [11] = 0xff}};

/* Reads the first `length` bytes of `text`, and returns their family or AF_UNSPEC. */
static int parse_span(const char *text, size_t length, struct hg_address *address)
{
    char copy[INET6_ADDRSTRLEN] = {0};

    if (length >= sizeof copy)
        return AF_UNSPEC;
    memcpy(copy, text, length);
    *address = mapped;
    if (inet_pton(AF_INET, copy, address->bytes + MAPPED_BYTES) == 1)
        return AF_INET;
    return inet_pton(AF_INET6, copy, address->bytes) == 1 ? AF_INET6 : AF_UNSPEC;
}

static bool parse_decimal(const char *text, unsigned maximum, unsigned *number)
{
    unsigned long parsed = strtoul(text, NULL, 10);

    *number = (unsigned)parsed;
    return *text && !text[strspn(text, "0123456789")] && parsed <= maximum;
}

static struct hg_address first_bits(struct hg_address address, unsigned count)
{
    size_t whole = count / CHAR_BIT;

    if (whole < sizeof address.bytes) {
        address.bytes[whole] &= (uint8_t)(0xff00 >> count % CHAR_BIT);
        memset(address.bytes + whole + 1, 0, sizeof address.bytes - whole - 1);
    }
    return address;
}

bool hg_address_parse(const char *text, struct hg_address *address)
{
    return parse_span(text, strlen(text), address) != AF_UNSPEC;
}

bool hg_address_is_ipv4(const struct hg_address *address)
{
    return memcmp(address->bytes, mapped.bytes, MAPPED_BYTES) == 0;
}

bool hg_network_parse(const char *text, struct hg_network *network)
{
    size_t length = strcspn(text, "/");
    int family = parse_span(text, length, &network->address);
    unsigned implied = family == AF_INET ? MAPPED_BYTES * CHAR_BIT : 0;
    unsigned written = ADDRESS_BITS - implied;

    if (family == AF_UNSPEC)
        return false;
    if (text[length] && !parse_decimal(text + length + 1, ADDRESS_BITS - implied, &written))
        return false;
    network->prefix = implied + written;
    return hg_network_contains(network, &network->address);
}

bool hg_network_contains(const struct hg_network *network, const struct hg_address *address)
{
    struct hg_address start = first_bits(*address, network->prefix);

    return memcmp(start.bytes, network->address.bytes, sizeof start.bytes) == 0;
}

bool hg_socket_address_parse(const char *text, struct hg_socket_address *address)
{
    const char *colon = strrchr(text, ':');
    struct hg_address host;
    unsigned port;

    if (!colon || !parse_decimal(colon + 1, UINT16_MAX, &port))
        return false;

    size_t length = (size_t)(colon - text);

    *address = (struct hg_socket_address){0};
    if (parse_span(text, length, &host) == AF_INET) {
        struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};

        memcpy(&four.sin_addr, host.bytes + MAPPED_BYTES, sizeof four.sin_addr);
        memcpy(&address->storage, &four, sizeof four);
        address->size = sizeof four;
    } else if (text[0] == '[' && colon[-1] == ']' &&
               parse_span(text + 1, length - 2, &host) == AF_INET6) {
        struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};

        memcpy(&six.sin6_addr, host.bytes, sizeof six.sin6_addr);
        memcpy(&address->storage, &six, sizeof six);
        address->size = sizeof six;
    }
    return address->size > 0;
}
