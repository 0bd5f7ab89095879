/* A receiver's URL, taken apart once. Immutable. */
#ifndef HG_NET_URL_H
#define HG_NET_URL_H

#include "base/address.h"
#include "base/error.h"

enum { HG_URL_LIMIT = 2048 };

struct hg_url {
    bool secure;
    const char *origin; /* scheme://host:port, with the host in lower-case ASCII */
    const char *bare;   /* as written, less any credentials */
    const char *shown;  /* as written, with *** for a password, or for a user name that has none */

    const char *host; /* as in the origin, less an IPv6 address's brackets */
    int port;
    const struct hg_address *address; /* or NULL if the host is a name */
    const char *target;               /* what is requested: the origin, the path and the query */
    const char *authority;       /* for the Host header: with no port, if that is the default */
    const char *path;            /* the target, less the origin */
    const char *user, *password; /* decoded; both NULL if there are no credentials */
};

/* The error never repeats the URL, and reads as a whole sentence about it. */
struct hg_url *hg_url_parse(const char *text, struct hg_error *error);
void hg_url_free(struct hg_url *url);

#endif
