/* A POST as its maker gives it to the client, and the result that comes back. */
#ifndef HG_NET_POST_H
#define HG_NET_POST_H

#include "net/identity.h"
#include "net/url.h"

#include <hookgate/retry.h>

enum { HG_RESPONSE_LIMIT = 4096 };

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
    struct hg_bytes headers; /* "Name: value" lines, each ending in a NUL; copied */
    int64_t timeout_ms;      /* for everything, from now */
    bool wants_body;         /* the reply's body is awaited and kept, up to 128 KiB */

    /* Called exactly once, and never before hg_client_post() returns. It may post again. */
    void (*done)(void *context, const struct hg_post_result *result);
    void *context;
};

#endif
