/* What one endpoint adds to a TLS handshake: a client certificate, and authorities of its own. */
#ifndef HG_NET_IDENTITY_H
#define HG_NET_IDENTITY_H

#include "base/error.h"

#include <openssl/ssl.h>

/* Zeroed, it adds nothing. */
struct hg_identity {
    STACK_OF(X509) * chain; /* the client's certificate, then its issuers */
    EVP_PKEY *key;
    X509_STORE *authorities;
};

/*
 * Each reads PEM, and the key comes after its chain. An error is the end of a sentence about the
 * text ("is ...", "holds ..."), and repeats none of it.
 */
bool hg_identity_read_chain(struct hg_identity *identity, const char *pem, struct hg_error *error);
bool hg_identity_read_key(struct hg_identity *identity, const char *pem, struct hg_error *error);
bool hg_identity_read_authorities(struct hg_identity *identity, const char *pem,
                                  struct hg_error *error);

void hg_identity_clear(struct hg_identity *identity);

/* When the client's certificate expires. */
int64_t hg_identity_expiry(const struct hg_identity *identity);

/* Whether OpenSSL would present the certificate: it refuses weak keys and digests. */
bool hg_identity_is_usable(const struct hg_identity *identity, struct hg_error *error);

/* Adds it to a connection, which takes its own references to the parts. */
bool hg_identity_apply(const struct hg_identity *identity, SSL *tls);

#endif
