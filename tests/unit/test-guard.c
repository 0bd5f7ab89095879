/* The classifier and the guard's two rules. Nothing here opens a socket. */
#include "base/memory.h"
#include "net/guard.h"
#include "net/ip.h"
#include "net/range.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static struct hg_address address_of(const char *text)
{
    struct hg_address address;

    assert_true(hg_address_parse(text, &address));
    return address;
}

static void expect_range(struct hg_address address, const char *name)
{
    const char *found = hg_range_name(hg_range_of(&address));

    if (strcmp(found, name) != 0)
        fail_msg("%s is %s, not %s", hg_ip_format(&address).text, found, name);
}

/* The same answer is due for an IPv4 address inside NAT64 and inside 6to4. */
static void expect_ipv4_range(const char *text, const char *name)
{
    struct hg_address plain = address_of(text);
    struct hg_address nat64 = address_of("64:ff9b::");
    struct hg_address six_to_four = address_of("2002::1");

    memcpy(nat64.bytes + 12, plain.bytes + 12, 4);
    memcpy(six_to_four.bytes + 2, plain.bytes + 12, 4);
    expect_range(plain, name);
    expect_range(nat64, name);
    expect_range(six_to_four, name);
}

static void each_ipv4_range_ends_exactly_where_it_should(void **state)
{
    /* The kind, its first and last addresses, and the public ones on either side. */
    static const char *const cases[][5] = {
        {"reserved", "0.0.0.0", "0.255.255.255", "1.0.0.0"},
        {"private", "10.0.0.0", "10.255.255.255", "9.255.255.255", "11.0.0.0"},
        {"shared", "100.64.0.0", "100.127.255.255", "100.63.255.255", "100.128.0.0"},
        {"loopback", "127.0.0.0", "127.255.255.255", "126.255.255.255", "128.0.0.0"},
        {"link-local", "169.254.0.0", "169.254.255.255", "169.253.255.255", "169.255.0.0"},
        {"private", "172.16.0.0", "172.31.255.255", "172.15.255.255", "172.32.0.0"},
        {"reserved", "192.0.0.0", "192.0.0.255", "191.255.255.255", "192.0.1.0"},
        {"documentation", "192.0.2.0", "192.0.2.255", "192.0.1.255", "192.0.3.0"},
        {"reserved", "192.88.99.0", "192.88.99.255", "192.88.98.255", "192.88.100.0"},
        {"private", "192.168.0.0", "192.168.255.255", "192.167.255.255", "192.169.0.0"},
        {"reserved", "198.18.0.0", "198.19.255.255", "198.17.255.255", "198.20.0.0"},
        {"documentation", "198.51.100.0", "198.51.100.255", "198.51.99.255", "198.51.101.0"},
        {"documentation", "203.0.113.0", "203.0.113.255", "203.0.112.255", "203.0.114.0"},
        {"multicast", "224.0.0.0", "239.255.255.255", "223.255.255.255"},
        {"reserved", "240.0.0.0", "255.255.255.255"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++)
        for (size_t j = 1; j < HG_COUNT(cases[i]) && cases[i][j]; j++)
            expect_ipv4_range(cases[i][j], j <= 2 ? cases[i][0] : "public");
}

static void ipv6_is_public_only_in_ordinary_global_unicast(void **state)
{
    static const char *const cases[][12] = {
        {"public", "2001:200::", "2001:db7:ffff::", "2001:db9::", "2003::", "2a00::1",
         "3fff:1000::", "::ffff:9.0.0.1"},
        {"loopback", "::1", "::ffff:127.0.0.1", "::ffff:7f00:1"},
        {"private", "fc00::", "fdff:ffff::", "fec0::1", "64:ff9b:1::900:1"},
        {"link-local", "fe80::", "febf:ffff::"},
        {"multicast", "ff00::", "ff02::1", "ff0e::1"},
        {"documentation", "2001:db8::", "2001:db8:ffff::", "3fff::", "3fff:fff:ffff::"},
        {"reserved", "::", "::2", "::127.0.0.1", "::9.0.0.1", "::ffff:0:127.0.0.1",
         "64:ff9b::1:0:0"},
        {"reserved", "100::", "100:0:0:1::", "1fff:ffff::", "4000::", "5f00::", "fe00::"},
        {"reserved", "2001::", "2001:0:900:1::80ff:fffe",
         "2001:2::", "2001:20::", "2001:1ff:ffff::"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++)
        for (size_t j = 1; cases[i][j]; j++)
            expect_range(address_of(cases[i][j]), cases[i][0]);
}

static void a_url_is_refused_by_naming_the_setting_that_would_allow_it(void **state)
{
    static const struct {
        const char *network;
        bool allow_http;
        const char *url, *refusal;
    } cases[] = {
        {NULL, false, "https://shop.test", NULL},
        {NULL, false, "https://9.0.0.1", NULL},
        {NULL, false, "https://10.0.0.1", "private address, and is not in egress.allow_networks"},
        {NULL, false, "https://2130706433", "conf/dev.yaml"},
        {NULL, false, "https://[::ffff:7f00:1]", "127.0.0.1 is a loopback"},
        {NULL, false, "http://localhost", "conf/dev.yaml"},
        {NULL, true, "http://shop.test", "egress.allow_networks"},
        {"10.0.0.0/8", false, "https://10.0.0.1", NULL},
        {"10.0.0.0/8", false, "https://[::ffff:10.0.0.1]", NULL},
        {"10.0.0.0/8", false, "https://[64:ff9b::10.0.0.1]", "private"},
        {"10.0.0.0/8", false, "https://192.168.0.1", "private"},
        {"10.0.0.0/8", false, "http://10.0.0.1", "egress.allow_http"},
        {"10.0.0.0/8", false, "http://shop.test", "egress.allow_http"},
        {"10.0.0.0/8", true, "http://10.0.0.1", NULL},
        {"10.0.0.0/8", true, "http://shop.test", NULL},
        {"10.0.0.0/8", true, "http://9.0.0.1", "must use https"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_guard *guard = hg_guard_new(&(struct hg_egress_settings){
            .allow_networks = {&cases[i].network, cases[i].network ? 1 : 0},
            .allow_http = cases[i].allow_http,
        });
        struct hg_error error = {0};
        struct hg_url *url = hg_url_parse(cases[i].url, &error);
        bool allowed = hg_guard_check_url(guard, url, &error);

        if (cases[i].refusal ? allowed || !strstr(error.text, cases[i].refusal) : !allowed)
            fail_msg("case %zu, %s: %s", i, cases[i].url, allowed ? "allowed" : error.text);
        hg_error_clear(&error);
        hg_url_free(url);
        hg_guard_free(guard);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_ipv4_range_ends_exactly_where_it_should),
        cmocka_unit_test(ipv6_is_public_only_in_ordinary_global_unicast),
        cmocka_unit_test(a_url_is_refused_by_naming_the_setting_that_would_allow_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
