#include "rig.h"
#include "judge.h"
#include "setup.h"
#include "target.h"

#include "api/api.h"
#include "api/routes.h"
#include "base/text.h"
#include "catalog/mirrors.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char configuration[] =
    "api: {listen: '127.0.0.86:0', token: " OPERATOR_TOKEN "}\n"
    "queue: {plugin: memory}\n"
    "default_profile: p\n"
    "profiles:\n"
    "  p: {signer: {plugin: standard-webhooks}, retry: {plugin: exponential}}\n"
    "  q: {signer: {plugin: hmac, sign: '{body}', headers: {X-S: '{signature}'}},\n"
    "      retry: {plugin: exponential}, envelope: [id, data]}\n";

#define MESSAGE(more) "{\"app\":\"a\",\"eventType\":\"t\",\"payload\":{}" more "}"

static const char *const furniture[][2] = {
    {"POST /app", "{\"name\":\"a\",\"uid\":\"a\"}"},
    {"POST /app", "{\"name\":\"b\",\"uid\":\"b\"}"},
    {"POST /app", "{\"name\":\"c\",\"uid\":\"c\",\"profile\":\"q\"}"},
    {"POST /app/a/endpoint", "{\"url\":\"https://e.test/\",\"uid\":\"e\"}"},
    {"POST /app/a/endpoint", "{\"url\":\"https://f.test/\",\"uid\":\"f\"}"},
    {"POST /app/a/endpoint", "{\"url\":\"https://g.test/\",\"uid\":\"g\"}"},
    {"POST /event-type", "{\"name\":\"t\",\"description\":\"\"}"},
    {"POST /event-type", "{\"name\":\"t.u\",\"description\":\"\"}"},
    {"POST /event-type", "{\"name\":\"-v\",\"description\":\"\"}"},
    {"POST /batch", "{\"messages\":[" MESSAGE("") "," MESSAGE("") "," MESSAGE(
                        ",\"eventId\":\"m\"") "," MESSAGE("") "," MESSAGE("") "]}"},
};

static struct setup setup;

static struct {
    struct hg_store *store;
    struct hg_view view;
    struct hg_mirrors mirrors;
    struct hg_api *api;
    char *application_token;
} rig;

static void on_stored(void *context, const struct hg_write *write)
{
    (void)context;
    (void)write;
}

static void on_uncertain(void *context)
{
    (void)context;
    fail_property(__FILE__, __LINE__, "the memory queue takes every commit");
}

static void furnish(void)
{
    struct hg_arena arena = {0};

    for (size_t i = 0; i < HG_COUNT(furniture); i++) {
        struct answer answer =
            rig_request(&arena, OPERATOR_TOKEN, furniture[i][0], bytes_of(furniture[i][1]));

        CHECK(answer.status / 100 == 2);
    }

    cJSON *access = cJSON_Parse(
        rig_request(&arena, OPERATOR_TOKEN, "POST /auth/app-portal-access/a", bytes_of("{}")).body);
    CHECK(hg_json_text(access, "token"));
    rig.application_token = hg_copy_text(hg_json_text(access, "token"));
    cJSON_Delete(access);
    hg_arena_clear(&arena);
}

void rig_start(void)
{
    struct hg_error error = {0};

    if (rig.api)
        return;
    if (!setup.plugins) {
        setup = setup_read(&(struct hg_bytes){configuration, strlen(configuration)}, 1);
        CHECK(setup_open(&setup));
    }
    rig.store = hg_store_open(setup.plugins, &error);
    CHECK(rig.store && hg_view_open(&rig.view, setup.settings, setup.plugins, rig.store, &error));
    hg_mirrors_add(&rig.mirrors, rig.view.catalog, rig.view.link);
    CHECK(hg_mirrors_fill(&rig.mirrors, rig.store, &error));

    struct hg_observer observer = {hg_link_mailbox(rig.view.link), on_stored, on_uncertain, NULL};
    rig.api = hg_api_open(&rig.view, 0, &error);
    CHECK(rig.api && hg_store_start(rig.store, &observer, &error));
    furnish();
}

void rig_stop(void)
{
    hg_store_stop(rig.store);
    hg_api_close(rig.api);
    hg_view_close(&rig.view);
    hg_store_close(rig.store);
    free(rig.application_token);
    memset(&rig, 0, sizeof rig);
}

const char *rig_application_token(void)
{
    return rig.application_token;
}

static void on_readable(evutil_socket_t socket, short what, void *context)
{
    char piece[8192];
    ssize_t got = read(socket, piece, sizeof piece);

    (void)what;
    if (got > 0)
        hg_buffer_add(context, piece, (size_t)got);
    else
        event_base_loopbreak(rig.view.loop);
}

/* All that the server says before it hangs up. */
static struct hg_bytes converse(struct hg_arena *arena, struct hg_bytes wire)
{
    struct hg_buffer said = {0};
    int pair[2];

    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) == 0);
    CHECK(write(pair[0], wire.data, wire.size) == (ssize_t)wire.size);
    shutdown(pair[0], SHUT_WR);

    struct event *reader =
        hg_must(event_new(rig.view.loop, pair[0], EV_READ | EV_PERSIST, on_readable, &said));
    event_add(reader, NULL);
    hg_server_adopt(rig.api->server, pair[1]);
    event_base_dispatch(rig.view.loop);
    event_free(reader);
    close(pair[0]);

    struct hg_bytes kept = {hg_arena_copy(arena, said.data ? said.data : "", said.size), said.size};
    hg_buffer_clear(&said);
    return kept;
}

static void check_body(struct answer answer, const char *head)
{
    bool is_json = strstr(head, "\r\nContent-Type: application/json\r\n");

    if (is_json)
        CHECK(judge_json(bytes_of(answer.body), INPUT_LIMIT));
    if (answer.status >= 400)
        CHECK(is_json && strstr(answer.body, "\"detail\":"));
}

/* Takes one reply from the front of what was said. */
static struct answer take_reply(struct hg_arena *arena, const char **at, const char *end,
                                bool may_lack_body)
{
    const char *blank = strstr(*at, "\r\n\r\n");

    CHECK(blank && hg_text_after(*at, "HTTP/1.1 "));

    const char *head = hg_arena_copy(arena, *at, (size_t)(blank + 2 - *at));
    const char *length = strstr(head, "\r\nContent-Length: ");
    size_t size = length ? strtoul(strchr(length, ' '), NULL, 10) : 0;
    struct answer answer = {(int)strtol(strchr(head, ' '), NULL, 10), ""};

    /* 501 is for the routes of Svix's that have no counterpart. */
    CHECK(answer.status >= 100 && (answer.status < 500 || answer.status == 501));
    *at = blank + 4;
    if (may_lack_body && (*at == end || hg_text_after(*at, "HTTP/1.1 ")))
        return answer;
    CHECK(size <= (size_t)(end - *at));
    answer.body = hg_arena_copy(arena, *at, size);
    *at += size;
    check_body(answer, head);
    return answer;
}

struct answer rig_send(struct hg_arena *arena, struct hg_bytes wire)
{
    struct hg_bytes said = converse(arena, wire);
    const char *at = said.data, *end = at + said.size;
    struct answer first = {0, ""};

    while (at < end) {
        struct answer answer = take_reply(arena, &at, end, memmem(wire.data, wire.size, "HEAD", 4));

        if (first.status < 200)
            first = answer;
    }
    return first;
}

struct answer rig_request(struct hg_arena *arena, const char *token, const char *head,
                          struct hg_bytes body)
{
    int method = (int)strcspn(head, " \n");
    const char *path = head + method + (head[method] == ' ');
    int length = (int)strcspn(path, "\n");
    struct hg_buffer wire = {0};

    hg_buffer_format(&wire,
                     "%.*s " HG_API_PREFIX "%.*s HTTP/1.1\r\nHost: rig\r\n"
                     "Authorization: Bearer %s\r\nContent-Length: %zu\r%s\n\r\n",
                     method, head, length, path, token, body.size, path + length);
    hg_buffer_add(&wire, body.data, body.size);

    struct answer answer = rig_send(arena, (struct hg_bytes){wire.data, wire.size});
    hg_buffer_clear(&wire);
    return answer;
}
