/* Names to addresses, on one loop: the hosts file, then DNS. It never waits for the network. */
#ifndef HG_NET_RESOLVER_H
#define HG_NET_RESOLVER_H

#include "base/loop.h"
#include "config/settings.h"
#include "net/hosts.h"

#include <sys/queue.h>

struct hg_resolver;

struct hg_answer {
    struct hg_addresses addresses;
    const char *failure; /* with no addresses: why, in plain words */
    bool own_fault;      /* the gateway failed, and not the name */
    int64_t time;        /* when it was learnt, on the monotonic clock */
};

/* The caller's own, kept in place until it is answered or cancelled. */
struct hg_question {
    /* It may not call the resolver. The answer is good until it returns. */
    void (*answered)(struct hg_question *question, const struct hg_answer *answer);
    LIST_ENTRY(hg_question) link;
};

/* `egress` must outlive it. */
struct hg_resolver *hg_resolver_open(struct event_base *loop,
                                     const struct hg_egress_settings *egress,
                                     struct hg_error *error);

/* No question may be waiting. */
void hg_resolver_close(struct hg_resolver *resolver);

/* Answers now or later. */
void hg_resolver_ask(struct hg_resolver *resolver, const char *name, struct hg_question *question);

/* For a question that is still waiting. */
void hg_resolver_cancel(struct hg_question *question);

#endif
