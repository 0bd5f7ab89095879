/* Makes one TCP connection to a receiver, directly or through the proxy. */
#ifndef HG_NET_DIAL_H
#define HG_NET_DIAL_H

#include "net/guard.h"
#include "net/proxy.h"
#include "net/transfer.h"

/* What the dials of one loop share. */
struct hg_dialer;
struct hg_dial;

struct hg_path {
    struct hg_addresses addresses; /* one of each family, which are raced */
    int64_t resolved_at;           /* monotonic; a connection's age counts from then */
    struct hg_proxy *proxy;        /* or NULL; with one, there is one address */
};

/* Every socket toward a receiver, from its making to its closing. */
struct hg_socket_budget {
    size_t used, limit;
    bool (*shed)(struct hg_socket_budget *budget); /* closes an idle one, if there is any */
};

struct hg_dialer *hg_dialer_new(struct event_base *loop, const struct hg_guard *guard,
                                struct hg_socket_budget *budget);

/* No dial may be under way. */
void hg_dialer_free(struct hg_dialer *dialer);

/*
 * `done` is called later, when the dial has been freed. It gets a socket that still counts in the
 * budget, or else -1, and the transfer has failed.
 */
struct hg_dial *hg_dial_start(struct hg_dialer *dialer, const struct hg_path *path,
                              struct hg_transfer *transfer, void (*done)(void *context, int socket),
                              void *context);

/* Frees it because its time is up. If that is the proxy's fault, the transfer fails so. */
void hg_dial_cancel(struct hg_dial *dial);

#endif
