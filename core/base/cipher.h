/* AES-256-GCM, with a random nonce for each use. If OpenSSL cannot do it, the program aborts. */
#ifndef HG_BASE_CIPHER_H
#define HG_BASE_CIPHER_H

#include "base/arena.h"

enum { HG_CIPHER_OVERHEAD = 12 + 16 }; /* the nonce before the text, and the tag after it */

struct hg_cipher_key {
    uint8_t bytes[32];
};

/* A key that only those who know both texts can make. It does not strengthen a guessable one. */
struct hg_cipher_key hg_cipher_derive(const char *secret, struct hg_bytes purpose);

/* A key made ready, for one thread at a time. */
struct hg_cipher;

struct hg_cipher *hg_cipher_new(struct hg_cipher_key key);
void hg_cipher_free(struct hg_cipher *cipher);

/*
 * Writes HG_CIPHER_OVERHEAD more bytes than `plain` has. They can be opened only with the same
 * `label`, which is not stored.
 */
void hg_cipher_seal(struct hg_cipher *cipher, const char *label, struct hg_bytes plain, void *out);

/* The data is NULL if the key or the label is another, or a byte has been changed. */
struct hg_bytes hg_cipher_open(struct hg_cipher *cipher, const char *label, struct hg_bytes sealed,
                               struct hg_arena *arena);

#endif
