/*
 * OpenSSL verifies the chain and the name, and a handshake cannot end unless both hold.
 *
 * A resumed session is not verified again. So only a full handshake leaves a ticket, and trust
 * cannot be handed on from one session to the next for longer than the pool keeps that.
 */
#include "net/handshake.h"

#include "base/clock.h"
#include "base/memory.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <string.h>

static const char untrusted[] = "certificate not signed by a trusted authority";

static const struct {
    long code;
    const char *words;
} certificate_faults[] = {
    {X509_V_ERR_CERT_HAS_EXPIRED, "certificate expired"},
    {X509_V_ERR_CERT_NOT_YET_VALID, "certificate not yet valid"},
    {X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT, "certificate is self-signed"},
    {X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN, untrusted},
    {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT, untrusted},
    {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY, untrusted},
    {X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE, untrusted},
};

static const char *describe(long code)
{
    for (size_t i = 0; i < HG_COUNT(certificate_faults); i++)
        if (certificate_faults[i].code == code)
            return certificate_faults[i].words;
    return NULL;
}

void hg_ticket_revoke(struct hg_ticket *ticket)
{
    SSL_SESSION_free(ticket->session);
    *ticket = (struct hg_ticket){.dated = hg_clock_monotonic()};
}

/* Here and where it is used, a copy: OpenSSL spoils a session that it has used or seen cut. */
static int keep_session(SSL *tls, SSL_SESSION *session)
{
    const struct hg_handshake *handshake = SSL_get_app_data(tls);
    struct hg_ticket *ticket = handshake->ticket;

    if (!SSL_session_reused(tls) && handshake->began > ticket->dated) {
        SSL_SESSION_free(ticket->session);
        *ticket = (struct hg_ticket){hg_must(SSL_SESSION_dup(session)), handshake->began};
    }
    return 0;
}

/* An endpoint's authorities and the roots are asked in turn: one store of both is a megabyte. */
static int verify(X509_STORE_CTX *first, void *context)
{
    X509_STORE *roots = SSL_CTX_get_cert_store(context);

    if (X509_verify_cert(first) > 0)
        return 1;
    if (X509_STORE_CTX_get0_store(first) == roots)
        return 0;

    X509_STORE_CTX *second = hg_must(X509_STORE_CTX_new());
    if (!X509_STORE_CTX_init(second, roots, X509_STORE_CTX_get0_cert(first),
                             X509_STORE_CTX_get0_untrusted(first)) ||
        !X509_VERIFY_PARAM_set1(X509_STORE_CTX_get0_param(second),
                                X509_STORE_CTX_get0_param(first)))
        hg_out_of_memory();

    bool trusted = X509_verify_cert(second) > 0;
    if (trusted || describe(X509_STORE_CTX_get_error(first)) == untrusted)
        X509_STORE_CTX_set_error(first, X509_STORE_CTX_get_error(second));
    X509_STORE_CTX_free(second);
    return trusted;
}

SSL_CTX *hg_handshake_context(void)
{
    static const unsigned char protocols[] = "\2h2\10http/1.1";
    SSL_CTX *context = hg_must(SSL_CTX_new(TLS_client_method()));

    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, verify, context);
    SSL_CTX_set_post_handshake_auth(context, 1);
    if (SSL_CTX_set_alpn_protos(context, protocols, sizeof protocols - 1) != 0)
        hg_out_of_memory();

    /* The status alone decides, so a body that is cut short can mislead nobody. */
    SSL_CTX_set_options(context, SSL_OP_ALL | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
    SSL_CTX_sess_set_new_cb(context, keep_session);
    return context;
}

/* OpenSSL's wildcards do not cover a label with an underscore, so the wildcard itself is named. */
static bool expect_wildcard(X509_VERIFY_PARAM *expected, const char *name)
{
    const char *parent = strchrnul(name, '.');

    if (!memchr(name, '_', (size_t)(parent - name)) || !*parent || !strchr(parent + 1, '.'))
        return true;

    char *wildcard = hg_format("*%s", parent);
    bool added = X509_VERIFY_PARAM_add1_host(expected, wildcard, 0);
    free(wildcard);
    return added;
}

static bool expect_host(SSL *tls, const struct hg_url *url)
{
    X509_VERIFY_PARAM *expected = SSL_get0_param(tls);

    if (url->address)
        return X509_VERIFY_PARAM_set1_ip_asc(expected, url->host);

    char *name = hg_copy_text(url->host);
    char *last = name + strlen(name) - 1;
    if (*last == '.')
        *last = '\0';
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);

    bool set = SSL_set_tlsext_host_name(tls, name) &&
               X509_VERIFY_PARAM_set1_host(expected, name, 0) && expect_wildcard(expected, name);
    free(name);
    return set;
}

SSL *hg_handshake_prepare(struct hg_handshake *handshake, SSL_CTX *context,
                          const struct hg_transfer *transfer)
{
    const struct hg_ticket *ticket = handshake->ticket;
    SSL *tls = hg_must(SSL_new(context));

    handshake->began = hg_clock_monotonic();
    if (!expect_host(tls, transfer->url) || !SSL_set_app_data(tls, handshake) ||
        (transfer->identity && !hg_identity_apply(transfer->identity, tls))) {
        SSL_free(tls);
        return NULL;
    }
    if (ticket->session) {
        SSL_SESSION *copy = hg_must(SSL_SESSION_dup(ticket->session));

        SSL_set_session(tls, copy);
        SSL_SESSION_free(copy);
    }
    SSL_set_connect_state(tls);
    return tls;
}

bool hg_handshake_chose_http2(const SSL *tls)
{
    const unsigned char *name;
    unsigned size;

    SSL_get0_alpn_selected(tls, &name, &size);
    return size == strlen("h2") && memcmp(name, "h2", size) == 0;
}

static void blame_certificate(long code, struct hg_transfer *transfer)
{
    if (code == X509_V_ERR_HOSTNAME_MISMATCH || code == X509_V_ERR_IP_ADDRESS_MISMATCH)
        hg_transfer_fail(transfer, HG_TRANSFER_FAILED, HG_OUTCOME_TLS,
                         "certificate is for another name than %s", transfer->url->host);
    else if (describe(code))
        hg_transfer_fail(transfer, HG_TRANSFER_FAILED, HG_OUTCOME_TLS, "%s", describe(code));
    else
        hg_transfer_fail(transfer, HG_TRANSFER_FAILED, HG_OUTCOME_TLS, "certificate refused: %s",
                         X509_verify_cert_error_string(code));
}

void hg_handshake_blame(const SSL *tls, unsigned long fault, struct hg_transfer *transfer)
{
    const char *reason = ERR_GET_LIB(fault) == ERR_LIB_SSL ? ERR_reason_error_string(fault) : NULL;

    /* In TLS 1.3 a server refuses a client's certificate after the client has begun to send. */
    bool in_handshake =
        !transfer->progress.begun || (reason && ERR_GET_REASON(fault) >= SSL_AD_REASON_OFFSET);

    if (SSL_get_verify_result(tls) != X509_V_OK)
        blame_certificate(SSL_get_verify_result(tls), transfer);
    else if (in_handshake && !transfer->progress.on_kept)
        hg_transfer_fail(transfer, HG_TRANSFER_FAILED, HG_OUTCOME_TLS, "TLS handshake failed: %s",
                         reason ? reason : "the connection was closed");
}
