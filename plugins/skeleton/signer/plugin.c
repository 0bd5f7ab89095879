/*
 * A signer that sends the HMAC-SHA256 of the body, in hex, in one header. <hookgate/signer.h> has
 * the contract, and all else that could be signed.
 */
#include <hookgate/signer.h>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_SECRET = 16, MAC_SIZE = 32, HEX_SIZE = 2 * MAC_SIZE + 1 };

static const struct hg_option header = {
    .name = "header",
    .type = HG_OPTION_TEXT,
    .fallback = "X-Signature",
    .help = "The header that carries the signature.",
};

struct signer {
    const struct hg_host *host;
    const char *header_names[2];
    struct hg_signer_traits traits;
};

static bool fail(const struct hg_host *host, const char *cause)
{
    host->fail(host, NULL, "%s", cause);
    return false;
}

static void *open_signer(const struct hg_host *host)
{
    struct signer *signer = calloc(1, sizeof *signer);

    if (!signer) {
        fail(host, "out of memory");
        return NULL;
    }
    signer->host = host;
    signer->header_names[0] = host->option(host, header.name)->text;
    signer->traits = (struct hg_signer_traits){signer->header_names, .single_signature = true};
    return signer;
}

static const struct hg_signer_traits *traits(void *instance)
{
    return &((struct signer *)instance)->traits;
}

static void write_hex(const unsigned char bytes[MAC_SIZE], char hex[HEX_SIZE])
{
    for (size_t i = 0; i < MAC_SIZE; i++)
        snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
}

static bool make_secret(void *instance, char secret[HG_SECRET_SIZE])
{
    const struct signer *signer = instance;
    unsigned char bytes[MAC_SIZE];

    signer->host->random(bytes, sizeof bytes);
    write_hex(bytes, secret);
    return true;
}

/* Here a key is just a copy of the secret. */
static void *open_key(void *instance, const char *secret)
{
    const struct signer *signer = instance;
    char *key = NULL;

    if (strlen(secret) < SHORTEST_SECRET)
        fail(signer->host, "a secret is at least 16 characters long");
    else if (!(key = strdup(secret)))
        fail(signer->host, "out of memory");
    return key;
}

static void close_key(void *instance, void *key)
{
    (void)instance;
    OPENSSL_cleanse(key, strlen(key));
    free(key);
}

static bool compute(const struct signer *signer, const char *key, struct hg_bytes body,
                    char hex[HEX_SIZE])
{
    unsigned char mac[MAC_SIZE];

    if (!HMAC(EVP_sha256(), key, (int)strlen(key), body.data, body.size, mac, NULL))
        return fail(signer->host, "cannot compute an HMAC");
    write_hex(mac, hex);
    return true;
}

static bool sign(void *instance, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct signer *signer = instance;
    char signature[HEX_SIZE];

    if (!compute(signer, signing->keys[0], signing->body, signature))
        return false;
    headers->add(headers, signer->header_names[0], signature);
    return true;
}

static bool verify(void *instance, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct signer *signer = instance;
    const char *claimed = headers->find(headers, signer->header_names[0]);
    char expected[HEX_SIZE];

    if (!claimed || strlen(claimed) != HEX_SIZE - 1)
        return fail(signer->host, "the signature is missing, or of the wrong length");
    for (size_t i = 0; i < signing->key_count; i++) {
        if (!compute(signer, signing->keys[i], signing->body, expected))
            return false;
        if (CRYPTO_memcmp(claimed, expected, HEX_SIZE) == 0)
            return true;
    }
    return fail(signer->host, "the signature does not match the secret");
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_option *const options[] = {&header, NULL};
    static const struct hg_signer_operations operations = {
        .traits = traits,
        .make_secret = make_secret,
        .open_key = open_key,
        .close_key = close_key,
        .sign = sign,
        .verify = verify,
    };
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_SIGNER,
        .name = "PLUGIN-NAME",
        .summary = "Sends the HMAC-SHA256 of the body in one header.",
        .options = options,
        .open = open_signer,
        .close = free,
        .operations = &operations,
        .operations_size = sizeof operations,
    };

    return &plugin;
}
