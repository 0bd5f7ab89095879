/*
 * A connection is a state machine that advance() runs until it must wait. It writes before it
 * reads and reads nothing while a request is handled, so a client that does not take its replies
 * is not read from, and one that half-closes still gets them. Input goes through the shared
 * scratch buffer; only what lies beyond the current request is kept.
 *
 * Closing a socket with unread input resets it, and the client may lose the reply. So the small
 * body of a refused request is skipped, and otherwise the connection lingers: it ends its output,
 * and discards input for a bounded time.
 */
#include "net/connection.h"

#include "base/memory.h"
#include "base/metrics.h"
#include "net/reply.h"
#include "net/request.h"
#include "net/stream.h"
#include "net/tls.h"

#include <inttypes.h>
#include <string.h>

enum { SKIP_LIMIT = 64 * 1024, KEPT_CAPACITY = 8 * 1024, STRANGERS_PART = 4 };

enum phase { IDLE, HEAD, BODY, HANDLING, REPLYING, SKIPPING, LINGERING, CLOSED };

struct hg_connection {
    struct hg_exchange exchange;
    struct hg_connections *set;
    LIST_ENTRY(hg_connection) in_all;
    TAILQ_ENTRY(hg_connection) in_spare;
    struct hg_stream stream;
    struct event *timer;
    struct hg_request *request;

    enum phase phase, after_reply;
    bool spare, advancing;
    struct hg_bytes input; /* not yet parsed: in `held`, or during advance() in the scratch */
    struct hg_buffer held, body, output;
    size_t written;  /* of `output` */
    size_t max_body; /* from admit() */
    size_t charged;  /* its part of the set's `buffered` */
    size_t unsent;   /* and of its `unsent` */
};

static void set_spare(struct hg_connection *connection, bool spare)
{
    if (spare && !connection->spare)
        TAILQ_INSERT_TAIL(&connection->set->spare, connection, in_spare);
    if (!spare && connection->spare)
        TAILQ_REMOVE(&connection->set->spare, connection, in_spare);
    connection->spare = spare;
}

static bool is_owed(enum phase phase)
{
    return phase == HANDLING || phase == REPLYING;
}

/* The one place where the phase changes, and with it the deadline and the set's accounts. */
static void enter(struct hg_connection *connection, enum phase phase)
{
    struct hg_connections *set = connection->set;
    const int64_t timeouts[CLOSED + 1] = {
        [IDLE] = set->options.idle_timeout_ms,      [HEAD] = set->options.request_timeout_ms,
        [REPLYING] = set->options.write_timeout_ms, [SKIPPING] = set->options.linger_ms,
        [LINGERING] = set->options.linger_ms,
    };

    if (timeouts[phase])
        hg_loop_after(connection->timer, timeouts[phase]);
    else if (phase != BODY)
        event_del(connection->timer);
    set_spare(connection,
              phase == IDLE || phase == HEAD || phase == SKIPPING || phase == LINGERING);

    set->unsent -= connection->unsent;
    connection->unsent = phase == REPLYING ? connection->output.size : 0;
    set->unsent += connection->unsent;
    set->owed = set->owed - is_owed(connection->phase) + is_owed(phase);
    connection->phase = phase;
    if (set->drained && set->owed == 0)
        hg_loop_soon(set->drained);
}

static void recycle(struct hg_buffer *buffer)
{
    if (buffer->capacity > KEPT_CAPACITY)
        hg_buffer_clear(buffer);
    else
        hg_buffer_rewind(buffer);
}

static void release_body(struct hg_connection *connection)
{
    connection->set->buffered -= connection->charged;
    connection->charged = 0;
    recycle(&connection->body);
}

static void destroy(struct hg_connection *connection)
{
    enter(connection, CLOSED);
    release_body(connection);
    LIST_REMOVE(connection, in_all);
    connection->set->count--;
    hg_stream_close(&connection->stream);
    event_free(connection->timer);
    hg_request_free(connection->request);
    hg_buffer_clear(&connection->held);
    hg_buffer_clear(&connection->body);
    hg_buffer_clear(&connection->output);
    free(connection);
}

/* Makes room by closing the connections whose clients have been slowest to take their replies. */
static void drop_unread_replies(struct hg_connections *set)
{
    for (struct hg_connection *at = TAILQ_FIRST(&set->spare), *next;
         at && set->unsent > set->options.max_buffered; at = next) {
        next = TAILQ_NEXT(at, in_spare);
        if (at->unsent > 0)
            destroy(at);
    }
}

static void begin_reply(struct hg_connection *connection, const struct hg_reply *reply,
                        enum phase after)
{
    const struct hg_request *request = connection->request;

    if (!request->keep_alive || connection->set->drained)
        after = LINGERING;
    hg_reply_write(&connection->output, reply,
                   request->method && strcmp(request->method, "HEAD") == 0, after == LINGERING);
    hg_metric_add(&hg_metrics.replies[reply->status / 100], 1);
    release_body(connection);
    connection->after_reply = after;
    enter(connection, REPLYING);
    drop_unread_replies(connection->set);
    if (!connection->advancing)
        hg_loop_soon(connection->stream.event);
}

/* The detail is the server's own text, and needs no escaping. */
HG_PRINTF(4, 5)
static void refuse(struct hg_connection *connection, int status, const char *code,
                   const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *detail = hg_format_list(format, arguments);
    va_end(arguments);

    char *body = hg_format("{\"code\":\"%s\",\"detail\":\"%s\"}", code, detail);
    const char *given = connection->set->options.error_headers;
    char *headers =
        hg_format("%s%s", given ? given : "", status == 503 ? "Retry-After: 1\r\n" : "");
    struct hg_reply reply = {
        .status = status,
        .content_type = "application/json",
        .headers = headers,
        .body = {body, strlen(body)},
    };
    begin_reply(connection, &reply, LINGERING);
    free(headers);
    free(body);
    free(detail);
}

/* Claims room for a body of this size, or refuses the request. One body alone always has room. */
static bool claim(struct hg_connection *connection, uint64_t size)
{
    struct hg_connections *set = connection->set;
    size_t others = set->buffered - connection->charged;
    size_t room = set->options.max_buffered / (connection->exchange.stranger ? STRANGERS_PART : 1);

    if (size <= connection->charged)
        return true;
    if (size > connection->max_body) {
        refuse(connection, 413, "payload_too_large", "the request body is larger than %zu bytes",
               connection->max_body);
        return false;
    }
    if (others > 0 && others + size > room) {
        refuse(connection, 503, "overloaded", "more than %zu bytes of requests are in progress",
               room);
        return false;
    }
    connection->charged = (size_t)size;
    set->buffered = others + connection->charged;
    hg_buffer_reserve(&connection->body, connection->charged - connection->body.size);
    return true;
}

static void admit(struct hg_connection *connection)
{
    struct hg_connections *set = connection->set;
    const struct hg_request *request = connection->request;

    enter(connection, BODY);
    if (set->count > set->options.max_connections && !hg_connections_make_room(set)) {
        refuse(connection, 503, "overloaded", "all %zu connections are busy",
               set->options.max_connections);
        return;
    }
    connection->exchange = (struct hg_exchange){
        .method = request->method, .path = request->path, .query = request->query};
    connection->max_body = 0;
    if (!set->options.admit(set->options.context, &connection->exchange, &connection->max_body) ||
        !claim(connection, request->length))
        return;
    set_spare(connection, connection->exchange.stranger);
    if (request->expects_continue)
        hg_buffer_add_text(&connection->output, "HTTP/1.1 100 Continue\r\n\r\n");
}

static void handle(struct hg_connection *connection)
{
    const struct hg_server_options *options = &connection->set->options;

    hg_buffer_reserve(&connection->body, 0);
    connection->exchange.body = (struct hg_bytes){connection->body.data, connection->body.size};
    enter(connection, HANDLING);
    options->handle(options->context, &connection->exchange);
}

static void end_exchange(struct hg_connection *connection, enum phase next)
{
    if (connection->set->drained)
        next = LINGERING;
    if (next == IDLE)
        hg_request_rewind(connection->request);
    if (next == LINGERING)
        hg_stream_end_output(&connection->stream);
    enter(connection, next);
}

static void parse(struct hg_connection *connection)
{
    struct hg_request *request = connection->request;

    if (connection->phase == IDLE)
        enter(connection, HEAD);

    enum hg_request_step step = hg_request_read(request, &connection->input);
    if (connection->phase == SKIPPING) {
        if (step != HG_REQUEST_MORE)
            end_exchange(connection, step == HG_REQUEST_END ? IDLE : LINGERING);
        return;
    }
    if (request->piece.size > 0) {
        if (!claim(connection, connection->body.size + request->piece.size))
            return;
        hg_buffer_add(&connection->body, request->piece.data, request->piece.size);
    }
    if (step == HG_REQUEST_HEAD)
        admit(connection);
    else if (step == HG_REQUEST_END)
        handle(connection);
    else if (step == HG_REQUEST_MALFORMED)
        refuse(connection, 400, "generic_error", "the request is not valid HTTP: %s",
               request->fault);
    else if (step == HG_REQUEST_OVERSIZED)
        refuse(connection, 431, "headers_too_large",
               "the request line and headers are larger than %d bytes", HG_REQUEST_HEAD_LIMIT);
}

/* Both return whether they moved anything. */

static bool send_output(struct hg_connection *connection)
{
    struct hg_buffer *output = &connection->output;
    ssize_t sent = hg_stream_write(&connection->stream, output->data + connection->written,
                                   output->size - connection->written);

    if (sent < 0)
        enter(connection, CLOSED);
    if (sent == 0 && connection->phase == REPLYING)
        set_spare(connection, true);
    if (sent <= 0)
        return false;

    connection->written += (size_t)sent;
    if (connection->written == output->size) {
        connection->written = 0;
        recycle(output);
        if (connection->phase == REPLYING)
            end_exchange(connection, connection->after_reply);
    }
    return true;
}

static bool receive_input(struct hg_connection *connection)
{
    struct hg_connections *set = connection->set;
    ssize_t got = hg_stream_read(&connection->stream, set->scratch, sizeof set->scratch);

    if (got < 0)
        enter(connection, CLOSED);
    if (got <= 0)
        return false;
    hg_buffer_clear(&connection->held);
    connection->input = (struct hg_bytes){set->scratch, (size_t)got};
    return true;
}

/* It reads once at most, so that every connection has its turn. */
static void advance(struct hg_connection *connection, bool may_read)
{
    connection->advancing = true;
    for (bool going = true; going && connection->phase != HANDLING;) {
        if (connection->output.size > 0) {
            going = send_output(connection);
        } else if (connection->input.size > 0 && connection->phase != LINGERING) {
            parse(connection);
        } else if (may_read) {
            may_read = false;
            going = receive_input(connection);
        } else {
            connection->input.size = 0;
            hg_stream_await_input(&connection->stream);
            going = false;
        }
    }
    connection->advancing = false;

    if (connection->phase == CLOSED) {
        destroy(connection);
    } else if (connection->input.size > 0 && !connection->held.data) {
        hg_buffer_add(&connection->held, connection->input.data, connection->input.size);
        connection->input.data = connection->held.data;
    }
}

static void on_ready(evutil_socket_t socket, short events, void *context)
{
    struct hg_connection *connection = context;

    (void)socket;
    (void)events;

    /* Few clients send while they wait, so the event is left on until one does. */
    if (connection->phase == HANDLING)
        hg_stream_rest(&connection->stream);
    else
        advance(connection, connection->phase != REPLYING);
}

static void on_timeout(evutil_socket_t socket, short events, void *context)
{
    struct hg_connection *connection = context;

    (void)socket;
    (void)events;
    if ((connection->phase == HEAD || connection->phase == BODY) && connection->output.size == 0)
        refuse(connection, 408, "request_timeout",
               "the request did not arrive within %" PRId64 " ms",
               connection->set->options.request_timeout_ms);
    else
        destroy(connection);
}

void hg_connections_add(struct hg_connections *set, int socket)
{
    struct hg_connection *connection = hg_allocate(sizeof *connection);

    connection->set = set;
    connection->request = hg_request_new();
    connection->timer = hg_loop_timer(set->loop, on_timeout, connection);
    hg_stream_open(&connection->stream, set->loop, socket,
                   set->tls ? hg_tls_accept(set->tls) : NULL, on_ready, connection);
    LIST_INSERT_HEAD(&set->all, connection, in_all);
    set->count++;
    enter(connection, IDLE);

    /* A request that has already arrived is admitted before later connections can displace it. */
    advance(connection, true);
}

bool hg_connections_make_room(struct hg_connections *set)
{
    if (TAILQ_EMPTY(&set->spare))
        return false;
    destroy(TAILQ_FIRST(&set->spare));
    return true;
}

void hg_connections_close_unserved(struct hg_connections *set)
{
    for (struct hg_connection *at = LIST_FIRST(&set->all), *next; at; at = next) {
        next = LIST_NEXT(at, in_all);
        if (!is_owed(at->phase))
            destroy(at);
    }
}

void hg_connections_close_all(struct hg_connections *set)
{
    for (struct hg_connection *at = LIST_FIRST(&set->all), *next; at; at = next) {
        next = LIST_NEXT(at, in_all);
        destroy(at);
    }
}

const char *hg_exchange_header(const struct hg_exchange *exchange, const char *name)
{
    return hg_request_header(((const struct hg_connection *)exchange)->request, name);
}

bool hg_exchange_next_header(const struct hg_exchange *exchange, struct hg_header *header)
{
    return hg_request_next_header(((const struct hg_connection *)exchange)->request, header);
}

void hg_exchange_reply(struct hg_exchange *exchange, const struct hg_reply *reply)
{
    struct hg_connection *connection = HG_CONTAINER(exchange, struct hg_connection, exchange);
    const struct hg_request *request = connection->request;
    bool skippable =
        !request->chunked && !request->expects_continue && request->length <= SKIP_LIMIT;

    if (connection->phase == HANDLING)
        begin_reply(connection, reply, IDLE);
    else
        begin_reply(connection, reply, skippable ? SKIPPING : LINGERING);
}
