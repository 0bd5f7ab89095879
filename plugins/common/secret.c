#include "common/secret.h"

#include "common/allocate.h"
#include "common/signing.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#define SHARED "whsec_"
#define PRIVATE "whsk_"
#define PUBLIC "whpk_"

enum { SHORTEST_SHARED = 24, LONGEST_SHARED = 75, FINGERPRINT = 8 };

/* A private key is its seed, usually with the public half after it. */
enum { HALF = 32, PAIR = 2 * HALF, SIGNATURE = 64 };

enum { TYPE_HMAC, TYPE_ED25519 };
static const char *const types[] = {[TYPE_HMAC] = "hmac", [TYPE_ED25519] = "ed25519", NULL};

const struct hg_option hg_secret_type_option = {
    .name = "key_type",
    .type = HG_OPTION_CHOICE,
    .choices = types,
    .fallback = "hmac",
    .help = "The kind of secret that hookgate makes; one of either kind may be given to it.",
};

static const struct hg_host *host_of(void *keeper)
{
    return ((struct hg_secret_keeper *)keeper)->host;
}

/* OpenSSL's errors are left on the thread, where they would be taken for a TLS connection's. */
static bool fail(const struct hg_host *host, const char *cause)
{
    host->fail(host, NULL, "%s", cause);
    ERR_clear_error();
    return false;
}

static bool read_public_half(const EVP_PKEY *key, unsigned char half[HALF])
{
    return key && EVP_PKEY_get_raw_public_key(key, half, &(size_t){HALF});
}

bool hg_secret_make(void *keeper, char secret[HG_SECRET_SIZE])
{
    const struct hg_host *host = host_of(keeper);
    unsigned char pair[PAIR];

    if (host->option(host, hg_secret_type_option.name)->integer == TYPE_HMAC)
        return hg_signing_make_secret(host, SHARED, HG_ENCODING_BASE64, secret);
    host->random(pair, HALF);

    EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, pair, HALF);
    bool made = read_public_half(key, pair + HALF);

    if (made)
        hg_encode(HG_ENCODING_BASE64, pair, PAIR, stpcpy(secret, PRIVATE));
    EVP_PKEY_free(key);
    explicit_bzero(pair, sizeof pair);
    return made || fail(host, "cannot make an Ed25519 key");
}

/* Each of these three reads what follows its prefix. */
static bool read_shared(struct hg_secret *key, const unsigned char *bytes, size_t size)
{
    if (size >= SHORTEST_SHARED && size <= LONGEST_SHARED)
        key->mac = hg_mac_open(key->host, "sha256", (struct hg_bytes){bytes, size});
    else
        key->host->fail(key->host, NULL,
                        "a secret is " SHARED " and the base64 of %d to %d bytes, or " PRIVATE
                        " and that of a private Ed25519 key",
                        SHORTEST_SHARED, LONGEST_SHARED);
    return key->mac;
}

static bool read_private(struct hg_secret *key, const unsigned char *bytes, size_t size)
{
    unsigned char half[HALF];

    if (size == HALF || size == PAIR)
        key->ed25519 = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, bytes, HALF);
    return (read_public_half(key->ed25519, half) &&
            (size == HALF || memcmp(half, bytes + HALF, HALF) == 0)) ||
           fail(key->host, "a private key is " PRIVATE " and the base64 of an Ed25519 seed of 32 "
                           "bytes, alone or followed by its own public key");
}

static bool read_public(struct hg_secret *key, const unsigned char *bytes, size_t size)
{
    if (size == HALF)
        key->ed25519 = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, bytes, HALF);
    return key->ed25519 || fail(key->host, "a public key is " PUBLIC " and the base64 of 32 bytes");
}

static void take_fingerprint(struct hg_secret *key, const char *base64)
{
    unsigned char half[HALF], hash[SHA256_DIGEST_LENGTH];
    char public[HG_ENCODED_SIZE(HALF)];

    if (read_public_half(key->ed25519, half)) {
        hg_encode(HG_ENCODING_BASE64, half, HALF, public);
        base64 = public;
    }
    SHA256((const unsigned char *)base64, strlen(base64), hash);
    hg_encode(HG_ENCODING_HEX, hash, FINGERPRINT, key->fingerprint);
}

static struct hg_secret *open_with(bool (*read)(struct hg_secret *, const unsigned char *, size_t),
                                   void *keeper, const char *base64)
{
    struct hg_secret *key = hg_allocate(sizeof *key);
    unsigned char bytes[HG_SECRET_SIZE];

    key->host = host_of(keeper);

    bool opened = read(key, bytes, hg_decode_base64(base64, bytes));

    explicit_bzero(bytes, sizeof bytes);
    if (!opened) {
        hg_secret_close(keeper, key);
        return NULL;
    }
    take_fingerprint(key, base64);
    return key;
}

void *hg_secret_open(void *keeper, const char *text)
{
    const char *private = hg_signing_skip_prefix(text, PRIVATE);

    return private != text ? open_with(read_private, keeper, private)
                           : open_with(read_shared, keeper, hg_signing_skip_prefix(text, SHARED));
}

void *hg_secret_open_public(void *keeper, const char *text)
{
    const char *public = hg_signing_skip_prefix(text, PUBLIC);

    return public != text ? open_with(read_public, keeper, public) : hg_secret_open(keeper, text);
}

bool hg_secret_public_half(void *keeper, void *key, char text[HG_SECRET_SIZE])
{
    const EVP_PKEY *ed25519 = ((struct hg_secret *)key)->ed25519;
    unsigned char half[HALF];

    if (!ed25519)
        return true;
    if (!read_public_half(ed25519, half))
        return fail(host_of(keeper), "cannot derive the public key");
    hg_encode(HG_ENCODING_BASE64, half, HALF, stpcpy(text, PUBLIC));
    return true;
}

void hg_secret_close(void *keeper, void *key)
{
    struct hg_secret *secret = key;

    hg_mac_close(keeper, secret->mac);
    EVP_PKEY_free(secret->ed25519);
    free(secret);
}

/* Ed25519 reads its message twice, so takes it only in one piece. */
static bool run_ed25519(EVP_PKEY *key, bool signs, const struct hg_bytes *parts, size_t count,
                        unsigned char *signature)
{
    EVP_MD_CTX *context = hg_must(EVP_MD_CTX_new());
    size_t size = 0;

    for (size_t i = 0; i < count; i++)
        size += parts[i].size;

    unsigned char *whole = hg_resize(NULL, size, 1), *end = whole;

    for (size_t i = 0; i < count; i++)
        if (parts[i].size > 0)
            end = mempcpy(end, parts[i].data, parts[i].size);

    bool succeeded =
        signs ? EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1 &&
                    EVP_DigestSign(context, signature, &(size_t){SIGNATURE}, whole, size) == 1
              : EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
                    EVP_DigestVerify(context, signature, SIGNATURE, whole, size) == 1;

    ERR_clear_error();
    EVP_MD_CTX_free(context);
    free(whole);
    return succeeded;
}

bool hg_secret_sign(const struct hg_secret *key, const struct hg_bytes *parts, size_t count,
                    char signature[HG_MAC_TEXT_SIZE])
{
    unsigned char bytes[SIGNATURE];

    if (key->mac)
        return hg_mac_sign(key->mac, parts, count, HG_ENCODING_BASE64, signature) > 0;
    if (!run_ed25519(key->ed25519, true, parts, count, bytes))
        return fail(key->host, "cannot compute an Ed25519 signature");
    hg_encode(HG_ENCODING_BASE64, bytes, sizeof bytes, signature);
    return true;
}

bool hg_secret_verify(const struct hg_secret *key, const struct hg_bytes *parts, size_t count,
                      struct hg_bytes claimed)
{
    char text[HG_MAC_TEXT_SIZE] = "";
    unsigned char bytes[HG_MAC_TEXT_SIZE];

    if (claimed.size < SHA256_DIGEST_LENGTH || claimed.size >= sizeof text)
        return false;
    if (key->mac)
        return hg_secret_sign(key, parts, count, text) && hg_mac_matches(text, claimed);
    memcpy(text, claimed.data, claimed.size);
    return hg_decode_base64(text, bytes) == SIGNATURE &&
           run_ed25519(key->ed25519, false, parts, count, bytes);
}
