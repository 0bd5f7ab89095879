#include "net/tls.h"

#include "base/memory.h"

#include <openssl/err.h>
#include <string.h>

/* The first error in OpenSSL's queue is the cause; the rest are its callers giving up. */
static void fail_on_file(const char *what, const char *file, struct hg_error *error)
{
    unsigned long code = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);

    hg_fail(error, "cannot use %s as %s in PEM format: %s", file, what,
            reason ? reason : "unreadable");
    ERR_clear_error();
}

SSL_CTX *hg_tls_server_context(const char *cert_file, const char *key_file, struct hg_error *error)
{
    SSL_CTX *context = hg_must(SSL_CTX_new(TLS_server_method()));

    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);

    /* Tickets resume sessions with no memory held here. */
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);

    /* With no passphrase at all, an encrypted key would prompt on the terminal. */
    SSL_CTX_set_default_passwd_cb_userdata(context, "");

    if (!SSL_CTX_use_certificate_chain_file(context, cert_file))
        fail_on_file("a TLS certificate", cert_file, error);
    else if (!SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) ||
             !SSL_CTX_check_private_key(context))
        fail_on_file("the certificate's unencrypted key", key_file, error);
    else
        return context;
    SSL_CTX_free(context);
    return NULL;
}

SSL *hg_tls_accept(SSL_CTX *context)
{
    SSL *tls = hg_must(SSL_new(context));

    SSL_set_accept_state(tls);
    return tls;
}

X509_STORE *hg_tls_roots(const char *ca_file, struct hg_error *error)
{
    X509_STORE *roots = hg_must(X509_STORE_new());

    X509_STORE_set_default_paths(roots);
    if (ca_file && !X509_STORE_load_file(roots, ca_file)) {
        fail_on_file("egress.ca_file, a list of certificates", ca_file, error);
        X509_STORE_free(roots);
        return NULL;
    }
    return roots;
}
