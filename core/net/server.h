/*
 * An HTTP/1.1 server on one loop. It lets its handler refuse a request as soon as the headers end,
 * bounds connections, buffered bytes and the time that a request may take to arrive, stops reading
 * from a client that does not read, and writes its own errors as JSON: {"code", "detail"}.
 */
#ifndef HG_NET_SERVER_H
#define HG_NET_SERVER_H

#include "base/error.h"
#include "base/loop.h"

#include <openssl/types.h>

enum { HG_REQUEST_HEAD_LIMIT = 32 * 1024 };

struct hg_server;

/* One request and its reply. It lives until hg_exchange_reply(), even if the client hangs up. */
struct hg_exchange {
    const char *method;
    const char *path;     /* as sent, not decoded */
    const char *query;    /* after the '?', not decoded; "" for none */
    struct hg_bytes body; /* whole once handle() is called; data is never NULL then */
    const void *note;     /* free for admit() to tell handle() something; nothing frees it */

    /*
     * admit() sets this if anybody could have sent the request. Its body then gets room only in the
     * first quarter of `max_buffered`, and until it has come the connection may be closed for room.
     */
    bool stranger;
};

struct hg_reply {
    int status;
    const char *content_type; /* NULL with no body */
    const char *headers;      /* more lines, each ending in CRLF, or NULL */
    struct hg_bytes body;     /* copied; left out for HEAD */
};

struct hg_server_options {
    const char *listen;             /* address:port; port 0 takes a free one */
    const char *tls_cert, *tls_key; /* files, or NULL for plain HTTP */
    size_t max_connections;
    const char *error_headers; /* for the server's own errors: lines that end in CRLF, or NULL */

    /* Zero in any of these takes the default. */
    size_t max_buffered;        /* all request bodies together, and again all replies: 64 MiB */
    int64_t request_timeout_ms; /* from a request's first byte to its last: 30 s */
    int64_t write_timeout_ms;   /* for the client to take a whole reply: 30 s */
    int64_t idle_timeout_ms;    /* between requests: 2 minutes */
    int64_t linger_ms;          /* for a client that is still sending to see a refusal: 5 s */

    /*
     * Called when the headers end. Either replies at once and returns false, or sets `max_body`,
     * past which the server answers 413, and returns true.
     */
    bool (*admit)(void *context, struct hg_exchange *exchange, size_t *max_body);

    /* Called when the body has arrived. Replies, now or later. */
    void (*handle)(void *context, struct hg_exchange *exchange);

    void *context;
};

struct hg_server *hg_server_open(struct event_base *loop, const struct hg_server_options *options,
                                 struct hg_error *error);

/* Where it listens, as in "http://127.0.0.1:8071". */
const char *hg_server_url(const struct hg_server *server);

/* Takes over a connected, non-blocking socket, and serves it as if it had been accepted. */
void hg_server_adopt(struct hg_server *server, int socket);

/* New connections get this identity. It does nothing to a server without TLS, or with NULL. */
void hg_server_renew(struct hg_server *server, SSL_CTX *identity);

/* Takes no more requests, and calls `drained` once those being handled have had their replies. */
void hg_server_drain(struct hg_server *server, void (*drained)(void *context), void *context);

/* No exchange may be waiting for its reply. */
void hg_server_close(struct hg_server *server);

/* The first header of this name, in any letter case, or NULL. */
const char *hg_exchange_header(const struct hg_exchange *exchange, const char *name);

struct hg_header {
    const char *name, *value;
};

/* Steps through the headers in the order sent. Begin with a zeroed `header`. */
bool hg_exchange_next_header(const struct hg_exchange *exchange, struct hg_header *header);

/* Ends the exchange. It never calls admit() or handle() before it returns. */
void hg_exchange_reply(struct hg_exchange *exchange, const struct hg_reply *reply);

#endif
