/* What OpenSSL needs from files: the server's certificate, and the roots that the client trusts. */
#ifndef HG_NET_TLS_H
#define HG_NET_TLS_H

#include "base/error.h"

#include <openssl/ssl.h>

SSL_CTX *hg_tls_server_context(const char *cert_file, const char *key_file, struct hg_error *error);

/* For a connection that such a server has accepted. */
SSL *hg_tls_accept(SSL_CTX *context);

/* The system's roots, and those of `ca_file` unless it is NULL. */
X509_STORE *hg_tls_roots(const char *ca_file, struct hg_error *error);

#endif
