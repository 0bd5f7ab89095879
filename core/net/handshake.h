/* TLS toward a receiver: what is offered, how its certificate is verified, and why that failed. */
#ifndef HG_NET_HANDSHAKE_H
#define HG_NET_HANDSHAKE_H

#include "net/transfer.h"

/* What may be resumed with one peer. Zeroed, it holds nothing. */
struct hg_ticket {
    SSL_SESSION *session;
    int64_t dated; /* monotonic: when its handshake began, or else when the last was revoked */
};

/* Drops its session, and refuses any that a handshake which has already begun may yet bring. */
void hg_ticket_revoke(struct hg_ticket *ticket);

/* One connection's use of a ticket. */
struct hg_handshake {
    struct hg_ticket *ticket;
    int64_t began;
};

/* It trusts the roots of its certificate store, which is empty at first. */
SSL_CTX *hg_handshake_context(void);

/*
 * For a transfer's new connection, or NULL if OpenSSL will not take its identity. `handshake` has
 * its ticket set, and both must outlive the connection.
 */
SSL *hg_handshake_prepare(struct hg_handshake *handshake, SSL_CTX *context,
                          const struct hg_transfer *transfer);

bool hg_handshake_chose_http2(const SSL *tls);

/*
 * Fails a transfer whose connection has ended, if TLS is to blame. `fault` is OpenSSL's error, or
 * 0 if it had none.
 */
void hg_handshake_blame(const SSL *tls, unsigned long fault, struct hg_transfer *transfer);

#endif
