/* What is made of a receiver's URL, and which are refused. Nothing here opens a socket. */
#include "base/memory.h"
#include "net/url.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static struct hg_url *parse(const char *text)
{
    struct hg_error error = {0};
    struct hg_url *url = hg_url_parse(text, &error);

    if (!url)
        fail_msg("%s: %s", text, error.text);
    return url;
}

static void every_spelling_of_a_host_gives_one_origin(void **state)
{
    static const struct {
        const char *text, *origin;
        bool literal;
    } cases[] = {
        {"HTTPS://Shop.TEST", "https://shop.test:443", false},
        {"http://shop.test/", "http://shop.test:80", false},
        {"https://my_shop.test.:08443?a", "https://my_shop.test.:8443", false},
        {"https://Bücher.test", "https://xn--bcher-kva.test:443", false},
        {"https://my_shop.faß.test:1", "https://my_shop.xn--fa-hia.test:1", false},
        {"https://%73hop.test", "https://shop.test:443", false},
        {"https://2130706433", "https://127.0.0.1:443", true},
        {"https://0177.0.0.1", "https://127.0.0.1:443", true},
        {"https://0x7f.1", "https://127.0.0.1:443", true},
        {"https://１２７。１", "https://127.0.0.1:443", true},
        {"https://shop.test@127.1", "https://127.0.0.1:443", true},
        {"https://[::1]:8", "https://[::1]:8", true},
        {"https://[0:0:0:0:0:0:0:1]", "https://[::1]:443", true},
        {"https://[::FFFF:127.0.0.1]", "https://[::ffff:127.0.0.1]:443", true},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_url *url = parse(cases[i].text);

        assert_string_equal(url->origin, cases[i].origin);
        assert_int_equal(url->address != NULL, cases[i].literal);
        hg_url_free(url);
    }
}

static void the_path_and_query_are_requested_as_written(void **state)
{
    static const char *const cases[][2] = {
        {"https://a.test/h?b=2&a=1&a=&sig=x%2Fy+z", "/h?b=2&a=1&a=&sig=x%2Fy+z"},
        {"https://a.test/a/../b/.//%7e%2F?", "/a/../b/.//%7e%2F?"},
        {"https://a.test", "/"},
        {"https://a.test?to=x@y", "/?to=x@y"},
        {"https://a.test#@b.test/", "/"},
        {"https://a.test/é?é#part", "/%C3%A9?%C3%A9"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_url *url = parse(cases[i][0]);

        assert_string_equal(url->origin, "https://a.test:443");
        assert_string_equal(url->target + strlen(url->origin), cases[i][1]);
        assert_string_equal(url->shown, cases[i][0]);
        hg_url_free(url);
    }
}

static void credentials_are_decoded_and_kept_out_of_the_other_forms(void **state)
{
    static const char *const cases[][4] = {
        {"https://u:p%40s:s@A.test/h", "u", "p@s:s", "https://u:***@A.test/h"},
        {"https://u@A.test/h", "u", "", "https://***:***@A.test/h"},
        {"https://u:@A.test/h", "u", "", "https://***:***@A.test/h"},
        {"https://:p@A.test/h", "", "p", "https://:***@A.test/h"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_url *url = parse(cases[i][0]);

        assert_string_equal(url->user, cases[i][1]);
        assert_string_equal(url->password, cases[i][2]);
        assert_string_equal(url->shown, cases[i][3]);
        assert_string_equal(url->bare, "https://A.test/h");
        assert_string_equal(url->target, "https://a.test:443/h");
        hg_url_free(url);
    }
}

static void expect_refusal(const char *text, const char *cause)
{
    struct hg_error error = {0};

    if (hg_url_parse(text, &error))
        fail_msg("%s was accepted", text);
    else if (!strstr(error.text, cause) || strstr(error.text, "hunter2"))
        fail_msg("%s: %s", text, error.text);
    hg_error_clear(&error);
}

static void a_bad_url_is_refused_with_its_cause_and_no_password(void **state)
{
    static const char *const cases[][2] = {
        {"", "must begin"},
        {"a.test/h", "must begin"},
        {"ftp://a.test", "must begin"},
        {"https:/a.test", "must begin"},
        {"https:///a.test", "no host"},
        {"https://u:hunter2@/", "no host"},
        {"https://a.test/a b", "space"},
        {"https://a.test/\r\nHost: b", "control"},
        {"https://a.test/\xff", "UTF-8"},
        {"https://a.test\\@b.test", "backslash"},
        {"https://u:hunter2@x@a.test", "second @"},
        {"https://u:hunter2%0a@a.test", "control"},
        {"https://u:hunter2%00@a.test", "control"},
        {"https://u%3Av:hunter2@a.test", "colon"},
        {"https://u:hunter2/x@a.test", "port"},
        {"https://a.test:0", "port"},
        {"https://a.test:65536", "port"},
        {"https://[fe80::1%25eth0]", "zone"},
        {"https://[::1", "URL's"},
        {"https://a..test", "host"},
        {"https://*.test", "host"},
        {"https://a.test／b", "host"},
        {"https://256.0.0.1", "host"},
        {"https://1.2.3.4.5", "host"},
    };
    char *longest = hg_format("https://a.test/%0*d", HG_URL_LIMIT, 0);

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);
    expect_refusal(longest, "2048");
    longest[HG_URL_LIMIT] = '\0';
    hg_url_free(parse(longest));
    free(longest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_host_gives_one_origin),
        cmocka_unit_test(the_path_and_query_are_requested_as_written),
        cmocka_unit_test(credentials_are_decoded_and_kept_out_of_the_other_forms),
        cmocka_unit_test(a_bad_url_is_refused_with_its_cause_and_no_password),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
