/* The client's kept connections: which may be used again, and when each is closed. */
#ifndef HG_NET_POOL_H
#define HG_NET_POOL_H

#include "net/hosts.h"
#include "net/multi.h"
#include "net/proxy.h"
#include "net/url.h"

struct hg_pool;

/*
 * One connection to a peer, with the addresses and the TLS session to make it again. A peer is an
 * origin, as reached with some credentials or with none.
 */
struct hg_channel;

enum hg_channel_fate {
    HG_CHANNEL_BROKEN,      /* no reply came, so nothing more is sent on it */
    HG_CHANNEL_SERIAL,      /* it carries one request at a time */
    HG_CHANNEL_MULTIPLEXED, /* it speaks HTTP/2 */
};

struct hg_path {
    const struct hg_url *url;
    struct hg_addresses addresses;
    int64_t resolved_at;    /* monotonic; a channel's age counts from then */
    struct hg_proxy *proxy; /* or NULL; with one, there is one address */
};

struct hg_pool *hg_pool_new(struct event_base *loop, struct hg_multi *multi, size_t max_sockets,
                            int64_t age_ms);

/* No channel may be in use. */
void hg_pool_free(struct hg_pool *pool);

/* A channel to the peer of this name with room for one more request, or NULL. */
struct hg_channel *hg_pool_find(struct hg_pool *pool, const char *name);

/* A new channel, to be used at once. */
struct hg_channel *hg_pool_add(struct hg_pool *pool, const char *name, const struct hg_path *path);

/* Or NULL if it is direct. */
struct hg_tunnel *hg_channel_tunnel(const struct hg_channel *channel);

bool hg_channel_is_connected(const struct hg_channel *channel);

/* Sets an easy handle to use the channel, until hg_channel_release(), which may free it. */
void hg_channel_use(struct hg_channel *channel, CURL *easy);
void hg_channel_release(struct hg_channel *channel, CURL *easy, enum hg_channel_fate fate);

/* For CURLOPT_OPENSOCKETFUNCTION. Returns -1 with errno set; past the budget, to EMFILE. */
int hg_channel_open_socket(struct hg_channel *channel, const struct curl_sockaddr *address);

#endif
