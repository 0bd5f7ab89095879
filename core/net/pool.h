/* The client's kept connections: which may be used again, and when each is closed. */
#ifndef HG_NET_POOL_H
#define HG_NET_POOL_H

#include "net/hosts.h"
#include "net/multi.h"
#include "net/url.h"

struct hg_pool;

/* One connection to an origin, with the addresses and the TLS session to make it again. */
struct hg_channel;

enum hg_channel_fate {
    HG_CHANNEL_BROKEN,      /* no reply came, so nothing more is sent on it */
    HG_CHANNEL_SERIAL,      /* it carries one request at a time */
    HG_CHANNEL_MULTIPLEXED, /* it speaks HTTP/2 */
};

struct hg_pool *hg_pool_new(struct event_base *loop, struct hg_multi *multi, size_t max_sockets,
                            int64_t age_ms);

/* No channel may be in use. */
void hg_pool_free(struct hg_pool *pool);

/* A channel with room for one more request, or NULL. */
struct hg_channel *hg_pool_find(struct hg_pool *pool, const struct hg_url *url);

/* A new channel, to be used at once. Its age counts from `resolved_at`, on the monotonic clock. */
struct hg_channel *hg_pool_add(struct hg_pool *pool, const struct hg_url *url,
                               const struct hg_addresses *addresses, int64_t resolved_at);

bool hg_channel_is_connected(const struct hg_channel *channel);

/* Sets an easy handle to use the channel, until hg_channel_release(), which may free it. */
void hg_channel_use(struct hg_channel *channel, CURL *easy);
void hg_channel_release(struct hg_channel *channel, CURL *easy, enum hg_channel_fate fate);

/* For CURLOPT_OPENSOCKETFUNCTION. Returns -1 with errno set; past the budget, to EMFILE. */
int hg_channel_open_socket(struct hg_channel *channel, const struct curl_sockaddr *address);

#endif
