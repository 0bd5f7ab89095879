#include "common/mac.h"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <string.h>

/*
 * Before OpenSSL 3.0.3, which Ubuntu 22.04 predates, starting again without giving the key
 * succeeds, and then computes a wrong result.
 */
#define FIRST_TO_REUSE_KEYS 0x30000030UL

struct hg_mac {
    const struct hg_host *host;
    EVP_MAC_CTX *context;
    size_t key_size;
    unsigned char key[];
};

/* OpenSSL's errors are left on the thread, where they would be taken for a TLS connection's. */
static void report(const struct hg_host *host)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());

    host->fail(host, NULL, "cannot compute an HMAC: %s", reason ? reason : "out of memory");
    ERR_clear_error();
}

struct hg_mac *hg_mac_open(const struct hg_host *host, const char *digest, struct hg_bytes key)
{
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, (char *)digest, 0),
        OSSL_PARAM_construct_end(),
    };
    struct hg_mac *mac = OPENSSL_zalloc(sizeof *mac + key.size);
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, OSSL_MAC_NAME_HMAC, NULL);

    if (mac && algorithm) {
        mac->host = host;
        mac->context = EVP_MAC_CTX_new(algorithm);
        mac->key_size = key.size;
        memcpy(mac->key, key.data, key.size);
    }
    EVP_MAC_free(algorithm);
    if (mac && mac->context && EVP_MAC_init(mac->context, mac->key, key.size, parameters))
        return mac;
    report(host);
    hg_mac_close(NULL, mac);
    return NULL;
}

void hg_mac_close(void *signer, void *key)
{
    struct hg_mac *mac = key;

    (void)signer;
    if (!mac)
        return;
    EVP_MAC_CTX_free(mac->context);
    OPENSSL_clear_free(mac, sizeof *mac + mac->key_size);
}

size_t hg_mac_sign(struct hg_mac *mac, const struct hg_bytes *parts, size_t count,
                   enum hg_encoding encoding, char text[HG_MAC_TEXT_SIZE])
{
    unsigned char result[EVP_MAX_MD_SIZE];
    size_t size;
    bool sound = OpenSSL_version_num() >= FIRST_TO_REUSE_KEYS
                     ? EVP_MAC_init(mac->context, NULL, 0, NULL)
                     : EVP_MAC_init(mac->context, mac->key, mac->key_size, NULL);

    for (size_t i = 0; sound && i < count; i++)
        sound = EVP_MAC_update(mac->context, parts[i].data, parts[i].size);
    if (sound && EVP_MAC_final(mac->context, result, &size, sizeof result))
        return hg_encode(encoding, result, size, text);
    report(mac->host);
    return 0;
}

bool hg_mac_matches(const char *expected, struct hg_bytes claimed)
{
    return claimed.size == strlen(expected) &&
           CRYPTO_memcmp(expected, claimed.data, claimed.size) == 0;
}
