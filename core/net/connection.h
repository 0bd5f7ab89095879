/* The server's connections: each carries one exchange at a time, and all share its limits. */
#ifndef HG_NET_CONNECTION_H
#define HG_NET_CONNECTION_H

#include "net/server.h"

#include <openssl/ssl.h>
#include <sys/queue.h>

struct hg_connections {
    struct event_base *loop;
    struct hg_server_options options; /* with the defaults filled in */
    SSL_CTX *tls;                     /* or NULL */
    struct event *drained;            /* once draining: runs when no reply is owed */

    LIST_HEAD(, hg_connection) all;
    TAILQ_HEAD(, hg_connection) spare; /* those that may be closed for room, longest first */
    size_t count;
    size_t owed;     /* replies that are being made or written */
    size_t buffered; /* body bytes held or promised */
    size_t unsent;   /* bytes of the replies that are being written */
    char scratch[64 * 1024];
};

/* Takes over an accepted socket. */
void hg_connections_add(struct hg_connections *set, int socket);

/* Closes the connection that has been spare for longest, if there is one. */
bool hg_connections_make_room(struct hg_connections *set);

/* Closes those that are owed no reply. */
void hg_connections_close_unserved(struct hg_connections *set);
void hg_connections_close_all(struct hg_connections *set);

#endif
