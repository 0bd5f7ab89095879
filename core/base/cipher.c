#include "base/cipher.h"

#include "base/log.h"
#include "base/random.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <string.h>

enum { NONCE = 12, TAG = HG_CIPHER_OVERHEAD - NONCE };

struct hg_cipher {
    EVP_CIPHER_CTX *state;
};

static void require(bool done)
{
    if (!done) {
        hg_log(HG_LOG_ERROR, "OpenSSL cannot do AES-256-GCM or HMAC-SHA256");
        abort();
    }
}

struct hg_cipher_key hg_cipher_derive(const char *secret, struct hg_bytes purpose)
{
    struct hg_cipher_key key;

    require(HMAC(EVP_sha256(), secret, (int)strlen(secret), purpose.data, purpose.size, key.bytes,
                 NULL));
    return key;
}

struct hg_cipher *hg_cipher_new(struct hg_cipher_key key)
{
    struct hg_cipher *cipher = hg_allocate(sizeof *cipher);

    cipher->state = hg_must(EVP_CIPHER_CTX_new());
    require(EVP_EncryptInit_ex(cipher->state, EVP_aes_256_gcm(), NULL, key.bytes, NULL) == 1);
    return cipher;
}

void hg_cipher_free(struct hg_cipher *cipher)
{
    EVP_CIPHER_CTX_free(cipher->state);
    free(cipher);
}

static void transform(EVP_CIPHER_CTX *state, bool sealing, const uint8_t *nonce, const char *label,
                      struct hg_bytes in, uint8_t *out)
{
    int size;

    require(EVP_CipherInit_ex(state, NULL, NULL, NULL, nonce, sealing) == 1 &&
            EVP_CipherUpdate(state, NULL, &size, (const uint8_t *)label, (int)strlen(label)) == 1 &&
            EVP_CipherUpdate(state, out, &size, in.data, (int)in.size) == 1);
}

void hg_cipher_seal(struct hg_cipher *cipher, const char *label, struct hg_bytes plain, void *out)
{
    uint8_t *nonce = out;
    uint8_t *tag = nonce + NONCE + plain.size;

    hg_random_secret(nonce, NONCE);
    transform(cipher->state, true, nonce, label, plain, nonce + NONCE);
    require(EVP_CipherFinal_ex(cipher->state, tag, &(int){0}) == 1 &&
            EVP_CIPHER_CTX_ctrl(cipher->state, EVP_CTRL_GCM_GET_TAG, TAG, tag) == 1);
}

struct hg_bytes hg_cipher_open(struct hg_cipher *cipher, const char *label, struct hg_bytes sealed,
                               struct hg_arena *arena)
{
    if (sealed.size < HG_CIPHER_OVERHEAD)
        return (struct hg_bytes){0};

    const uint8_t *nonce = sealed.data;
    size_t size = sealed.size - HG_CIPHER_OVERHEAD;
    uint8_t *plain = hg_arena_allocate(arena, size + 1);
    uint8_t tag[TAG];

    memcpy(tag, nonce + NONCE + size, TAG);
    transform(cipher->state, false, nonce, label, (struct hg_bytes){nonce + NONCE, size}, plain);
    require(EVP_CIPHER_CTX_ctrl(cipher->state, EVP_CTRL_GCM_SET_TAG, TAG, tag) == 1);
    if (EVP_CipherFinal_ex(cipher->state, plain + size, &(int){0}) != 1)
        return (struct hg_bytes){0};
    return (struct hg_bytes){plain, size};
}
