#include "base/buffer.h"
#include "base/memory.h"
#include "base/scanner.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static struct hg_bytes bytes_of(const char *text)
{
    return (struct hg_bytes){text, strlen(text)};
}

static void a_payload_is_left_as_it_was_written(void **state)
{
    static const char payload[] = "{\"z\":1, \"a\":9007199254740993,\"a\":\"\\u0000\\ud800\" }";
    static const char *const frames[] = {
        "{\"payload\":%s}",
        "\xef\xbb\xbf{ \"x\":[1],\r\n\"pay\\u006coad\" :\t%s\n}\r\n",
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(frames); i++) {
        struct hg_buffer text = {0};
        struct hg_scan_fault fault;
        const char *hole = strstr(frames[i], "%s");

        hg_buffer_add(&text, frames[i], (size_t)(hole - frames[i]));
        hg_buffer_format(&text, "%s%s", payload, hole + 2);

        cJSON *document = hg_scan(bytes_of(text.data), 1, &fault);
        assert_non_null(document);

        struct hg_bytes found = hg_scan_payload(cJSON_GetObjectItem(document, "payload"));
        assert_int_equal(found.size, strlen(payload));
        assert_memory_equal(found.data, payload, found.size);
        cJSON_Delete(document);
        hg_buffer_clear(&text);
    }
}

static void a_fault_has_its_cause_and_its_member(void **state)
{
    static const struct {
        const char *text, *cause, *path;
    } cases[] = {
        {"", "ends too soon", NULL},
        {"{\"a\":1}x", "not valid JSON", NULL},
        {"{\"a\":01}", "not valid JSON", NULL},
        {"{\"a\":1.}", "not valid JSON", "a"},
        {"{\"a\":1,\"\\u0061\":2}", "given twice", "a"},
        {"{\"a\":{\"b\":\"\\u0000\"}}", "NUL", "a.b"},
        {"{\"a\":\"\\ud800\"}", "surrogate", "a"},
        {"{\"a\":{\"payload\":{\"b\":1,\"b\":2}}}", "given twice", "a.payload.b"},
        {"{\"payload\":{\"b\":\"\xc0\x80\"}}", "UTF-8", "payload"},
        {"{\"payload\":{\"b\":\"\xed\xa0\x80\"}}", "UTF-8", "payload"},
        {"{\"payload\":{\"b\":[1,]}}", "not valid JSON", "payload"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_scan_fault fault;

        assert_null(hg_scan(bytes_of(cases[i].text), 1, &fault));
        if (!strstr(fault.cause, cases[i].cause))
            fail_msg("%s: %s", cases[i].text, fault.cause);
        assert_string_equal(fault.path ? fault.path : "-", cases[i].path ? cases[i].path : "-");
        free(fault.path);
    }
}

/* Strings are passed eight bytes at a time, so each byte is tried at each place in a word. */
static void every_byte_of_a_string_is_judged_wherever_it_falls(void **state)
{
    (void)state;
    for (int byte = 0; byte < 256; byte++) {
        for (size_t place = 1; place < 20; place++) {
            char text[] = "\"xxxxxxxxxxxxxxxxxxxxxxxx\"";
            bool plain = byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';

            text[place] = (char)byte;
            assert_int_equal(hg_scan_is_json((struct hg_bytes){text, sizeof text - 1}), plain);
        }
    }
}

static bool takes_nesting(size_t depth)
{
    char *text = hg_allocate(2 * depth);

    memset(text, '[', depth);
    memset(text + depth, ']', depth);

    bool taken = hg_scan_is_json((struct hg_bytes){text, 2 * depth});
    free(text);
    return taken;
}

static void nesting_stops_at_the_limit(void **state)
{
    (void)state;
    assert_true(takes_nesting(HG_PAYLOAD_DEPTH_LIMIT));
    assert_false(takes_nesting(HG_PAYLOAD_DEPTH_LIMIT + 1));
    assert_false(takes_nesting(1000000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payload_is_left_as_it_was_written),
        cmocka_unit_test(a_fault_has_its_cause_and_its_member),
        cmocka_unit_test(every_byte_of_a_string_is_judged_wherever_it_falls),
        cmocka_unit_test(nesting_stops_at_the_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
