/*
 * libcurl's own caches cannot do this job. A pinned address stays in them for ever, a kept
 * connection is reused whatever is pinned now, a busy HTTP/2 connection never ages, an idle one
 * cannot be closed on demand, and each transfer walks every name. So each connection gets caches
 * of its own, in a share handle: a channel. Freeing the handle closes the connection and forgets
 * its addresses, and a request costs the same however many peers there are.
 *
 * A peer lists its channels that have room, last used first, so that those it no longer needs
 * fall idle. Idle channels also stand in one queue, whose oldest gives way to the socket budget.
 */
#include "net/pool.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/random.h"
#include "net/ip.h"

#include <errno.h>
#include <string.h>
#include <sys/queue.h>

enum {
    STREAM_LIMIT = 100, /* the least that RFC 9113 advises a server to allow */
    IDLE_MS = 50000,    /* under the minute after which many load balancers drop a connection */
    SWEEP_MS = 1000,
};

struct peer {
    UT_hash_handle hh;
    LIST_HEAD(, hg_channel) open;
    size_t channel_count;
    char name[];
};

struct hg_channel {
    struct hg_pool *pool;
    struct peer *peer;
    LIST_ENTRY(hg_channel) in_open;
    TAILQ_ENTRY(hg_channel) in_idle;
    bool open, idle, multiplexed;
    CURLSH *share;
    struct curl_slist *pin; /* until the first transfer has put it in the share */
    struct hg_tunnel *tunnel;
    size_t transfers, sockets;
    int64_t expires, idle_since;
};

struct hg_pool {
    struct hg_multi *multi;
    struct event *sweeper;
    struct peer *peers;
    TAILQ_HEAD(, hg_channel) idle;
    size_t channel_count, sockets, max_sockets;
    size_t stream_limit;
    int64_t age_ms;
};

static void unlist(struct hg_channel *channel)
{
    if (channel->open)
        LIST_REMOVE(channel, in_open);
    if (channel->idle)
        TAILQ_REMOVE(&channel->pool->idle, channel, in_idle);
    channel->open = channel->idle = false;
}

static void destroy(struct hg_channel *channel)
{
    struct hg_pool *pool = channel->pool;
    struct peer *peer = channel->peer;

    unlist(channel);
    curl_share_cleanup(channel->share);
    curl_slist_free_all(channel->pin);
    hg_tunnel_free(channel->tunnel);
    free(channel);
    pool->channel_count--;
    if (--peer->channel_count == 0) {
        HASH_DEL(pool->peers, peer);
        free(peer);
    }
}

/* Puts a channel in the lists that its state calls for, or frees it. */
static void place(struct hg_channel *channel)
{
    struct hg_pool *pool = channel->pool;
    int64_t now = hg_clock_monotonic();

    unlist(channel);
    if (now >= channel->expires) {
        if (channel->transfers == 0)
            destroy(channel);
        return;
    }
    channel->open = channel->transfers < (channel->multiplexed ? pool->stream_limit : 1);
    if (channel->open)
        LIST_INSERT_HEAD(&channel->peer->open, channel, in_open);

    channel->idle = channel->transfers == 0;
    if (channel->idle) {
        channel->idle_since = now;
        TAILQ_INSERT_TAIL(&pool->idle, channel, in_idle);
        if (!evtimer_pending(pool->sweeper, NULL))
            hg_loop_after(pool->sweeper, SWEEP_MS);
    }
}

static void close_stale(struct hg_pool *pool, int64_t now)
{
    for (struct hg_channel *at = TAILQ_FIRST(&pool->idle), *next; at; at = next) {
        next = TAILQ_NEXT(at, in_idle);
        if (now >= at->expires || now - at->idle_since >= IDLE_MS)
            destroy(at);
    }
}

static void on_sweep(evutil_socket_t socket, short events, void *context)
{
    struct hg_pool *pool = context;

    (void)socket;
    (void)events;
    close_stale(pool, hg_clock_monotonic());
    if (!TAILQ_EMPTY(&pool->idle))
        hg_loop_after(pool->sweeper, SWEEP_MS);
}

struct hg_pool *hg_pool_new(struct event_base *loop, struct hg_multi *multi, size_t max_sockets,
                            int64_t age_ms)
{
    struct hg_pool *pool = hg_allocate(sizeof *pool);

    pool->multi = multi;
    pool->sweeper = hg_loop_timer(loop, on_sweep, pool);
    pool->max_sockets = max_sockets;
    pool->age_ms = age_ms;
    TAILQ_INIT(&pool->idle);

    /* With several streams, libcurl 7.88 loses some replies that overtake their request's body. */
    pool->stream_limit =
        curl_version_info(CURLVERSION_NOW)->version_num >= 0x080500 ? STREAM_LIMIT : 1;
    return pool;
}

void hg_pool_free(struct hg_pool *pool)
{
    if (!pool)
        return;
    close_stale(pool, INT64_MAX);
    event_free(pool->sweeper);
    free(pool);
}

static struct peer *find_peer(struct hg_pool *pool, const char *name)
{
    struct peer *peer;

    HASH_FIND_STR(pool->peers, name, peer);
    return peer;
}

struct hg_channel *hg_pool_find(struct hg_pool *pool, const char *name)
{
    struct peer *peer = find_peer(pool, name);
    int64_t now = hg_clock_monotonic();

    for (struct hg_channel *at = peer ? LIST_FIRST(&peer->open) : NULL, *next; at; at = next) {
        if (now < at->expires)
            return at;
        next = LIST_NEXT(at, in_open);
        place(at);
    }
    return NULL;
}

static struct curl_slist *make_pin(const struct hg_url *url, const struct hg_addresses *addresses)
{
    struct hg_buffer text = {0};

    hg_buffer_format(&text, "%s:%d", url->host, url->port);
    for (size_t i = 0; i < addresses->count; i++)
        hg_buffer_format(&text, "%c%s", i > 0 ? ',' : ':', hg_ip_format(&addresses->items[i]).text);

    struct curl_slist *pin = hg_must(curl_slist_append(NULL, text.data));
    hg_buffer_clear(&text);
    return pin;
}

struct hg_channel *hg_pool_add(struct hg_pool *pool, const char *name, const struct hg_path *path)
{
    /* A channel that holds no socket still holds memory. */
    if (pool->channel_count >= pool->max_sockets && !TAILQ_EMPTY(&pool->idle))
        destroy(TAILQ_FIRST(&pool->idle));

    struct peer *peer = find_peer(pool, name);
    if (!peer) {
        size_t size = strlen(name);

        peer = hg_allocate(sizeof *peer + size + 1);
        memcpy(peer->name, name, size + 1);
        HASH_ADD_KEYPTR(hh, pool->peers, peer->name, size, peer);
    }
    peer->channel_count++;
    pool->channel_count++;

    /* Ages differ by up to a fifth, so that connections made together are not remade together. */
    double life_ms = (double)pool->age_ms * (1 - hg_random_fraction() / 5);
    struct hg_channel *channel = hg_allocate(sizeof *channel);
    channel->pool = pool;
    channel->peer = peer;
    channel->expires = path->resolved_at + (int64_t)life_ms;
    if (path->proxy)
        channel->tunnel = hg_tunnel_new(path->proxy, &path->addresses.items[0]);
    else if (!path->url->address)
        channel->pin = make_pin(path->url, &path->addresses);
    channel->share = hg_must(curl_share_init());
    curl_share_setopt(channel->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt(channel->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
    curl_share_setopt(channel->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    return channel;
}

struct hg_tunnel *hg_channel_tunnel(const struct hg_channel *channel)
{
    return channel->tunnel;
}

bool hg_channel_is_connected(const struct hg_channel *channel)
{
    return channel->sockets > 0;
}

static int close_socket(void *context, curl_socket_t socket)
{
    struct hg_channel *channel = context;

    if (channel->tunnel)
        hg_tunnel_watch(channel->tunnel, -1);
    channel->sockets--;
    channel->pool->sockets--;
    return hg_multi_close_socket(channel->pool->multi, socket);
}

int hg_channel_open_socket(struct hg_channel *channel, const struct curl_sockaddr *address)
{
    struct hg_pool *pool = channel->pool;

    for (;;) {
        int made = -1;

        errno = EMFILE;
        if (pool->sockets < pool->max_sockets)
            made = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
        if (made >= 0) {
            if (channel->tunnel)
                hg_tunnel_watch(channel->tunnel, made);
            channel->sockets++;
            pool->sockets++;
            return made;
        }
        if ((errno != EMFILE && errno != ENFILE) || TAILQ_EMPTY(&pool->idle))
            return -1;
        destroy(TAILQ_FIRST(&pool->idle));
    }
}

void hg_channel_use(struct hg_channel *channel, CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_SHARE, channel->share);
    curl_easy_setopt(easy, CURLOPT_RESOLVE, channel->pin);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, channel);
    if (channel->tunnel)
        hg_tunnel_use(channel->tunnel, easy);

    /* If an HTTP/2 connection is lost, its streams wait for one new one. */
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)channel->multiplexed);
    channel->transfers++;
    place(channel);
}

void hg_channel_release(struct hg_channel *channel, CURL *easy, enum hg_channel_fate fate)
{
    curl_easy_setopt(easy, CURLOPT_SHARE, NULL);
    curl_slist_free_all(channel->pin);
    channel->pin = NULL;
    channel->transfers--;
    channel->multiplexed = fate == HG_CHANNEL_MULTIPLEXED;
    if (fate == HG_CHANNEL_BROKEN)
        channel->expires = INT64_MIN;
    place(channel);
}
