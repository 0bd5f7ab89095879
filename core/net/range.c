/*
 * The table follows IANA's IPv4 and IPv6 special-purpose address registries, and adds multicast.
 * IPv6 outside 2000::/3 is reserved unless a row says otherwise. The two blocks of IETF protocol
 * assignments are reserved whole, Teredo included: the few anycast services in them that count as
 * global are answered by the nearest router, and none receives webhooks. Where a translator would
 * pass a packet on to the IPv4 address inside an IPv6 one, that address decides.
 */
#include "net/range.h"

#include "base/memory.h"

#include <string.h>

/* clang-format off */
#define IPV4(a, b, c, prefix) {{{[10] = 0xff, 0xff, a, b, c}}, 96 + (prefix)}
#define IPV6(a, b, c, prefix) \
    {{{(a) >> 8, (a) & 0xff, (b) >> 8, (b) & 0xff, (c) >> 8, (c) & 0xff}}, prefix}
/* clang-format on */

static const struct {
    struct hg_network network;
    size_t offset; /* of the IPv4 address */
} carriers[] = {
    {IPV6(0x64, 0xff9b, 0, 96), 12}, /* NAT64 */
    {IPV6(0x2002, 0, 0, 16), 2},     /* 6to4 */
};

/* The first row that holds an address decides. */
static const struct {
    struct hg_network network;
    enum hg_range range;
} rows[] = {
    {IPV4(0, 0, 0, 8), HG_RANGE_RESERVED},
    {IPV4(10, 0, 0, 8), HG_RANGE_PRIVATE},
    {IPV4(100, 64, 0, 10), HG_RANGE_SHARED},
    {IPV4(127, 0, 0, 8), HG_RANGE_LOOPBACK},
    {IPV4(169, 254, 0, 16), HG_RANGE_LINK_LOCAL},
    {IPV4(172, 16, 0, 12), HG_RANGE_PRIVATE},
    {IPV4(192, 0, 0, 24), HG_RANGE_RESERVED}, /* protocol assignments */
    {IPV4(192, 0, 2, 24), HG_RANGE_DOCUMENTATION},
    {IPV4(192, 88, 99, 24), HG_RANGE_RESERVED}, /* 6to4 relays */
    {IPV4(192, 168, 0, 16), HG_RANGE_PRIVATE},
    {IPV4(198, 18, 0, 15), HG_RANGE_RESERVED}, /* benchmarking */
    {IPV4(198, 51, 100, 24), HG_RANGE_DOCUMENTATION},
    {IPV4(203, 0, 113, 24), HG_RANGE_DOCUMENTATION},
    {IPV4(224, 0, 0, 4), HG_RANGE_MULTICAST},
    {IPV4(240, 0, 0, 4), HG_RANGE_RESERVED},
    {IPV4(0, 0, 0, 0), HG_RANGE_PUBLIC},

    {{{{[15] = 1}}, 128}, HG_RANGE_LOOPBACK},
    {IPV6(0x64, 0xff9b, 1, 48), HG_RANGE_PRIVATE}, /* a site's own NAT64 */
    {IPV6(0x2001, 0, 0, 23), HG_RANGE_RESERVED},   /* protocol assignments */
    {IPV6(0x2001, 0xdb8, 0, 32), HG_RANGE_DOCUMENTATION},
    {IPV6(0x3fff, 0, 0, 20), HG_RANGE_DOCUMENTATION},
    {IPV6(0x2000, 0, 0, 3), HG_RANGE_PUBLIC},
    {IPV6(0xfc00, 0, 0, 7), HG_RANGE_PRIVATE},
    {IPV6(0xfe80, 0, 0, 10), HG_RANGE_LINK_LOCAL},
    {IPV6(0xfec0, 0, 0, 10), HG_RANGE_PRIVATE}, /* site-local */
    {IPV6(0xff00, 0, 0, 8), HG_RANGE_MULTICAST},
};

enum hg_range hg_range_of(const struct hg_address *address)
{
    struct hg_address carried = {{[10] = 0xff, 0xff}};

    for (size_t i = 0; i < HG_COUNT(carriers); i++)
        if (hg_network_contains(&carriers[i].network, address)) {
            memcpy(carried.bytes + 12, address->bytes + carriers[i].offset, 4);
            address = &carried;
        }
    for (size_t i = 0; i < HG_COUNT(rows); i++)
        if (hg_network_contains(&rows[i].network, address))
            return rows[i].range;
    return HG_RANGE_RESERVED;
}

const char *hg_range_name(enum hg_range range)
{
    static const char *const names[] = {
        [HG_RANGE_PUBLIC] = "public",
        [HG_RANGE_LOOPBACK] = "loopback",
        [HG_RANGE_PRIVATE] = "private",
        [HG_RANGE_LINK_LOCAL] = "link-local",
        [HG_RANGE_SHARED] = "shared",
        [HG_RANGE_MULTICAST] = "multicast",
        [HG_RANGE_DOCUMENTATION] = "documentation",
        [HG_RANGE_RESERVED] = "reserved",
    };

    return names[range];
}
