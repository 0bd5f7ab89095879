/*
 * The client against the project's own server, on one loop, with names from a hosts file. The
 * scenarios cover replies, DNS and TLS; here is what they cannot arrange or see.
 */
#include "base/memory.h"
#include "base/text.h"
#include "net/client.h"
#include "net/server.h"
#include "net/stream.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { SOCKET_BUDGET = 4, NAME_COUNT = 20, PATIENCE_MS = 20000 };

static struct world {
    struct event_base *loop;
    struct hg_server *server;
    struct hg_guard *guard;
    struct hg_client *client;
    struct hg_egress_settings egress;
    char hosts[sizeof "/tmp/hookgate-hosts-XXXXXX"];
    int outcome; /* or -1 */
    char *note;
    bool saw_empty_header;
} world;

static bool admit(void *context, struct hg_exchange *exchange, size_t *max_body)
{
    (void)context;
    *max_body = 0;
    world.saw_empty_header = hg_text_equal(hg_exchange_header(exchange, "x-empty"), "");
    return true;
}

static void handle(void *context, struct hg_exchange *exchange)
{
    (void)context;
    hg_exchange_reply(exchange, &(struct hg_reply){.status = 204});
}

/* As an editor on another system might save it. The server listens on 127.0.0.1 alone. */
static void write_hosts(void)
{
    FILE *file = fdopen(mkstemp(world.hosts), "w");

    assert_non_null(file);
    fputs("\xef\xbb\xbf"
          "127.0.0.1\tother First.Test. # last.test\r\n",
          file);
    for (int i = 4; i >= 1; i--)
        fprintf(file, "127.0.0.%d last.test\r\n", i);
    for (int i = 0; i < NAME_COUNT; i++)
        fprintf(file, "127.0.0.1 name%d.test\n", i);
    fclose(file);
}

static int start(void **state)
{
    static const char *const network = "127.0.0.0/8";
    static const char *const resolver = "127.0.0.1:1"; /* never asked */
    static const struct hg_server_options options = {
        .listen = "127.0.0.1:0", .admit = admit, .handle = handle};
    struct hg_error error = {0};

    (void)state;
    signal(SIGPIPE, SIG_IGN);
    world = (struct world){
        .loop = hg_loop_new(),
        .hosts = "/tmp/hookgate-hosts-XXXXXX",
        .egress = {.allow_networks = {&network, 1},
                   .allow_http = true,
                   .hosts_file = world.hosts,
                   .resolvers = {&resolver, 1},
                   .connection_age_ms = PATIENCE_MS},
    };
    write_hosts();
    world.server = hg_server_open(world.loop, &options, &error);
    world.guard = hg_guard_new(&world.egress);
    world.client = hg_client_open(world.loop, &world.egress, world.guard, SOCKET_BUDGET, &error);
    return world.server && world.client ? 0 : -1;
}

static int stop(void **state)
{
    (void)state;
    hg_client_close(world.client);
    hg_guard_free(world.guard);
    hg_server_close(world.server);
    event_base_free(world.loop);
    free(world.note);
    return unlink(world.hosts);
}

static void done(void *context, const struct hg_post_result *result)
{
    (void)context;
    world.outcome = (int)result->outcome;
    free(world.note);
    world.note = hg_copy_text(result->note);
}

static int post_to(const char *host)
{
    static const char headers[] = "X-Empty: ";
    char *text = hg_format("http://%s%s", host, strrchr(hg_server_url(world.server), ':'));
    struct hg_url *url = hg_url_parse(text, &(struct hg_error){0});

    world.outcome = -1;
    hg_client_post(world.client, &(struct hg_post){.url = url,
                                                   .headers = {headers, sizeof headers},
                                                   .timeout_ms = PATIENCE_MS,
                                                   .done = done});
    assert_int_equal(world.outcome, -1);
    while (world.outcome < 0)
        event_base_loop(world.loop, EVLOOP_ONCE);
    hg_url_free(url);
    free(text);
    return world.outcome;
}

/* Both ends of each connection are in this process. */
static int count_descriptors(void)
{
    DIR *folder = hg_must(opendir("/proc/self/fd"));
    int count = 0;

    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void a_hosts_file_is_read_as_people_save_it(void **state)
{
    (void)state;
    assert_int_equal(post_to("first.test"), HG_OUTCOME_SUCCESS);
}

static void a_header_with_no_value_is_sent(void **state)
{
    (void)state;
    assert_int_equal(post_to("127.0.0.1"), HG_OUTCOME_SUCCESS);
    assert_true(world.saw_empty_header);
}

static void any_number_of_dead_addresses_is_passed_over(void **state)
{
    (void)state;
    assert_int_equal(post_to("last.test"), HG_OUTCOME_SUCCESS);
    assert_string_equal(world.note, "");
}

static void idle_connections_give_way_to_the_socket_budget(void **state)
{
    int before = count_descriptors();

    (void)state;
    for (int i = 0; i < NAME_COUNT; i++) {
        char *host = hg_format("name%d.test", i);

        assert_int_equal(post_to(host), HG_OUTCOME_SUCCESS);
        free(host);
    }
    assert_int_equal(count_descriptors() - before, 2 * SOCKET_BUDGET);
}

static void an_idle_connection_is_closed_by_age_with_no_further_traffic(void **state)
{
    (void)state;
    hg_client_close(world.client);
    world.egress.connection_age_ms = 500;
    world.client = hg_client_open(world.loop, &world.egress, world.guard, SOCKET_BUDGET,
                                  &(struct hg_error){0});

    int before = count_descriptors();
    assert_int_equal(post_to("first.test"), HG_OUTCOME_SUCCESS);
    event_base_loopexit(world.loop, &(struct timeval){PATIENCE_MS / 1000, 0});
    while (count_descriptors() > before && !event_base_got_exit(world.loop))
        event_base_loop(world.loop, EVLOOP_ONCE);
    assert_int_equal(count_descriptors(), before);
}

static void running_out_of_descriptors_is_the_gateways_own_fault(void **state)
{
    struct rlimit before;
    int lowest_free = dup(STDERR_FILENO);

    (void)state;
    close(lowest_free);
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, before.rlim_max});

    int by_address = post_to("127.0.0.1");
    int by_name = post_to("first.test");
    setrlimit(RLIMIT_NOFILE, &before);
    assert_int_equal(by_address, HG_OUTCOME_INTERNAL);
    assert_int_equal(by_name, HG_OUTCOME_INTERNAL);
}

HG_LOOP_CALLBACK(count_call)
{
    ++*(int *)context;
}

/* A first handshake stands in for one that a receiver asks for later, and then stalls. */
static void a_write_that_waits_for_the_peers_handshake_does_not_spin(void **state)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *tls = SSL_new(context);
    struct hg_stream stream;
    int ends[2], calls = 0;

    (void)state;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    SSL_set_connect_state(tls);
    hg_stream_open(&stream, world.loop, ends[0], tls, count_call, &calls);
    assert_int_equal(hg_stream_write(&stream, "x", 1), 0);
    hg_stream_await_both(&stream, true);
    event_base_loop(world.loop, EVLOOP_ONCE | EVLOOP_NONBLOCK);

    hg_stream_close(&stream);
    close(ends[1]);
    SSL_CTX_free(context);
    assert_int_equal(calls, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_hosts_file_is_read_as_people_save_it, start, stop),
        cmocka_unit_test_setup_teardown(a_header_with_no_value_is_sent, start, stop),
        cmocka_unit_test_setup_teardown(any_number_of_dead_addresses_is_passed_over, start, stop),
        cmocka_unit_test_setup_teardown(idle_connections_give_way_to_the_socket_budget, start,
                                        stop),
        cmocka_unit_test_setup_teardown(an_idle_connection_is_closed_by_age_with_no_further_traffic,
                                        start, stop),
        cmocka_unit_test_setup_teardown(running_out_of_descriptors_is_the_gateways_own_fault, start,
                                        stop),
        cmocka_unit_test_setup_teardown(a_write_that_waits_for_the_peers_handshake_does_not_spin,
                                        start, stop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
