/*
 * POSTs to receivers, on one loop: resolves the name, lets the guard choose among its addresses,
 * verifies TLS, keeps connections, and follows no redirect.
 */
#ifndef HG_NET_CLIENT_H
#define HG_NET_CLIENT_H

#include "base/loop.h"
#include "net/guard.h"
#include "net/identity.h"

#include <hookgate/retry.h>
#include <openssl/types.h>

enum { HG_RESPONSE_LIMIT = 4096 };

struct hg_client;

/* How a POST ended. Its pointers are good until `done` returns. */
struct hg_post_result {
    enum hg_outcome outcome;
    int status;               /* or 0 */
    int64_t retry_after_ms;   /* or 0 */
    struct hg_bytes response; /* the start of the body, as bytes; data is never NULL */
    const char *note;         /* the cause in plain words, with no credentials; may be empty */
};

struct hg_credentials {
    const char *name; /* a connection or TLS session serves only POSTs with the same one */
    struct hg_identity identity;
};

struct hg_post {
    const struct hg_url *url; /* kept by the caller until `done`, as the next two are */
    const struct hg_credentials *credentials; /* or NULL */
    struct hg_bytes body;
    struct hg_bytes
        headers;        /* "Name: value" lines, each ending in a NUL, Content-Type too; copied */
    int64_t timeout_ms; /* for everything, from now */
    bool wants_body;    /* the reply's body is awaited and kept, up to 128 KiB */

    /* Called exactly once, and never before hg_client_post() returns. It may post again. */
    void (*done)(void *context, const struct hg_post_result *result);
    void *context;
};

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
