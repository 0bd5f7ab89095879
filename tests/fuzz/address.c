/* The input is a URL and a network, and its bytes are an address. Nothing here opens a socket. */
#include "target.h"

#include "base/arena.h"
#include "base/text.h"
#include "net/guard.h"
#include "net/ip.h"
#include "net/range.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

/* What an IPv4 address is, by arithmetic rather than by the classifier's table. */
static bool is_public_ipv4(const uint8_t *b)
{
    uint32_t block = (uint32_t)(b[0] << 16 | b[1] << 8 | b[2]);

    return !(b[0] == 0 || b[0] == 10 || b[0] == 127 || b[0] >= 224 ||
             (b[0] == 100 && b[1] / 64 == 1) || (b[0] == 169 && b[1] == 254) ||
             (b[0] == 172 && b[1] / 16 == 1) || (b[0] == 192 && b[1] == 168) ||
             (b[0] == 198 && b[1] / 2 == 9) || block == 0xc00000 || block == 0xc00002 ||
             block == 0xc05863 || block == 0xc63364 || block == 0xcb0071);
}

static bool passes_default_guard(const struct hg_url *url)
{
    struct hg_guard *guard = hg_guard_new(&(struct hg_egress_settings){0});
    struct hg_error error = {0};
    bool passes = hg_guard_check_url(guard, url, &error);

    hg_error_clear(&error);
    hg_guard_free(guard);
    return passes;
}

static void check_spelling(struct hg_arena *arena, const char *host, enum hg_range range)
{
    struct hg_error error = {0};
    struct hg_url *url = hg_url_parse(hg_arena_format(arena, "https://%s/", host), &error);

    CHECK(url && url->address && hg_range_of(url->address) == range);
    CHECK(passes_default_guard(url) == (range == HG_RANGE_PUBLIC));
    hg_url_free(url);
}

static void check_ipv4_spellings(struct hg_arena *arena, const uint8_t *b)
{
    struct hg_address address = {{[10] = 0xff, 0xff, b[0], b[1], b[2], b[3]}};
    enum hg_range range = hg_range_of(&address);
    unsigned high = (unsigned)(b[0] << 8 | b[1]), low = (unsigned)(b[2] << 8 | b[3]);
    const char *dotted = hg_arena_text(arena, hg_ip_format(&address).text);
    const char *spellings[] = {
        dotted,
        hg_arena_format(arena, "%u", high << 16 | low),
        hg_arena_format(arena, "0x%x", high << 16 | low),
        hg_arena_format(arena, "0%o.0x%X.%u", b[0], b[1], low),
        hg_arena_format(arena, "[::ffff:%s]", dotted),
        hg_arena_format(arena, "[0:0:0:0:0:FFFF:%x:%x]", high, low),
        hg_arena_format(arena, "[64:ff9b::%s]", dotted),
        hg_arena_format(arena, "[2002:%x:%x::1]", high, low),
    };

    CHECK((range == HG_RANGE_PUBLIC) == is_public_ipv4(b));
    for (size_t i = 0; i < HG_COUNT(spellings); i++)
        check_spelling(arena, spellings[i], range);
}

static void check_spellings(struct hg_arena *arena, const struct hg_address *address)
{
    const uint8_t *b = address->bytes;
    enum hg_range range = hg_range_of(address);

    check_spelling(arena, hg_ip_format(address).text, range);
    check_ipv4_spellings(arena, b + 12);

    /* A public address is in 2000::/3, or carries a public IPv4 one at its end. */
    if (range == HG_RANGE_PUBLIC)
        CHECK(b[0] >> 5 == 1 || (b[0] == 0 && is_public_ipv4(b + 12)));
}

static void check_same_place(const struct hg_url *url, const char *text, bool with_credentials)
{
    struct hg_error error = {0};
    struct hg_url *again = hg_url_parse(text, &error);

    if (strlen(text) > HG_URL_LIMIT) {
        hg_error_clear(&error);
        return;
    }
    CHECK(again && strcmp(again->origin, url->origin) == 0);
    CHECK(strcmp(again->target, url->target) == 0 && !again->address == !url->address);
    CHECK(with_credentials || !again->user);
    hg_url_free(again);
}

/* The host that was judged is the one that libcurl reads in what it is given. */
static void check_with_libcurl(struct hg_arena *arena, const struct hg_url *url)
{
    CURLU *parser = curl_url();
    char *host = NULL, *port = NULL;

    CHECK(curl_url_set(parser, CURLUPART_URL, url->target, 0) == CURLUE_OK);
    curl_url_get(parser, CURLUPART_HOST, &host, 0);
    curl_url_get(parser, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT);
    CHECK(hg_text_equal(
        url->origin, hg_arena_format(arena, "http%s://%s:%s", url->secure ? "s" : "", host, port)));
    curl_free(host);
    curl_free(port);
    curl_url_cleanup(parser);
}

static bool check_url(struct hg_arena *arena, const char *text)
{
    struct hg_error error = {0};
    struct hg_url *url = hg_url_parse(text, &error);

    if (!url) {
        CHECK(hg_text_after(error.text, "the URL"));
        hg_error_clear(&error);
        return false;
    }
    CHECK(url->port > 0 && url->port <= UINT16_MAX);
    for (const char *at = url->target; *at; at++)
        CHECK(*at > ' ' && *at < 0x7f && *at != '#');
    check_same_place(url, url->target, false);
    check_same_place(url, url->bare, false);
    check_same_place(url, url->shown, true);
    check_with_libcurl(arena, url);
    if (url->address)
        check_spellings(arena, url->address);
    else
        CHECK(!inet_aton(url->host, &(struct in_addr){0}));
    CHECK(url->secure || !passes_default_guard(url));
    hg_url_free(url);
    return true;
}

/* An address that differs in one bit is in the network only if that bit is past the prefix. */
static bool check_network(const char *text)
{
    struct hg_network network;

    if (!hg_network_parse(text, &network))
        return false;
    for (unsigned bit = 0; bit < 128; bit++) {
        struct hg_address neighbour = network.address;

        neighbour.bytes[bit / 8] ^= (uint8_t)(0x80 >> bit % 8);
        CHECK(hg_network_contains(&network, &neighbour) == (bit >= network.prefix));
    }
    return true;
}

static bool check_socket_address(const char *text)
{
    struct hg_socket_address address;

    if (!hg_socket_address_parse(text, &address))
        return false;
    CHECK(hg_ip_port((struct sockaddr *)&address.storage) ==
          strtol(strrchr(text, ':') + 1, NULL, 10));
    return true;
}

static bool check(const char *input, size_t size)
{
    struct hg_arena arena = {0};
    struct hg_address address = {0};

    memcpy(address.bytes, input, HG_MIN(size, sizeof address.bytes));
    if (size <= sizeof address.bytes)
        check_spellings(&arena, &address);

    bool accepted = check_url(&arena, input) || check_network(input) || check_socket_address(input);

    hg_arena_clear(&arena);
    return accepted;
}

const struct target address_target = {
    .name = "address",
    .check = check,
    .seeds = TEXTS("https://user:pa%40ss@Example.test:8443/a/../b?c=%20#d", "http://0x7f.1/",
                   "https://[::ffff:192.168.0.1]:1?x", "https://\xc3\xbc.test./\xc3\xa9",
                   "https://key@172.31.255.255", "https://[2001:db8::1]/", "10.0.0.0/8", "fd00::/8",
                   "[::1]:8071", "127.0.0.1:0"),
    .words = TEXTS("https://", "@", ":", "/", "\\", "?", "#", "[", "]", "::", ".", "%25", "%2e",
                   "%31", "0x", "0", "255", "4294967296", "65536", "xn--", "\xef\xbc\x91",
                   "\xe3\x80\x82", "\xc2\xad", "\xef\xbc\x8f", "/32", "/128"),
    .quick_runs = 40000,
};
