/*
 * Each name has one entry, which is both its cached answer and the lookup that all its askers
 * share. Entries stand in the order of their lookups, and the oldest gives way when the table is
 * full. Names are always absolute: a search domain would turn a customer's bare word into one of
 * the operator's own hosts.
 */
#include "net/resolver.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/hash.h"
#include "net/ip.h"
#include "net/sockets.h"

#include <ares.h>
#include <errno.h>
#include <string.h>

enum {
    ENTRY_LIMIT = 4096,
    SHORTEST_LIFE_MS = 1000, /* also for failures, and for the hosts file's answers */
    LONGEST_LIFE_MS = 30000,
    FIRST_TRY_MS = 1000, /* c-ares doubles it for each round of the servers */
    TRIES = 3,
};

struct entry {
    UT_hash_handle hh;
    struct hg_resolver *resolver;
    LIST_HEAD(, hg_question) questions;
    bool pending;
    int64_t expires;
    struct hg_answer answer;
    char name[];
};

struct hg_resolver {
    ares_channel channel;
    struct hg_sockets *sockets;
    struct event *timer;
    const char *hosts_file;
    int64_t longest_life_ms;
    struct entry *entries;
};

static void settle(struct entry *entry, int64_t life_ms)
{
    life_ms = HG_MIN(HG_MAX(life_ms, SHORTEST_LIFE_MS), entry->resolver->longest_life_ms);
    entry->pending = false;
    entry->answer.time = hg_clock_monotonic();
    entry->expires = entry->answer.time + life_ms;
    for (struct hg_question *question; (question = LIST_FIRST(&entry->questions));) {
        LIST_REMOVE(question, link);
        question->answered(question, &entry->answer);
    }
}

static const char *describe(int status)
{
    switch (status) {
    case ARES_ENOTFOUND:
        return "no such host";
    case ARES_SUCCESS:
    case ARES_ENODATA:
        return "the host has no address";
    case ARES_ETIMEOUT:
        return "the resolver did not answer";
    case ARES_ECONNREFUSED: /* c-ares also says this when every server answers with an error */
    case ARES_ESERVFAIL:
    case ARES_EREFUSED:
        return "the resolver failed or refused to look the host up";
    default:
        return ares_strerror(status);
    }
}

static void on_lookup(void *context, int status, int timeouts, struct ares_addrinfo *found)
{
    struct entry *entry = context;
    int64_t life_ms = LONGEST_LIFE_MS;

    (void)timeouts;
    if (found) {
        for (const struct ares_addrinfo_node *node = found->nodes; node; node = node->ai_next) {
            hg_addresses_add(&entry->answer.addresses, hg_ip_address(node->ai_addr));
            life_ms = HG_MIN(life_ms, node->ai_ttl * HG_SECOND);
        }
        for (const struct ares_addrinfo_cname *alias = found->cnames; alias; alias = alias->next)
            life_ms = HG_MIN(life_ms, alias->ttl * HG_SECOND);
        ares_freeaddrinfo(found);
    }
    if (entry->answer.addresses.count == 0)
        entry->answer.failure = describe(status);
    settle(entry, entry->answer.failure ? 0 : life_ms);
}

static void set_timer(struct hg_resolver *resolver)
{
    struct timeval delay;

    if (ares_timeout(resolver->channel, NULL, &delay))
        evtimer_add(resolver->timer, &delay);
    else
        evtimer_del(resolver->timer);
}

static void on_event(evutil_socket_t socket, short events, void *context)
{
    struct hg_resolver *resolver = context;

    ares_process_fd(resolver->channel, events & EV_READ ? socket : ARES_SOCKET_BAD,
                    events & EV_WRITE ? socket : ARES_SOCKET_BAD);
    set_timer(resolver);
}

static void on_socket_state(void *context, ares_socket_t socket, int readable, int writable)
{
    struct hg_resolver *resolver = context;

    if (readable || writable)
        hg_sockets_watch(resolver->sockets, socket, readable, writable);
    else
        hg_sockets_forget(resolver->sockets, socket);
}

static void look_up(struct hg_resolver *resolver, struct entry *entry)
{
    /* Sorting would open a socket toward each address before the guard has seen it. */
    static const struct ares_addrinfo_hints hints = {
        .ai_flags = ARES_AI_NOSORT, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
    int cause = hg_hosts_find(resolver->hosts_file, entry->name, &entry->answer.addresses);

    /* c-ares would report the same lack as an unreachable resolver. */
    if (cause == EMFILE || cause == ENFILE) {
        entry->answer.failure = "the gateway has run out of file descriptors";
        entry->answer.own_fault = true;
    }
    if (entry->answer.failure || entry->answer.addresses.count > 0) {
        settle(entry, 0);
        return;
    }
    ares_getaddrinfo(resolver->channel, entry->name, NULL, &hints, on_lookup, entry);
    set_timer(resolver);
}

static struct entry *oldest_settled(const struct hg_resolver *resolver)
{
    struct entry *entry = resolver->entries;

    while (entry && entry->pending)
        entry = entry->hh.next;
    return entry;
}

void hg_resolver_ask(struct hg_resolver *resolver, const char *name, struct hg_question *question)
{
    static const struct hg_answer crowded = {
        .failure = "the gateway is looking up too many names at once", .own_fault = true};
    size_t size = strlen(name);
    struct entry *entry;

    HASH_FIND(hh, resolver->entries, name, size, entry);
    if (entry && entry->pending) {
        LIST_INSERT_HEAD(&entry->questions, question, link);
        return;
    }
    if (entry && hg_clock_monotonic() < entry->expires) {
        question->answered(question, &entry->answer);
        return;
    }

    struct entry *replaced = entry;
    if (!replaced && HASH_COUNT(resolver->entries) == ENTRY_LIMIT) {
        replaced = oldest_settled(resolver);
        if (!replaced) {
            question->answered(question, &crowded);
            return;
        }
    }
    entry = hg_allocate(sizeof *entry + size + 1);
    entry->resolver = resolver;
    entry->pending = true;
    memcpy(entry->name, name, size + 1);
    HASH_ADD_KEYPTR(hh, resolver->entries, entry->name, size, entry);
    if (replaced) {
        HASH_DEL(resolver->entries, replaced);
        free(replaced);
    }
    LIST_INSERT_HEAD(&entry->questions, question, link);
    look_up(resolver, entry);
}

void hg_resolver_cancel(struct hg_question *question)
{
    LIST_REMOVE(question, link);
}

static int open_channel(struct hg_resolver *resolver, const struct hg_texts *servers)
{
    struct ares_options options = {
        .flags = ARES_FLAG_NOSEARCH | ARES_FLAG_NOALIASES,
        .timeout = FIRST_TRY_MS,
        .tries = TRIES,
        .lookups = "b", /* DNS alone */
        .sock_state_cb = on_socket_state,
        .sock_state_cb_data = resolver,
    };
    int status =
        ares_init_options(&resolver->channel, &options,
                          ARES_OPT_FLAGS | ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_DOMAINS |
                              ARES_OPT_LOOKUPS | ARES_OPT_SOCK_STATE_CB);
    struct hg_buffer list = {0};

    for (size_t i = 0; i < servers->count; i++)
        hg_buffer_format(&list, "%s%s", i > 0 ? "," : "", servers->items[i]);
    if (status == ARES_SUCCESS && list.data)
        status = ares_set_servers_ports_csv(resolver->channel, list.data);
    hg_buffer_clear(&list);
    return status;
}

struct hg_resolver *hg_resolver_open(struct event_base *loop,
                                     const struct hg_egress_settings *egress,
                                     struct hg_error *error)
{
    int cause =
        egress->hosts_file ? hg_hosts_find(egress->hosts_file, "", &(struct hg_addresses){0}) : 0;

    if (cause) {
        hg_fail(error, "cannot read egress.hosts_file %s: %s", egress->hosts_file, strerror(cause));
        return NULL;
    }

    struct hg_resolver *resolver = hg_allocate(sizeof *resolver);
    resolver->sockets = hg_sockets_new(loop, on_event, resolver);
    resolver->timer = hg_loop_timer(loop, on_event, resolver);
    resolver->hosts_file = egress->hosts_file ? egress->hosts_file : "/etc/hosts";

    /* A connection's age counts from its answer's, so even a cached one must leave it some life. */
    resolver->longest_life_ms = HG_MIN(LONGEST_LIFE_MS, egress->connection_age_ms / 2);

    int status = open_channel(resolver, &egress->resolvers);
    if (status != ARES_SUCCESS) {
        hg_fail(error, "cannot start the resolver: %s", ares_strerror(status));
        hg_resolver_close(resolver);
        return NULL;
    }
    return resolver;
}

void hg_resolver_close(struct hg_resolver *resolver)
{
    if (!resolver)
        return;
    if (resolver->channel)
        ares_destroy(resolver->channel);

    struct entry *entry = resolver->entries;
    HASH_CLEAR(hh, resolver->entries);
    for (struct entry *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
    hg_sockets_free(resolver->sockets);
    event_free(resolver->timer);
    free(resolver);
}
