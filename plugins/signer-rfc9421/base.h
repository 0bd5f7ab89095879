/* The signature base of RFC 9421, section 2.5: the text that is signed, for both directions. */
#ifndef HG_RFC9421_BASE_H
#define HG_RFC9421_BASE_H

#include "common/signing.h"

enum { HG_COMPONENT_LIMIT = 32 };

/* A request, as its receiver sees it. */
struct hg_request {
    const struct hg_host *host;
    struct hg_headers *headers; /* for find() alone */
    char *uri;                  /* with no default port, and a path */
    struct hg_bytes scheme, authority, path, query;
};

/* `target` is an absolute URL. free() releases `request->uri`. */
void hg_request_locate(struct hg_request *request, const char *target);

struct hg_base {
    struct hg_bytes parts[4 * HG_COMPONENT_LIMIT + 2];
    size_t count;
};

/*
 * `input` is a member's value in Signature-Input: ("name" ...);parameters. The base points into it
 * and into the request. Returns false after host->fail().
 */
bool hg_base_build(struct hg_base *base, const struct hg_request *request, struct hg_bytes input);

/* Whether a base that was built has a line for this component. */
bool hg_base_covers(const struct hg_base *base, const char *name);

#endif
