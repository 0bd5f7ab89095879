/*
 * `hookgate tail` prints attempts as they end. They are listed by when they began, so a slow one
 * turns up behind others that were printed already. Each poll therefore reads back as far as the
 * last one remembered, and prints whatever that did not have.
 */
#include "cli/command.h"
#include "cli/remote.h"

#include <stdio.h>
#include <string.h>

enum { PAGE = 250, PAGES_A_POLL = 40 };

struct tail {
    const char *endpoint, *type, *failed, *json, *once, *lines_text;
    int lines;
    char *path;
    cJSON *known; /* the newest PAGE attempts at the last poll, oldest first; or NULL */
};

static bool check(void *context, struct hg_error *error)
{
    struct tail *tail = context;
    char *end;
    long lines = strtol(tail->lines_text, &end, 10);

    tail->lines = (int)lines;
    return (*tail->lines_text && !*end && lines >= 0 && lines <= PAGE) ||
           hg_fail(error, "--lines must be a number from 0 to %d", PAGE);
}

static int compare(const cJSON *a, const cJSON *b)
{
    return strcmp(hg_remote_text(a, "id"), hg_remote_text(b, "id"));
}

/* Fills `attempts`, oldest first, back to `floor`; or, if that is NULL, to the very first. */
static bool read_back(struct hg_remote *remote, const struct tail *tail, const cJSON *floor,
                      cJSON *attempts, struct hg_error *error)
{
    bool done = false;

    for (int pages = 0; !done && pages < PAGES_A_POLL; pages++) {
        cJSON *page = hg_remote_get(remote, error, "%s&iterator=%s", tail->path,
                                    hg_remote_text(attempts->child, "id"));
        cJSON *items = hg_json_get(page, "data");

        if (!page)
            return false;
        while (items && items->child && (!floor || compare(items->child, floor) >= 0))
            cJSON_InsertItemInArray(attempts, 0, cJSON_DetachItemFromArray(items, 0));
        done = !tail->known || !items || items->child || hg_json_is_true(page, "done") ||
               (floor && compare(attempts->child, floor) == 0);
        cJSON_Delete(page);
    }
    if (!done)
        fputs("hookgate: attempts come faster than they are read: some are left out\n", stderr);
    return true;
}

static void print(const struct tail *tail, const cJSON *attempt)
{
    struct hg_arena arena = {0};

    if (tail->json)
        puts(hg_json_print(&arena, attempt).data);
    else
        hg_remote_print_attempt(attempt);
    hg_arena_clear(&arena);
}

static void print_new(const struct tail *tail, const cJSON *attempts)
{
    const cJSON *known = tail->known ? tail->known->child : NULL;
    int left = cJSON_GetArraySize(attempts);

    for (const cJSON *attempt = attempts->child; attempt; attempt = attempt->next, left--) {
        while (known && compare(known, attempt) < 0)
            known = known->next;
        if (tail->known ? !known || compare(known, attempt) != 0 : left <= tail->lines)
            print(tail, attempt);
    }
}

static bool poll_once(struct hg_remote *remote, struct tail *tail, struct hg_error *error)
{
    const cJSON *floor = cJSON_GetArraySize(tail->known) == PAGE ? tail->known->child : NULL;
    cJSON *attempts = cJSON_CreateArray();
    bool read = read_back(remote, tail, floor, attempts, error);

    if (read)
        print_new(tail, attempts);
    for (int excess = cJSON_GetArraySize(attempts) - PAGE; excess > 0; excess--)
        cJSON_DeleteItemFromArray(attempts, 0);
    cJSON_Delete(tail->known);
    tail->known = attempts;
    return read;
}

static bool run(void *context, struct hg_remote *remote, struct hg_error *error)
{
    struct tail *tail = context;

    tail->path =
        hg_format("/attempt%s%s?limit=%d&with_msg=true&with_content=false&status=%s&event_types=%s",
                  *tail->endpoint ? "/endpoint/" : "", hg_remote_escape(remote, tail->endpoint),
                  PAGE, tail->failed ? "2" : "", hg_remote_escape(remote, tail->type));
    while (poll_once(remote, tail, error) && !tail->once)
        hg_remote_pause();
    cJSON_Delete(tail->known);
    free(tail->path);
    return !error->text;
}

int hg_command_tail(int argc, char **argv)
{
    struct tail tail = {.endpoint = "", .type = "", .lines_text = "10"};
    const struct hg_flag flags[] = {
        {"endpoint", "NAME", "only those to this endpoint", &tail.endpoint, NULL},
        {"type", "NAMES", "only those of these event types, between commas", &tail.type, NULL},
        {"failed", NULL, "only those that failed", &tail.failed, NULL},
        {"lines", "N", "begin with the last N (10)", &tail.lines_text, NULL},
        {"once", NULL, "print those, and exit", &tail.once, NULL},
        {"json", NULL, "print each as one line of JSON", &tail.json, NULL},
    };
    const struct hg_client_command command = {
        {"Prints an application's attempts as they end.", flags, HG_COUNT(flags)},
        check,
        run,
        &tail,
    };

    return hg_remote_command(argc, argv, &command);
}
