#include "net/identity.h"

#include "base/clock.h"
#include "base/memory.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>
#include <time.h>

/* In DER, a little more than RSA with 4,096 bits. To sign with more would stall every lane. */
enum { KEY_SIZE_LIMIT = 2400 };

/* With no passphrase at all, an encrypted block would prompt on the terminal. */
#define NO_PASSPHRASE ""

static void free_certificates(STACK_OF(X509) * list)
{
    sk_X509_pop_free(list, X509_free);
}

static STACK_OF(X509) * read_certificates(const char *pem, struct hg_error *error)
{
    if (strstr(pem, "PRIVATE KEY")) {
        hg_fail(error, "holds a private key, and is not kept secret: give only certificates here");
        return NULL;
    }

    BIO *text = hg_must(BIO_new_mem_buf(pem, -1));
    STACK_OF(X509) *list = hg_must(sk_X509_new_null());

    for (X509 *next; (next = PEM_read_bio_X509(text, NULL, NULL, NO_PASSPHRASE));)
        if (!sk_X509_push(list, next))
            hg_out_of_memory();

    bool whole = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    BIO_free(text);
    if (whole && sk_X509_num(list) > 0)
        return list;
    hg_fail(error, "is not one or more certificates in PEM format, each from "
                   "-----BEGIN CERTIFICATE----- on a line of its own");
    free_certificates(list);
    return NULL;
}

bool hg_identity_read_chain(struct hg_identity *identity, const char *pem, struct hg_error *error)
{
    identity->chain = read_certificates(pem, error);
    return identity->chain;
}

bool hg_identity_read_key(struct hg_identity *identity, const char *pem, struct hg_error *error)
{
    BIO *text = hg_must(BIO_new_mem_buf(pem, -1));
    const char *fault = NULL;

    identity->key = PEM_read_bio_PrivateKey(text, NULL, NULL, NO_PASSPHRASE);
    if (!identity->key)
        fault = "is not an unencrypted private key in PEM format";
    else if (i2d_PrivateKey(identity->key, NULL) > KEY_SIZE_LIMIT)
        fault = "is too large: an RSA key may have up to 4,096 bits";
    else if (!X509_check_private_key(sk_X509_value(identity->chain, 0), identity->key))
        fault = "is not the key of the first certificate";
    ERR_clear_error();
    BIO_free(text);
    return !fault || hg_fail(error, "%s", fault);
}

bool hg_identity_read_authorities(struct hg_identity *identity, const char *pem,
                                  struct hg_error *error)
{
    STACK_OF(X509) *list = read_certificates(pem, error);

    if (!list)
        return false;
    identity->authorities = hg_must(X509_STORE_new());

    /* What is listed is trusted, be it an intermediate or the receiver's own certificate. */
    X509_STORE_set_flags(identity->authorities, X509_V_FLAG_PARTIAL_CHAIN);
    for (int i = 0; i < sk_X509_num(list); i++)
        X509_STORE_add_cert(identity->authorities, sk_X509_value(list, i));
    free_certificates(list);
    return true;
}

void hg_identity_clear(struct hg_identity *identity)
{
    free_certificates(identity->chain);
    EVP_PKEY_free(identity->key);
    X509_STORE_free(identity->authorities);
    *identity = (struct hg_identity){0};
}

int64_t hg_identity_expiry(const struct hg_identity *identity)
{
    struct tm parts;

    if (!ASN1_TIME_to_tm(X509_get0_notAfter(sk_X509_value(identity->chain, 0)), &parts))
        return 0;
    return HG_MAX(timegm(&parts), 0) * HG_SECOND;
}

bool hg_identity_apply(const struct hg_identity *identity, SSL *tls)
{
    if (identity->authorities && !SSL_set1_verify_cert_store(tls, identity->authorities))
        return false;
    if (!identity->chain)
        return true;

    bool taken = SSL_use_certificate(tls, sk_X509_value(identity->chain, 0)) &&
                 SSL_use_PrivateKey(tls, identity->key);

    for (int i = 1; taken && i < sk_X509_num(identity->chain); i++)
        taken = SSL_add1_chain_cert(tls, sk_X509_value(identity->chain, i));
    return taken;
}

bool hg_identity_is_usable(const struct hg_identity *identity, struct hg_error *error)
{
    SSL_CTX *context = hg_must(SSL_CTX_new(TLS_client_method()));
    SSL *tls = hg_must(SSL_new(context));
    bool usable = hg_identity_apply(identity, tls);
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());

    ERR_clear_error();
    SSL_free(tls);
    SSL_CTX_free(context);
    return usable || hg_fail(error, "cannot be used for TLS: %s", reason ? reason : "refused");
}
