/*
 * Listens, and finds room for each new connection by closing the one that has been spare for
 * longest. If none is spare, one connection more than the limit is let in to be told so; it is
 * spare itself, so the next takes its place.
 */
#include "net/server.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "net/connection.h"
#include "net/ip.h"
#include "net/tls.h"

#include <errno.h>
#include <event2/listener.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>

enum { DEFAULT_CONNECTIONS = 1024, DEFAULT_BUFFERED = 64 * 1024 * 1024, ACCEPT_PAUSE_MS = 100 };

struct hg_server {
    struct evconnlistener *listener; /* NULL once draining */
    struct event *resume;
    char *url;
    void (*drained)(void *context);
    void *drained_context;
    struct hg_connections connections;
};

void hg_server_adopt(struct hg_server *server, int socket)
{
    struct hg_connections *connections = &server->connections;

    if (connections->count >= connections->options.max_connections &&
        !hg_connections_make_room(connections) &&
        connections->count > connections->options.max_connections) {
        evutil_closesocket(socket);
        return;
    }
    hg_connections_add(connections, socket);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t socket,
                      struct sockaddr *peer, int peer_size, void *context)
{
    (void)listener;
    (void)peer;
    (void)peer_size;
    hg_server_adopt(context, socket);
}

static void on_accept_error(struct evconnlistener *listener, void *context)
{
    struct hg_server *server = context;
    int cause = errno;
    struct pollfd queue = {.fd = evconnlistener_get_fd(listener), .events = POLLIN};

    /* With no descriptor to give, accept() fails even if nobody is waiting. */
    if (poll(&queue, 1, 0) == 0 ||
        ((cause == EMFILE || cause == ENFILE) && hg_connections_make_room(&server->connections)))
        return;
    hg_log(HG_LOG_WARNING, "cannot accept connections for now: %s", strerror(cause));
    evconnlistener_disable(listener);
    hg_loop_after(server->resume, ACCEPT_PAUSE_MS);
}

static void on_resume(evutil_socket_t socket, short events, void *context)
{
    struct hg_server *server = context;

    (void)socket;
    (void)events;
    if (server->listener)
        evconnlistener_enable(server->listener);
}

static struct hg_server_options with_defaults(struct hg_server_options options)
{
    if (!options.max_connections)
        options.max_connections = DEFAULT_CONNECTIONS;
    if (!options.max_buffered)
        options.max_buffered = DEFAULT_BUFFERED;
    if (!options.request_timeout_ms)
        options.request_timeout_ms = 30 * HG_SECOND;
    if (!options.write_timeout_ms)
        options.write_timeout_ms = 30 * HG_SECOND;
    if (!options.idle_timeout_ms)
        options.idle_timeout_ms = 2 * HG_MINUTE;
    if (!options.linger_ms)
        options.linger_ms = 5 * HG_SECOND;
    return options;
}

static bool start_listening(struct hg_server *server, const char *text, struct hg_error *error)
{
    struct hg_socket_address address;
    struct sockaddr *name = (struct sockaddr *)&address.storage;

    if (!hg_socket_address_parse(text, &address))
        return hg_fail(error,
                       "cannot listen on %s: expected an address and a port, as in "
                       "127.0.0.1:8071 or [::1]:8071",
                       text);
    server->listener =
        evconnlistener_new_bind(server->connections.loop, on_accept, server,
                                LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
                                SOMAXCONN, name, (int)address.size);
    if (!server->listener)
        return hg_fail(error, "cannot listen on %s: %s", text, strerror(errno));
    evconnlistener_set_error_cb(server->listener, on_accept_error);

    /* Accepted sockets inherit the option. */
    int socket = evconnlistener_get_fd(server->listener);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    getsockname(socket, name, &address.size);

    struct hg_address bound = hg_ip_address(name);
    server->url = hg_format("%s://%s:%d", server->connections.tls ? "https" : "http",
                            hg_ip_format(&bound).text, hg_ip_port(name));
    return true;
}

struct hg_server *hg_server_open(struct event_base *loop, const struct hg_server_options *options,
                                 struct hg_error *error)
{
    struct hg_server *server = hg_allocate(sizeof *server);
    struct hg_connections *connections = &server->connections;

    server->resume = hg_loop_timer(loop, on_resume, server);
    connections->loop = loop;
    connections->options = with_defaults(*options);
    TAILQ_INIT(&connections->spare);
    if (options->tls_cert)
        connections->tls = hg_tls_server_context(options->tls_cert, options->tls_key, error);
    if ((options->tls_cert && !connections->tls) ||
        !start_listening(server, options->listen, error)) {
        hg_server_close(server);
        return NULL;
    }
    return server;
}

const char *hg_server_url(const struct hg_server *server)
{
    return server->url;
}

void hg_server_renew(struct hg_server *server, SSL_CTX *identity)
{
    if (!server->connections.tls || !identity)
        return;
    SSL_CTX_up_ref(identity);
    SSL_CTX_free(server->connections.tls);
    server->connections.tls = identity;
}

static void on_drained(evutil_socket_t socket, short events, void *context)
{
    struct hg_server *server = context;
    void (*drained)(void *context) = server->drained;

    (void)socket;
    (void)events;
    server->drained = NULL;
    if (drained)
        drained(server->drained_context);
}

void hg_server_drain(struct hg_server *server, void (*drained)(void *context), void *context)
{
    struct hg_connections *connections = &server->connections;

    if (!server->listener)
        return;
    evconnlistener_free(server->listener);
    server->listener = NULL;
    server->drained = drained;
    server->drained_context = context;
    connections->drained = hg_loop_timer(connections->loop, on_drained, server);
    hg_connections_close_unserved(connections);
    if (connections->owed == 0)
        hg_loop_soon(connections->drained);
}

void hg_server_close(struct hg_server *server)
{
    if (!server)
        return;
    hg_connections_close_all(&server->connections);
    if (server->connections.drained)
        event_free(server->connections.drained);
    if (server->listener)
        evconnlistener_free(server->listener);
    SSL_CTX_free(server->connections.tls);
    event_free(server->resume);
    free(server->url);
    free(server);
}
