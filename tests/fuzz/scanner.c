/* The input is a JSON text: alone, and as the payload of a message. */
#include "judge.h"
#include "target.h"

#include "base/scanner.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

#define BOM "\xef\xbb\xbf"

static void check_as_payload(struct hg_arena *arena, const char *json)
{
    static const char opening[] = "{\"eventType\":\"a\",\"payload\":";
    const char *message = hg_arena_format(arena, "%s%s,\"tags\":[]}", opening, json);
    size_t start = strspn(json, " \t\r\n");
    size_t end = strlen(json);
    struct hg_scan_fault fault;
    cJSON *document = hg_scan(bytes_of(message), 1, &fault);

    while (isspace((unsigned char)json[end - 1]))
        end--;
    CHECK(cJSON_GetArraySize(document) == 3);

    struct hg_bytes payload = hg_scan_payload(cJSON_GetArrayItem(document, 1));
    CHECK(payload.data == message + strlen(opening) + start && payload.size == end - start);
    cJSON_Delete(document);
}

/* The tree is the one that cJSON reads, and printing it loses nothing. */
static void check_tree(struct hg_arena *arena, const cJSON *tree, const char *json)
{
    const char *printed = hg_scan_print(arena, tree);
    cJSON *theirs = cJSON_Parse(json);
    struct hg_scan_fault fault;
    cJSON *again = hg_scan(bytes_of(printed), HG_NO_PAYLOAD, &fault);

    CHECK(theirs && again);
    CHECK(strcmp(hg_json_print(arena, tree).data, hg_json_print(arena, theirs).data) == 0);
    CHECK(strcmp(hg_json_print(arena, tree).data, hg_json_print(arena, again).data) == 0);
    CHECK(strcmp(hg_scan_print(arena, again), printed) == 0);
    cJSON_Delete(theirs);
    cJSON_Delete(again);
}

static void check_as_document(struct hg_arena *arena, struct hg_bytes text, const char *input)
{
    size_t mark = hg_text_after(input, BOM) ? strlen(BOM) : 0;
    bool valid = judge_json((struct hg_bytes){input + mark, text.size - mark}, INPUT_LIMIT);

    for (int depth = HG_NO_PAYLOAD; depth <= 3; depth++) {
        struct hg_scan_fault fault;
        cJSON *tree = hg_scan(text, depth, &fault);

        if (tree)
            CHECK(valid);
        else
            CHECK(fault.offset <= text.size && !(valid && strstr(fault.cause, "not valid")));
        if (tree && depth == HG_NO_PAYLOAD)
            check_tree(arena, tree, input + mark);
        cJSON_Delete(tree);
        free(fault.path);
    }
}

static bool check(const char *input, size_t size)
{
    /* With nothing after it, so that ASan sees a read past its end. */
    char *exact = memcpy(hg_resize(NULL, HG_MAX(size, 1), 1), input, size);
    struct hg_bytes text = {exact, size};
    struct hg_arena arena = {0};
    bool valid = judge_json(text, HG_PAYLOAD_DEPTH_LIMIT);
    cJSON *mended = hg_json_mended(text);

    CHECK(hg_scan_is_json(text) == valid);
    if (valid)
        check_as_payload(&arena, input);
    check_as_document(&arena, text, input);
    CHECK(judge_json(hg_json_print(&arena, mended), 0));

    cJSON_Delete(mended);
    hg_arena_clear(&arena);
    free(exact);
    return valid;
}

const struct target scanner_target = {
    .name = "scanner",
    .check = check,
    .seeds = TEXTS(
        "{\"eventType\":\"a.b\",\"payload\":{\"n\":9007199254740993,\"n\":10.50,\"z\":\"\\u0000\"}"
        "}",
        "{\"messages\":[{\"app\":\"a\",\"data\":null},{\"payload\":[true, false]}]}",
        " [-0.5e+10, 0, 1E400, {}, [], \"\"]\r\n",
        "\"eight bytes at a time \\\" \\ud83d\\ude00 \xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80 \\n\"",
        BOM "{\"a\":1,\"\\u0061\":2}", TIMES_256("[") TIMES_256("]"),
        "[" TIMES_256("[") TIMES_256("]") "]"),
    .words = TEXTS("{", "}", "[", "]", ",", ":", "\"", "\\", "\\u", "\\ud800", "\\u0000", "null",
                   "\"payload\":", "0", "-", ".", "e", " ", "\f", "\x1f", "\x7f", "\xc0\x80",
                   "\xed\xa0\x80", "\xe0\x9f\xbf", "\xf4\x8f\xbf\xbf", "\xf4\x90\x80\x80", BOM),
    .quick_runs = 30000,
};
