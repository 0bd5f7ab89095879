/*
 * Keys as Standard Webhooks spells them: whsec_ is shared, for HMAC-SHA256; whsk_ is a private
 * Ed25519 key, and whpk_ its public half. Base64 follows each prefix. Signatures are base64 too.
 */
#ifndef HG_COMMON_SECRET_H
#define HG_COMMON_SECRET_H

#include "common/mac.h"

#include <hookgate/signer.h>

struct hg_secret {
    const struct hg_host *host;
    struct hg_mac *mac; /* one of these two is NULL */
    struct evp_pkey_st *ed25519;
    char fingerprint[HG_ENCODED_SIZE(8)]; /* of the base64 that the receiver holds */
};

extern const struct hg_option hg_secret_type_option;

/* What a signer's instance begins with, if it takes the operations below. */
struct hg_secret_keeper {
    const struct hg_host *host;
};

bool hg_secret_make(void *keeper, char secret[HG_SECRET_SIZE]);
void *hg_secret_open(void *keeper, const char *text);
void *hg_secret_open_public(void *keeper, const char *text);
bool hg_secret_public_half(void *keeper, void *key, char text[HG_SECRET_SIZE]);
void hg_secret_close(void *keeper, void *key);

#define HG_SECRET_OPERATIONS                                                                 \
    .make_secret = hg_secret_make, .open_key = hg_secret_open, .close_key = hg_secret_close, \
    .public_key = hg_secret_public_half, .open_public_key = hg_secret_open_public

/* Signs the parts as one. Returns false after host->fail(). */
bool hg_secret_sign(const struct hg_secret *key, const struct hg_bytes *parts, size_t count,
                    char signature[HG_MAC_TEXT_SIZE]);

/* Whether `claimed` is this key's signature of the parts. */
bool hg_secret_verify(const struct hg_secret *key, const struct hg_bytes *parts, size_t count,
                      struct hg_bytes claimed);

#endif
