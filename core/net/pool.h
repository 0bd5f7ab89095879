/*
 * The client's kept connections: which may be used again, and when each is closed. A peer is an
 * origin, as reached with some credentials or with none.
 */
#ifndef HG_NET_POOL_H
#define HG_NET_POOL_H

#include "net/channel.h"

struct hg_pool;

struct hg_pool *hg_pool_new(struct event_base *loop, const struct hg_guard *guard,
                            size_t max_sockets, int64_t age_ms);

/* No transfer may be under way. It lets NULL pass. */
void hg_pool_free(struct hg_pool *pool);

/* Takes over the roots by which to verify from now on. */
void hg_pool_trust(struct hg_pool *pool, X509_STORE *roots);

/* Sends it on a connection to its peer, or returns false if none has room. */
bool hg_pool_reuse(struct hg_pool *pool, struct hg_transfer *transfer);

/* Sends it on a new connection. */
void hg_pool_connect(struct hg_pool *pool, struct hg_transfer *transfer,
                     const struct hg_path *path);

#endif
