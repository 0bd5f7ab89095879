/*
 * The input's first three bytes choose a list, a limit, and one of the list's true iterators. The
 * rest is nothing, or pairs of a place and a byte that spoil that iterator, or after a '=' another
 * one altogether. It is also read as an id and as a time.
 */
#include "rig.h"
#include "target.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

enum { CHOICES = 3 };

static const char *const lists[] = {
    "/app?",        "/app?order=descending&", "/app/a/endpoint?",       "/event-type?",
    "/app/a/msg?",  "/app/a/delivery?",       "/app/a/endpoint/e/msg?", "/app/a/msg/m/endpoint?",
    "/app/a/feed?",
};

/* Returns NULL if the iterator is refused. */
static cJSON *read_page(struct hg_arena *arena, const char *list, int limit, const char *iterator)
{
    struct hg_buffer head = {0};

    hg_buffer_format(&head, "GET %slimit=%d%s", list, limit, iterator ? "&iterator=" : "");
    for (; iterator && *iterator; iterator++)
        hg_buffer_format(&head, "%%%02x", (unsigned char)*iterator);

    struct answer answer = rig_request(arena, OPERATOR_TOKEN, head.data, bytes_of(""));
    hg_buffer_clear(&head);
    CHECK(answer.status == 200 || (answer.status == 422 && strstr(answer.body, "iterator")));
    return answer.status == 200 ? cJSON_Parse(answer.body) : NULL;
}

/* A page is a run of the whole list. */
struct run {
    int start, end;
};

static struct run place(const cJSON *whole, const cJSON *page)
{
    const cJSON *items = hg_json_get(page, "data");
    const cJSON *expected = hg_json_get(whole, "data")->child;
    int start = 0;

    CHECK(items);
    for (; expected && !cJSON_Compare(expected, items->child, true); expected = expected->next)
        start++;
    for (const cJSON *item = items->child; item; item = item->next, expected = expected->next)
        CHECK(expected && cJSON_Compare(expected, item, true));
    return (struct run){start, start + cJSON_GetArraySize(items)};
}

/* The iterators of a page lead to its neighbours, with no gap and no repeat. */
static void check_page(struct hg_arena *arena, const char *list, int limit, const cJSON *whole,
                       const cJSON *page)
{
    int total = place(whole, whole).end;
    struct run run = place(whole, page);

    CHECK(run.end - run.start == limit ||
          (run.end - run.start < limit && hg_json_is_true(page, "done")));
    if (run.start == run.end)
        return;

    cJSON *next = read_page(arena, list, limit, hg_json_text(page, "iterator"));
    struct run after = place(whole, next);
    CHECK(after.start == run.end && after.end == HG_MIN(run.end + limit, total));
    CHECK(hg_json_is_true(next, "done") == (after.end == total));
    cJSON_Delete(next);
    if (!hg_json_text(page, "prevIterator"))
        return;

    cJSON *previous = read_page(arena, list, limit, hg_json_text(page, "prevIterator"));
    struct run before = place(whole, previous);
    CHECK(before.end - before.start == HG_MIN(limit, run.start));
    CHECK(run.start == 0 || before.end == run.start);
    cJSON_Delete(previous);
}

static const char *make_iterator(struct hg_arena *arena, const char *list, int passed,
                                 const char *edits)
{
    if (*edits == '=')
        return edits + 1;

    cJSON *page = read_page(arena, list, passed, NULL);
    char *iterator = hg_arena_text(arena, hg_json_text(page, "iterator"));

    CHECK(iterator);
    for (size_t length = strlen(iterator); edits[0] && edits[1]; edits += 2)
        iterator[(unsigned char)edits[0] % length] = edits[1];
    cJSON_Delete(page);
    return iterator;
}

static void check_spellings(const char *text, size_t size)
{
    static const char *const prefixes[] = {NULL, "atmpt_"};
    struct hg_id id = {0}, again;
    int64_t time, time_again;

    memcpy(id.bytes, text, HG_MIN(size, sizeof id.bytes));
    for (size_t i = 0; i < HG_COUNT(prefixes); i++) {
        CHECK(hg_id_parse(prefixes[i], hg_id_format(prefixes[i], id).text, &again));
        CHECK(memcmp(&id, &again, sizeof id) == 0);
        if (hg_id_parse(prefixes[i], text, &again))
            CHECK(strcasecmp(hg_id_format(prefixes[i], again).text, text) == 0);
    }
    if (hg_clock_parse(text, &time))
        CHECK(hg_clock_parse(hg_clock_format(time).text, &time_again) && time_again == time);
}

static bool check(const char *input, size_t size)
{
    if (size < CHOICES)
        return false;

    const unsigned char *choices = (const void *)input;
    const char *rest = input + CHOICES;
    const char *list = lists[choices[0] % HG_COUNT(lists)];
    int limit = 1 + choices[1] % 4;
    struct hg_arena arena = {0};

    check_spellings(rest + (*rest == '='), size - CHOICES - (*rest == '='));
    rig_start();

    const char *iterator = make_iterator(&arena, list, 1 + choices[2] % 16, rest);
    cJSON *page = read_page(&arena, list, limit, iterator);
    bool accepted = page;

    CHECK(accepted || *rest);
    if (accepted) {
        cJSON *whole = read_page(&arena, list, 250, NULL);

        check_page(&arena, list, limit, whole, page);
        cJSON_Delete(whole);
    }
    cJSON_Delete(page);
    hg_arena_clear(&arena);
    return accepted;
}

const struct target cursor_target = {
    .name = "cursor",
    .check = check,
    .seeds = TEXTS("-a0", "0a0", "1a1", "2b4", "3a1", "4a0", "5a1", "2a3%9", ".a0=-app_2",
                   "/a0=atmpt_000000000000000000000000001", "0a0=2025-03-18T12:00:00.250+05:30",
                   "2a0=-01952f3c-0000-7000-8000-000000000000.ep_", "0[v--",
                   "0a0=1969-12-31T23:59:59.5Z", "0a0=9999-12-31T23:59:59-23:59",
                   "0a0=0000-01-01T00:00:00+01:00", "5a0=0.2.01952f3c-0000-7000-8000-000000000000"),
    .words = TEXTS("=", "-", ".", "0", "f", "z", "999999999999999999", "0000", "9999", "1969",
                   "-23:59", ":60", "Z"),
    .quick_runs = 1000,
};
