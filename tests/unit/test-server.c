/*
 * The server and its clients share one thread: a client that would block turns the loop instead.
 * The handler echoes each request, refuses /refuse at its headers, and holds /hold for the test.
 */
#include "base/address.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "net/server.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { MAX_BODY = 1000, BIG = 16 * 1024 * 1024, PATIENCE_MS = 20000 };

#define GET(path) "GET " path " HTTP/1.1\r\n\r\n"
#define POST(path, length) "POST " path " HTTP/1.1\r\nContent-Length: " #length "\r\n\r\n"
#define CHUNKED "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"

struct client {
    int socket;
    struct hg_buffer input;
    size_t seen;
    bool ended;
};

static struct world {
    struct event_base *loop;
    struct hg_server *server;
    struct hg_exchange *held;
    int admitted, handled, drained;
    int64_t deadline;
    struct client clients[8];
    size_t client_count;
} world;

static bool admit(void *context, struct hg_exchange *exchange, size_t *max_body)
{
    (void)context;
    world.admitted++;
    *max_body = MAX_BODY;
    if (strcmp(exchange->path, "/refuse") != 0)
        return true;
    hg_exchange_reply(exchange, &(struct hg_reply){.status = 401});
    return false;
}

static void echo(struct hg_exchange *exchange)
{
    const char *name = hg_exchange_header(exchange, "x-name");
    struct hg_buffer text = {0};

    hg_buffer_format(&text, "<%s|%s|%s|%s|%.*s>", exchange->method, exchange->path, exchange->query,
                     name ? name : "none", (int)exchange->body.size,
                     (const char *)exchange->body.data);
    if (strcmp(exchange->path, "/big") == 0)
        hg_buffer_format(&text, "%*s", BIG, "<end>");
    hg_exchange_reply(exchange, &(struct hg_reply){
                                    .status = strcmp(exchange->path, "/empty") == 0 ? 204 : 200,
                                    .body = {text.data, text.size},
                                });
    hg_buffer_clear(&text);
}

static void handle(void *context, struct hg_exchange *exchange)
{
    (void)context;
    world.handled++;
    if (strcmp(exchange->path, "/hold") == 0)
        world.held = exchange;
    else
        echo(exchange);
}

static void start(struct hg_server_options options)
{
    struct hg_error error = {0};

    options.listen = "127.0.0.1:0";
    options.admit = admit;
    options.handle = handle;
    world = (struct world){.loop = hg_loop_new(), .deadline = hg_clock_monotonic() + PATIENCE_MS};
    world.server = hg_server_open(world.loop, &options, &error);
    assert_non_null(world.server);
}

static int stop(void **state)
{
    (void)state;
    for (size_t i = 0; i < world.client_count; i++) {
        close(world.clients[i].socket);
        hg_buffer_clear(&world.clients[i].input);
    }
    hg_server_close(world.server);
    event_base_free(world.loop);
    return 0;
}

static void turn(void)
{
    assert_true(hg_clock_monotonic() < world.deadline);
    event_base_loop(world.loop, EVLOOP_NONBLOCK);
}

static void await_count(const int *count, int wanted)
{
    while (*count < wanted)
        turn();
}

/* The server sees nothing of it until the next turn. */
static struct client *dial(void)
{
    struct client *client = &world.clients[world.client_count++];
    struct hg_socket_address address;

    assert_true(
        hg_socket_address_parse(hg_text_after(hg_server_url(world.server), "http://"), &address));
    client->socket = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(client->socket, (struct sockaddr *)&address.storage, address.size), 0);
    hg_buffer_reserve(&client->input, 0);
    return client;
}

static void send_bytes(struct client *client, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(client->socket, data, size, MSG_DONTWAIT | MSG_NOSIGNAL);

        assert_true(sent > 0 || errno == EAGAIN);
        data += HG_MAX(sent, 0);
        size -= (size_t)HG_MAX(sent, 0);
        turn();
    }
}

static struct client *say(struct client *client, const char *text)
{
    send_bytes(client, text, strlen(text));
    return client;
}

static void hear(struct client *client)
{
    static char piece[1 << 20];

    turn();

    ssize_t got = recv(client->socket, piece, sizeof piece, MSG_DONTWAIT);
    if (got > 0)
        hg_buffer_add(&client->input, piece, (size_t)got);
    else if (got == 0 || errno != EAGAIN)
        client->ended = true;
}

/* Waits for the text, somewhere after what was last expected. */
static void expect(struct client *client, const char *text)
{
    const char *found;

    while (!(found = strstr(client->input.data + client->seen, text))) {
        if (client->ended)
            fail_msg("no \"%s\" in: %.500s", text, client->input.data + client->seen);
        hear(client);
    }
    client->seen = (size_t)(found - client->input.data) + strlen(text);
}

static void expect_end(struct client *client)
{
    while (!client->ended)
        hear(client);
}

static void requests_are_read_alike_whole_or_a_byte_at_a_time(void **state)
{
    static const char *const cases[][2] = {
        {GET("/a%20b?c=d?e"), "<GET|/a%20b|c=d?e|none|>"},
        {GET("http://host.test/a?b"), "<GET|/a|b|none|>"},
        {"GET / HTTP/1.1\r\nEmpty:\r\nX-NAME: \t a b \r\nx-name: second\r\n\r\n", "||a b|>"},
        {"GET / HTTP/1.1\r\nX-Name:\r\n\r\n", "<GET|/|||>"},
        {POST("/", 5) "hello", "<POST|/||none|hello>"},
        {CHUNKED "2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\nX-Name: trailer\r\n\r\n", "|none|hello>"},
        {"PUT / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 1\r\n\r\nx",
         "<PUT|/||none|x>"},
    };

    (void)state;
    start((struct hg_server_options){0});

    struct client *client = dial();
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        expect(say(client, cases[i][0]), cases[i][1]);
        for (const char *at = cases[i][0]; *at; at++)
            send_bytes(client, at, 1);
        expect(client, cases[i][1]);
    }
}

static void pipelined_requests_wait_their_turn_and_survive_a_half_close(void **state)
{
    (void)state;
    start((struct hg_server_options){0});

    struct client *client = say(dial(), GET("/hold") POST("/second", 1) "x" GET("/third"));
    shutdown(client->socket, SHUT_WR);
    await_count(&world.handled, 1);

    /* Another connection's input passes through the buffer that they were read into. */
    expect(say(dial(),
               POST("/other", 60) "012345678901234567890123456789012345678901234567890123456789"),
           "9>");
    assert_int_equal(world.handled, 2);
    echo(world.held);
    expect(client, "|/hold|");
    expect(client, "|/second||none|x>");
    expect(client, "|/third|");
    expect_end(client);
}

static void head_and_204_carry_no_body(void **state)
{
    (void)state;
    start((struct hg_server_options){0});

    struct client *client =
        say(dial(), "HEAD / HTTP/1.1\r\n\r\n" GET("/empty") "GET / HTTP/1.0\r\n\r\n");
    expect(client, "Content-Length: 15\r\n\r\nHTTP/1.1 204 No Content\r\n");
    expect(client, " GMT\r\n\r\nHTTP/1.1 200 OK\r\n");
    expect(client, "Connection: close\r\n");
    expect_end(client);
}

static void only_an_admitted_request_is_told_to_continue(void **state)
{
    (void)state;
    start((struct hg_server_options){0});

    struct client *client = dial();
    say(client, "POST / HTTP/1.1\r\nExpect: 100-Continue\r\nContent-Length: 1\r\n\r\n");
    expect(client, "HTTP/1.1 100 Continue\r\n\r\n");
    expect(say(client, "x"), "|x>");
    say(client, "POST /refuse HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n");
    expect_end(client);
    assert_non_null(hg_text_after(client->input.data + client->seen, "HTTP/1.1 401"));
}

static void the_small_body_of_a_refused_request_is_skipped_and_never_run(void **state)
{
    (void)state;
    start((struct hg_server_options){0});

    struct client *client = say(dial(), POST("/refuse", 18));
    expect(client, "401");
    expect(say(client, GET("/") GET("/refuse") GET("/next")), "|/next|");
    assert_int_equal(world.handled, 1);
}

static void a_refusal_reaches_a_client_that_is_busy_sending(void **state)
{
    char *body = hg_allocate(BIG);

    (void)state;
    start((struct hg_server_options){.linger_ms = PATIENCE_MS});

    struct client *refused = say(dial(), POST("/refuse", 16777216));
    send_bytes(refused, body, BIG);
    expect(refused, "HTTP/1.1 401");

    struct client *oversized = say(dial(), POST("/", 16777216));
    send_bytes(oversized, body, BIG);
    expect(oversized, "{\"code\":\"payload_too_large\",\"detail\":\"the request body is larger "
                      "than 1000 bytes\"}");
    free(body);
}

static void lingering_ends_although_the_client_sends_on(void **state)
{
    (void)state;
    start((struct hg_server_options){.linger_ms = 20});

    struct client *client = say(dial(), POST("/", 999999999999));
    while (send(client->socket, "x", 1, MSG_DONTWAIT | MSG_NOSIGNAL) > 0 || errno == EAGAIN)
        turn();
    assert_true(errno == EPIPE || errno == ECONNRESET);
}

static void chunks_count_toward_the_same_limit(void **state)
{
    char *full = hg_format(CHUNKED "%x\r\n%*s\r\n", MAX_BODY, MAX_BODY, "last");

    (void)state;
    start((struct hg_server_options){0});
    expect(say(say(dial(), full), "0\r\n\r\n"), "last>");
    expect(say(say(dial(), full), "1\r\nx"), "HTTP/1.1 413");
    free(full);
}

static void a_malformed_or_ambiguous_request_is_refused_in_json(void **state)
{
    static const char *const cases[] = {
        "\x16\x03\x01",
        "GET /\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
        "POST / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length : 1\r\n\r\n",
        (CHUNKED "zz\r\n"),
    };
    static const char with_nul[] = "GET / HTTP/1.1\r\nA: \0X-Name\r\n\r\n";

    (void)state;
    start((struct hg_server_options){0});
    for (size_t i = 0; i <= HG_COUNT(cases); i++) {
        struct client *client = dial();

        if (i < HG_COUNT(cases))
            say(client, cases[i]);
        else
            send_bytes(client, with_nul, sizeof with_nul - 1);
        expect(client, "HTTP/1.1 400");
        expect(client, "{\"code\":\"generic_error\"");
        expect_end(client);
    }
    assert_int_equal(world.handled, 0);
}

static void headers_are_taken_up_to_their_limit(void **state)
{
    int room = HG_REQUEST_HEAD_LIMIT - (int)strlen("GET / HTTP/1.1\r\nA: \r\n\r\n");

    (void)state;
    start((struct hg_server_options){0});
    for (int excess = 0; excess <= 1; excess++) {
        char *request = hg_format("GET / HTTP/1.1\r\nA: %0*d\r\n\r\n", room + excess, 0);

        expect(say(dial(), request), excess ? "HTTP/1.1 431" : "HTTP/1.1 200");
        free(request);
    }
}

static void bodies_past_the_shared_budget_are_refused_until_there_is_room(void **state)
{
    (void)state;
    start((struct hg_server_options){.max_buffered = 5});
    say(dial(), POST("/hold", 4) "1234");
    await_count(&world.handled, 1);

    struct client *client = say(dial(), POST("/", 2));
    expect(client, "HTTP/1.1 503");
    expect(client, "Retry-After: 1\r\n");
    echo(world.held);
    expect(say(dial(), POST("/", 6) "123456"), "|123456>");
}

static void a_dripping_request_meets_one_deadline(void **state)
{
    (void)state;
    start((struct hg_server_options){.request_timeout_ms = 30});

    struct client *in_body = say(dial(), POST("/", 2) "x");
    struct client *in_head = say(dial(), "GET / HTTP/1.1\r\nA: ");
    while (poll(&(struct pollfd){.fd = in_head->socket, .events = POLLIN}, 1, 1) == 0)
        say(in_head, "x");
    expect(in_head, "HTTP/1.1 408");
    expect(in_body, "HTTP/1.1 408");
}

static void an_idle_connection_is_closed_but_not_one_being_handled(void **state)
{
    (void)state;
    start((struct hg_server_options){.idle_timeout_ms = 30});

    struct client *waiting = say(dial(), GET("/hold"));
    await_count(&world.handled, 1);
    expect_end(dial());
    echo(world.held);
    expect(waiting, "|/hold|");
    expect_end(waiting);
}

static void count_drained(void *context)
{
    (void)context;
    world.drained++;
}

static void a_client_that_does_not_read_is_not_read_from_and_is_dropped(void **state)
{
    (void)state;
    start((struct hg_server_options){.write_timeout_ms = 30});

    struct client *client = say(dial(), GET("/big") GET("/"));
    await_count(&world.handled, 1);
    hg_server_drain(world.server, count_drained, NULL);
    await_count(&world.drained, 1);
    expect_end(client);
    assert_true(client->input.size < BIG);
    assert_int_equal(world.handled, 1);
}

static void a_long_reply_arrives_whole_before_the_next(void **state)
{
    (void)state;
    start((struct hg_server_options){0});

    struct client *client = say(dial(), GET("/big") GET("/next"));
    expect(client, "<end>HTTP/1.1 200");
    assert_true(client->seen > BIG);
    expect(client, "|/next|");
}

static void at_the_cap_the_longest_unadmitted_connection_makes_room(void **state)
{
    (void)state;
    start((struct hg_server_options){.max_connections = 3});

    struct client *sending = say(dial(), POST("/", 1));
    await_count(&world.admitted, 1);
    struct client *older = say(dial(), "GET /older");
    struct client *newer = say(dial(), "GET /newer");

    expect(say(dial(), GET("/")), "HTTP/1.1 200");
    expect_end(older);
    expect(say(newer, " HTTP/1.1\r\n\r\n"), "|/newer|");
    expect(say(sending, "x"), "|x>");
}

static void with_every_connection_busy_another_is_refused_at_once(void **state)
{
    (void)state;
    start((struct hg_server_options){.max_connections = 1});

    struct client *busy = say(dial(), POST("/", 1));
    await_count(&world.admitted, 1);
    expect(say(dial(), GET("/")), "HTTP/1.1 503");
    expect(say(dial(), GET("/")), "HTTP/1.1 503");
    expect(say(busy, "x"), "|x>");
}

static void with_no_descriptor_left_an_idle_connection_makes_room(void **state)
{
    struct rlimit before;

    (void)state;
    start((struct hg_server_options){0});

    struct client *idle = say(dial(), GET("/"));
    expect(idle, "HTTP/1.1 200");

    struct client *late = dial();
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)late->socket + 1, before.rlim_max});
    expect(say(late, GET("/")), "HTTP/1.1 200");
    setrlimit(RLIMIT_NOFILE, &before);
    expect_end(idle);
}

static void draining_waits_for_the_replies_that_are_owed(void **state)
{
    (void)state;
    start((struct hg_server_options){0});

    struct client *idle = dial();
    struct client *waiting = say(dial(), GET("/hold") GET("/"));
    await_count(&world.handled, 1);
    hg_server_drain(world.server, count_drained, NULL);
    expect_end(idle);
    assert_int_equal(world.drained, 0);

    echo(world.held);
    expect(waiting, "Connection: close\r\n\r\n<GET|/hold|");
    expect_end(waiting);
    assert_int_equal(world.drained, 1);
    assert_int_equal(world.handled, 1);
}

static void an_exchange_outlives_a_client_that_resets(void **state)
{
    (void)state;
    start((struct hg_server_options){0});

    struct client *client = say(dial(), POST("/hold", 4) "kept");
    await_count(&world.handled, 1);
    setsockopt(client->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
               sizeof(struct linger));
    close(client->socket);
    client->socket = -1;
    expect(say(dial(), GET("/")), "HTTP/1.1 200");

    assert_memory_equal(world.held->body.data, "kept", 4);
    echo(world.held);
    hg_server_drain(world.server, count_drained, NULL);
    await_count(&world.drained, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(requests_are_read_alike_whole_or_a_byte_at_a_time, stop),
        cmocka_unit_test_teardown(pipelined_requests_wait_their_turn_and_survive_a_half_close,
                                  stop),
        cmocka_unit_test_teardown(head_and_204_carry_no_body, stop),
        cmocka_unit_test_teardown(only_an_admitted_request_is_told_to_continue, stop),
        cmocka_unit_test_teardown(the_small_body_of_a_refused_request_is_skipped_and_never_run,
                                  stop),
        cmocka_unit_test_teardown(a_refusal_reaches_a_client_that_is_busy_sending, stop),
        cmocka_unit_test_teardown(lingering_ends_although_the_client_sends_on, stop),
        cmocka_unit_test_teardown(chunks_count_toward_the_same_limit, stop),
        cmocka_unit_test_teardown(a_malformed_or_ambiguous_request_is_refused_in_json, stop),
        cmocka_unit_test_teardown(headers_are_taken_up_to_their_limit, stop),
        cmocka_unit_test_teardown(bodies_past_the_shared_budget_are_refused_until_there_is_room,
                                  stop),
        cmocka_unit_test_teardown(a_dripping_request_meets_one_deadline, stop),
        cmocka_unit_test_teardown(an_idle_connection_is_closed_but_not_one_being_handled, stop),
        cmocka_unit_test_teardown(a_client_that_does_not_read_is_not_read_from_and_is_dropped,
                                  stop),
        cmocka_unit_test_teardown(a_long_reply_arrives_whole_before_the_next, stop),
        cmocka_unit_test_teardown(at_the_cap_the_longest_unadmitted_connection_makes_room, stop),
        cmocka_unit_test_teardown(with_every_connection_busy_another_is_refused_at_once, stop),
        cmocka_unit_test_teardown(with_no_descriptor_left_an_idle_connection_makes_room, stop),
        cmocka_unit_test_teardown(draining_waits_for_the_replies_that_are_owed, stop),
        cmocka_unit_test_teardown(an_exchange_outlives_a_client_that_resets, stop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
