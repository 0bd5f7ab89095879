#include "base/address.h"
#include "base/memory.h"

#include <netdb.h>
#include <setjmp.h>

#include <cmocka.h>

static void a_network_holds_exactly_its_addresses(void **state)
{
    static const struct {
        const char *network, *address;
        bool holds;
    } cases[] = {
        {"10.0.0.0/8", "10.255.255.255", true},
        {"10.0.0.0/8", "11.0.0.0", false},
        {"10.0.0.0/8", "::ffff:10.1.2.3", true},
        {"::ffff:10.0.0.0/104", "10.1.2.3", true},
        {"172.16.0.0/12", "172.31.255.255", true},
        {"172.16.0.0/12", "172.32.0.0", false},
        {"0.0.0.0/0", "203.0.113.1", true},
        {"0.0.0.0/0", "2001:db8::1", false},
        {"192.0.2.1", "192.0.2.1", true},
        {"192.0.2.1", "192.0.2.0", false},
        {"fc00::/7", "FDFF::1", true},
        {"fc00::/7", "fe00::", false},
        {"::1/128", "::1", true},
        {"::1/128", "0.0.0.1", false},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_network network;
        struct hg_address address;

        assert_true(hg_network_parse(cases[i].network, &network));
        assert_true(hg_address_parse(cases[i].address, &address));
        if (hg_network_contains(&network, &address) != cases[i].holds)
            fail_msg("%s and %s", cases[i].network, cases[i].address);
    }
}

static void a_doubtful_network_is_refused(void **state)
{
    static const char *const cases[] = {
        "",
        "/8",
        "10.0.0.0/",
        "10.0.0.0/33",
        "10.0.0.0/-8",
        "10.0.0.0/8 ",
        "10.0.0.0/4294967304",
        "10.1.2.3/8",
        "10/8",
        "010.0.0.0/8",
        "::/129",
        "[::1]/128",
        "fe80::1%eth0",
        "localhost",
    };
    struct hg_network network;

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++)
        if (hg_network_parse(cases[i], &network))
            fail_msg("accepted \"%s\"", cases[i]);
}

static void a_socket_address_keeps_its_family_and_port(void **state)
{
    static const char *const cases[][3] = {
        {"127.0.0.1:8071", "127.0.0.1", "8071"},
        {"0.0.0.0:0", "0.0.0.0", "0"},
        {"[::1]:65535", "::1", "65535"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_socket_address address;
        char host[NI_MAXHOST], port[NI_MAXSERV];

        assert_true(hg_socket_address_parse(cases[i][0], &address));
        assert_int_equal(getnameinfo((struct sockaddr *)&address.storage, address.size, host,
                                     sizeof host, port, sizeof port,
                                     NI_NUMERICHOST | NI_NUMERICSERV),
                         0);
        assert_string_equal(host, cases[i][1]);
        assert_string_equal(port, cases[i][2]);
    }
}

static void a_socket_address_needs_an_address_and_a_port(void **state)
{
    static const char *const cases[] = {
        "",       ":",     ":80",  "8071",  "127.0.0.1",      "127.0.0.1:",   "127.0.0.1:65536",
        "::1:80", "[::1]", "[:80", "[]:80", "[127.0.0.1]:80", "localhost:80",
    };
    struct hg_socket_address address;

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++)
        if (hg_socket_address_parse(cases[i], &address))
            fail_msg("accepted \"%s\"", cases[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_network_holds_exactly_its_addresses),
        cmocka_unit_test(a_doubtful_network_is_refused),
        cmocka_unit_test(a_socket_address_keeps_its_family_and_port),
        cmocka_unit_test(a_socket_address_needs_an_address_and_a_port),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
