/* A receiver's URL, taken apart once. Immutable. */
#ifndef HG_NET_URL_H
#define HG_NET_URL_H

#include "base/error.h"

enum { HG_URL_LIMIT = 2048 };

struct hg_url {
    bool secure;
    const char *origin; /* scheme://host:port, with the host in lower-case ASCII */
    const char *bare;   /* as written, less any credentials */
    const char *shown;  /* as written, with any password replaced by *** */
};

/* The error never repeats the URL, and reads as a whole sentence about it. */
struct hg_url *hg_url_parse(const char *text, struct hg_error *error);
void hg_url_free(struct hg_url *url);

#endif
