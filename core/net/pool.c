/*
 * A peer lists its connections that have room, last used first, so that those it no longer needs
 * fall idle. Idle connections also stand in one queue, whose oldest gives way to the socket budget.
 *
 * A peer with no connection is kept for the sake of its TLS ticket, so that a receiver that closes
 * after each reply costs no full handshake each time. A ticket lasts as long as a connection may.
 */
#include "net/pool.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/random.h"

#include <string.h>

enum {
    IDLE_MS = 50000, /* under the minute after which many load balancers drop a connection */
    SWEEP_MS = 1000,
    DORMANT_LIMIT = 512, /* each holds a chain of certificates */
};

struct peer {
    UT_hash_handle hh;
    LIST_HEAD(, member) open;
    size_t member_count;
    TAILQ_ENTRY(peer) in_dormant; /* while it has no member */
    struct hg_ticket ticket;
    char name[];
};

struct member {
    struct hg_channel channel;
    struct hg_pool *pool;
    struct peer *peer;
    LIST_ENTRY(member) in_open;
    TAILQ_ENTRY(member) in_idle;
    bool open, idle;
    int64_t expires, idle_since;
};

struct hg_pool {
    struct hg_channel_home home;
    struct event *sweeper;
    struct peer *peers;
    TAILQ_HEAD(, peer) dormant;
    size_t dormant_count;
    TAILQ_HEAD(, member) idle;
    int64_t age_ms;
};

static void sweep_later(struct hg_pool *pool)
{
    if (!evtimer_pending(pool->sweeper, NULL))
        hg_loop_after(pool->sweeper, SWEEP_MS);
}

static bool has_ticket(const struct hg_pool *pool, const struct peer *peer, int64_t now)
{
    return peer->ticket.session && now - peer->ticket.dated < pool->age_ms;
}

static void wake(struct hg_pool *pool, struct peer *peer)
{
    TAILQ_REMOVE(&pool->dormant, peer, in_dormant);
    pool->dormant_count--;
}

static void forget(struct hg_pool *pool, struct peer *peer)
{
    wake(pool, peer);
    HASH_DEL(pool->peers, peer);
    hg_ticket_revoke(&peer->ticket);
    free(peer);
}

static void lay_down(struct hg_pool *pool, struct peer *peer)
{
    TAILQ_INSERT_TAIL(&pool->dormant, peer, in_dormant);
    pool->dormant_count++;
    if (!peer->ticket.session)
        forget(pool, peer);
    else if (pool->dormant_count > DORMANT_LIMIT)
        forget(pool, TAILQ_FIRST(&pool->dormant));
    sweep_later(pool);
}

static void set_open(struct member *member, bool open)
{
    if (open && !member->open)
        LIST_INSERT_HEAD(&member->peer->open, member, in_open);
    else if (member->open && !open)
        LIST_REMOVE(member, in_open);
    member->open = open;
}

static void set_idle(struct member *member, bool idle, int64_t now)
{
    if (idle && !member->idle) {
        member->idle_since = now;
        TAILQ_INSERT_TAIL(&member->pool->idle, member, in_idle);
        sweep_later(member->pool);
    } else if (member->idle && !idle) {
        TAILQ_REMOVE(&member->pool->idle, member, in_idle);
    }
    member->idle = idle;
}

static void destroy(struct member *member)
{
    set_open(member, false);
    set_idle(member, false, 0);
    hg_channel_close(&member->channel);
    if (--member->peer->member_count == 0)
        lay_down(member->pool, member->peer);
    free(member);
}

/* Puts a connection in the lists that its state calls for, or frees it. */
static void place(struct hg_channel *channel)
{
    struct member *member = HG_CONTAINER(channel, struct member, channel);
    int64_t now = hg_clock_monotonic();
    bool open = now < member->expires && hg_channel_has_room(channel);

    if (hg_channel_is_empty(channel) && !open) {
        destroy(member);
        return;
    }
    set_open(member, open);
    set_idle(member, hg_channel_is_empty(channel), now);
}

static void drop_stale(struct hg_pool *pool, int64_t now)
{
    for (struct member *at = TAILQ_FIRST(&pool->idle), *next; at; at = next) {
        next = TAILQ_NEXT(at, in_idle);
        if (now >= at->expires || now - at->idle_since >= IDLE_MS)
            destroy(at);
    }
    for (struct peer *at = TAILQ_FIRST(&pool->dormant), *next; at; at = next) {
        next = TAILQ_NEXT(at, in_dormant);
        if (!has_ticket(pool, at, now))
            forget(pool, at);
    }
}

HG_LOOP_CALLBACK(sweep)
{
    struct hg_pool *pool = context;

    drop_stale(pool, hg_clock_monotonic());
    if (!TAILQ_EMPTY(&pool->idle) || !TAILQ_EMPTY(&pool->dormant))
        sweep_later(pool);
}

static bool shed(struct hg_socket_budget *budget)
{
    struct member *oldest = TAILQ_FIRST(&HG_CONTAINER(budget, struct hg_pool, home.sockets)->idle);

    if (!oldest)
        return false;
    destroy(oldest);
    return true;
}

struct hg_pool *hg_pool_new(struct event_base *loop, const struct hg_guard *guard,
                            size_t max_sockets, int64_t age_ms)
{
    struct hg_pool *pool = hg_allocate(sizeof *pool);

    pool->home = (struct hg_channel_home){
        .loop = loop,
        .dialer = hg_dialer_new(loop, guard, &pool->home.sockets),
        .sockets = {.limit = max_sockets, .shed = shed},
        .tls = hg_handshake_context(),
        .changed = place,
    };
    pool->sweeper = hg_loop_timer(loop, sweep, pool);
    pool->age_ms = age_ms;
    TAILQ_INIT(&pool->dormant);
    TAILQ_INIT(&pool->idle);
    return pool;
}

void hg_pool_free(struct hg_pool *pool)
{
    if (!pool)
        return;
    drop_stale(pool, INT64_MAX);
    event_free(pool->sweeper);
    SSL_CTX_free(pool->home.tls);
    hg_dialer_free(pool->home.dialer);
    free(pool);
}

void hg_pool_trust(struct hg_pool *pool, X509_STORE *roots)
{
    SSL_CTX_set_cert_store(pool->home.tls, roots);
    for (struct peer *peer = pool->peers; peer; peer = peer->hh.next)
        hg_ticket_revoke(&peer->ticket);
}

static struct peer *find_peer(struct hg_pool *pool, const struct hg_buffer *name)
{
    struct peer *peer;

    HASH_FIND(hh, pool->peers, name->data, name->size, peer);
    return peer;
}

bool hg_pool_reuse(struct hg_pool *pool, struct hg_transfer *transfer)
{
    struct peer *peer = find_peer(pool, &transfer->peer);
    int64_t now = hg_clock_monotonic();

    for (struct member *at = peer ? LIST_FIRST(&peer->open) : NULL, *next; at; at = next) {
        if (now < at->expires) {
            hg_channel_send(&at->channel, transfer);
            return true;
        }
        next = LIST_NEXT(at, in_open);
        place(&at->channel);
    }
    return false;
}

static struct peer *join_peer(struct hg_pool *pool, const struct hg_buffer *name)
{
    struct peer *peer = find_peer(pool, name);

    if (!peer) {
        peer = hg_allocate(sizeof *peer + name->size);
        memcpy(peer->name, name->data, name->size);
        HASH_ADD_KEYPTR(hh, pool->peers, peer->name, name->size, peer);
    } else if (peer->member_count == 0) {
        wake(pool, peer);
    }
    if (!has_ticket(pool, peer, hg_clock_monotonic())) {
        SSL_SESSION_free(peer->ticket.session);
        peer->ticket.session = NULL;
    }
    peer->member_count++;
    return peer;
}

void hg_pool_connect(struct hg_pool *pool, struct hg_transfer *transfer, const struct hg_path *path)
{
    /* Ages differ by up to a fifth, so that connections made together are not remade together. */
    double life_ms = (double)pool->age_ms * (1 - hg_random_fraction() / 5);
    struct member *member = hg_allocate(sizeof *member);

    member->pool = pool;
    member->peer = join_peer(pool, &transfer->peer);
    member->expires = path->resolved_at + (int64_t)life_ms;
    hg_channel_open(&member->channel, &pool->home, path, &member->peer->ticket, transfer);
}
