/*
 * The benchmark's producer. It POSTs one body to each of several paths in turn, on connections
 * that each have one request under way, with a random idempotency key as the SDKs send. It prints
 * each id that is acknowledged, and when its request was sent; at a set rate, when that was due, so
 * that a stall cannot hide the requests that it delays. Any refusal, or half a minute of silence,
 * ends it with an error.
 */
#include "base/address.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/id.h"
#include "base/memory.h"
#include "base/random.h"

#include <err.h>
#include <http_parser.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000, READ_SIZE = 65536 };

struct load {
    const char *address, *token;
    char **paths;
    size_t path_count;
    struct hg_buffer body, request;
    size_t total, sent, acknowledged;
    size_t rate; /* requests a second, or 0 for as fast as they are answered */
    int64_t started_at;
    struct connection **idle;
    size_t idle_count;
};

struct connection {
    struct load *load;
    int socket;
    http_parser parser;
    struct hg_buffer reply;
    int64_t sent_at;
};

static void send_next(struct load *load, int64_t sent_at)
{
    struct connection *connection = load->idle[--load->idle_count];
    struct hg_buffer *request = &load->request;
    uint64_t bits[] = {hg_random_bits(), hg_random_bits()};
    struct hg_id key;

    memcpy(&key, bits, sizeof key);
    hg_buffer_rewind(request);
    hg_buffer_format(request,
                     "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"
                     "Idempotency-Key: auto_%s\r\nContent-Type: application/json\r\n"
                     "Content-Length: %zu\r\n\r\n",
                     load->paths[load->sent++ % load->path_count], load->address, load->token,
                     hg_id_format(NULL, key).text, load->body.size);
    hg_buffer_add(request, load->body.data, load->body.size);
    connection->sent_at = sent_at;
    if (write(connection->socket, request->data, request->size) != (ssize_t)request->size)
        err(EXIT_FAILURE, "sending a request");
}

/* Returns how long it may now wait. */
static int send_what_is_due(struct load *load)
{
    while (load->idle_count > 0 && load->sent < load->total) {
        int64_t now = hg_clock_now();
        int64_t due =
            load->rate ? load->started_at + (int64_t)(load->sent * HG_SECOND / load->rate) : now;

        if (due > now)
            return (int)(due - now);
        send_next(load, due);
    }
    return PATIENCE_MS;
}

static int on_body(http_parser *parser, const char *data, size_t size)
{
    struct connection *connection = parser->data;

    hg_buffer_add(&connection->reply, data, size);
    return 0;
}

static int on_reply(http_parser *parser)
{
    static const char field[] = "\"id\":\"";
    struct connection *connection = parser->data;
    struct load *load = connection->load;
    const char *reply = connection->reply.size > 0 ? connection->reply.data : "";
    const char *id = strstr(reply, field);

    if (parser->status_code / 100 != 2 || !id)
        errx(EXIT_FAILURE, "a request was not acknowledged: %u %s", parser->status_code, reply);
    for (; id; id = strstr(id, field)) {
        id += strlen(field);
        printf("%.*s %" PRId64 "\n", (int)strcspn(id, "\""), id, connection->sent_at);
    }
    hg_buffer_rewind(&connection->reply);
    load->acknowledged++;
    load->idle[load->idle_count++] = connection;
    return 0;
}

static void receive(struct connection *connection)
{
    static const http_parser_settings hooks = {.on_body = on_body, .on_message_complete = on_reply};
    char data[READ_SIZE];
    ssize_t size = read(connection->socket, data, sizeof data);

    if (size <= 0)
        errx(EXIT_FAILURE, "the server hung up");
    if (http_parser_execute(&connection->parser, &hooks, data, (size_t)size) != (size_t)size)
        errx(EXIT_FAILURE, "a reply is not HTTP");
}

static void open_connection(struct connection *connection, struct load *load)
{
    struct hg_socket_address to;

    if (!hg_socket_address_parse(load->address, &to))
        errx(EXIT_FAILURE, "%s is not ADDRESS:PORT", load->address);
    connection->load = load;
    connection->socket = socket(to.storage.ss_family, SOCK_STREAM, 0);
    if (connect(connection->socket, (struct sockaddr *)&to.storage, to.size) != 0)
        err(EXIT_FAILURE, "connecting to %s", load->address);
    http_parser_init(&connection->parser, HTTP_RESPONSE);
    connection->parser.data = connection;
}

static void run(struct load *load, size_t count)
{
    struct connection *connections = hg_allocate(count * sizeof *connections);
    struct pollfd *watched = hg_allocate(count * sizeof *watched);

    load->idle = hg_resize(NULL, count, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        open_connection(&connections[i], load);
        watched[i] = (struct pollfd){.fd = connections[i].socket, .events = POLLIN};
        load->idle[load->idle_count++] = &connections[i];
    }
    load->started_at = hg_clock_now();
    while (load->acknowledged < load->total) {
        int wait_ms = send_what_is_due(load);

        if (poll(watched, count, wait_ms) <= 0 && wait_ms == PATIENCE_MS)
            errx(EXIT_FAILURE, "the server has stopped answering");
        for (size_t i = 0; i < count; i++) {
            if (watched[i].revents)
                receive(&connections[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        close(connections[i].socket);
        hg_buffer_clear(&connections[i].reply);
    }
    free(load->idle);
    free(watched);
    free(connections);
}

int main(int argc, char **argv)
{
    enum { ADDRESS = 1, CONNECTIONS, REQUESTS, RATE, PATHS };
    struct load load = {.token = getenv("TOKEN")};
    char data[READ_SIZE];

    if (argc <= PATHS || !load.token)
        errx(EXIT_FAILURE,
             "usage: TOKEN=... load ADDRESS:PORT CONNECTIONS REQUESTS RATE PATH... <BODY");
    load.address = argv[ADDRESS];
    load.total = strtoul(argv[REQUESTS], NULL, 10);
    load.rate = strtoul(argv[RATE], NULL, 10);
    load.paths = argv + PATHS;
    load.path_count = (size_t)(argc - PATHS);
    for (size_t size; (size = fread(data, 1, sizeof data, stdin)) > 0;)
        hg_buffer_add(&load.body, data, size);

    run(&load, strtoul(argv[CONNECTIONS], NULL, 10));
    hg_buffer_clear(&load.body);
    hg_buffer_clear(&load.request);
    return EXIT_SUCCESS;
}
