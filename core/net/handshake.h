/* TLS toward a receiver: what is offered, how its certificate is verified, and why that failed. */
#ifndef HG_NET_HANDSHAKE_H
#define HG_NET_HANDSHAKE_H

#include "net/transfer.h"

/* What may be resumed with one peer. Zeroed, it holds nothing. */
struct hg_ticket {
    SSL_SESSION *session;
    int64_t verified_at; /* monotonic */
};

void hg_ticket_clear(struct hg_ticket *ticket);

/* It trusts the roots of its certificate store, which is empty at first. */
SSL_CTX *hg_handshake_context(void);

/*
 * For a transfer's new connection, or NULL if OpenSSL will not take its identity. `ticket` is used
 * and renewed, and must outlive the connection.
 */
SSL *hg_handshake_prepare(SSL_CTX *context, const struct hg_transfer *transfer,
                          struct hg_ticket *ticket);

bool hg_handshake_chose_http2(const SSL *tls);

/*
 * Fails a transfer whose connection has ended, if TLS is to blame. `fault` is OpenSSL's error, or
 * 0 if it had none.
 */
void hg_handshake_blame(const SSL *tls, unsigned long fault, struct hg_transfer *transfer);

#endif
