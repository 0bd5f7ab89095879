/* One POST in libcurl's hands: a reusable easy handle, what it may connect to, and how it ended. */
#ifndef HG_NET_TRANSFER_H
#define HG_NET_TRANSFER_H

#include "base/arena.h"
#include "net/client.h"
#include "net/pool.h"
#include "net/response.h"

#include <openssl/x509.h>

struct hg_transfer {
    CURL *easy;
    const struct hg_guard *guard;
    X509_STORE **roots;                             /* the client's, which a reload replaces */
    void (*answered)(struct hg_transfer *transfer); /* the reply's headers have ended */

    const struct hg_url *url;
    const struct hg_identity *identity; /* or NULL */
    const char *peer; /* its origin and credentials: the name of the channels that it may use */
    struct hg_channel *channel; /* set by the caller before the transfer runs */
    struct hg_arena arena;      /* the request's headers */
    struct hg_response response;
    unsigned sends;          /* libcurl repeats a request when a kept connection dies under it */
    int socket_error;        /* errno, if a socket could not be made */
    struct hg_error refusal; /* the guard's */
    char detail[CURL_ERROR_SIZE];
};

/* The transfer is its easy handle's CURLOPT_PRIVATE, and must stay in place. */
void hg_transfer_open(struct hg_transfer *transfer, const struct hg_guard *guard,
                      X509_STORE **roots);
void hg_transfer_close(struct hg_transfer *transfer);

void hg_transfer_prepare(struct hg_transfer *transfer, const struct hg_post *post);

/* Forgets the POST, to be prepared for another. */
void hg_transfer_rewind(struct hg_transfer *transfer);

#endif
