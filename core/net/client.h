/*
 * POSTs to receivers, on one loop: resolves the name, lets the guard choose among its addresses,
 * verifies TLS, keeps connections, and follows no redirect.
 */
#ifndef HG_NET_CLIENT_H
#define HG_NET_CLIENT_H

#include "base/loop.h"
#include "net/guard.h"
#include "net/post.h"

struct hg_client;

/*
 * It holds at most `max_sockets`, idle ones included, if the caller keeps no more than half as many
 * POSTs under way.
 */
struct hg_client *hg_client_open(struct event_base *loop, const struct hg_egress_settings *egress,
                                 const struct hg_guard *guard, size_t max_sockets,
                                 struct hg_error *error);

/* Takes over the roots by which to verify from now on. */
void hg_client_trust(struct hg_client *client, X509_STORE *roots);

/* No POST may be under way. */
void hg_client_close(struct hg_client *client);

void hg_client_post(struct hg_client *client, const struct hg_post *post);

/* How many POSTs wait to begin a handshake. They wait for this loop alone, never for a receiver. */
size_t hg_client_connecting(const struct hg_client *client);

#endif
