/* The table of routes, and how a request finds its own. */
#ifndef HG_API_ROUTES_H
#define HG_API_ROUTES_H

#include "base/arena.h"
#include "catalog/token.h"

struct hg_api_call;

/*
 * A route is the operator's alone, unless its flags also hold a capability (HG_MAY_VIEW and the
 * others of catalog/token.h), which opens it to the tokens that have it.
 */
enum hg_route_flag {
    HG_ROUTE_PUBLIC = 1 << 8,   /* needs no token */
    HG_ROUTE_BODY = 1 << 9,     /* takes JSON */
    HG_ROUTE_UPSERTS = 1 << 10, /* the last thing that its path names need not exist */
    HG_ROUTE_OFFLINE = 1 << 11, /* answers without the store */
    /*
     * Takes a payload, and is the hot path: it goes straight to its commit, which finds out if the
     * catalogue has changed or the idempotency key is taken.
     */
    HG_ROUTE_PUBLISHES = 1 << 12,
    HG_ROUTE_BATCH = 1 << 13,       /* takes a list of messages */
    HG_ROUTE_REPLAYS = 1 << 14,     /* its handler answers a repeat: see hg_idempotency_keep_id() */
    HG_ROUTE_OPERATIONAL = 1 << 15, /* its application is the operational one */
};

#define HG_API_PREFIX "/api/v1"

/* Begins a path that is not below /api/v1. */
#define HG_AT_ROOT "^"

struct hg_api_route {
    const char *method;
    const char *path; /* below /api/v1; {app}, {endpoint} and {msg} are looked up, {id} is not */
    void (*handle)(struct hg_api_call *call);
    unsigned flags;
};

/* What a path gives for each {name}, percent-decoded; or NULL. */
struct hg_path_names {
    const char *app, *endpoint, *msg, *id;
};

/* Returns NULL with a 404, a 405 or a 501. */
const struct hg_api_route *hg_routes_find(const char *method, const char *path,
                                          struct hg_refusal *refusal);

/* Or NULL, past the last. */
const struct hg_api_route *hg_routes_at(size_t index);

struct hg_path_names hg_routes_names(struct hg_arena *arena, const struct hg_api_route *route,
                                     const char *path);

/* The methods that a path takes, between commas. */
const char *hg_routes_methods(struct hg_arena *arena, const char *path);

#endif
