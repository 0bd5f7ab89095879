/* HMAC with a prepared key: the key is hashed into its two pads once, not for every signature. */
#ifndef HG_COMMON_MAC_H
#define HG_COMMON_MAC_H

#include "common/encoding.h"

/* Room for the longest signature, as text. */
enum { HG_MAC_TEXT_SIZE = HG_ENCODED_SIZE(64) };

struct hg_mac;

/* `digest` is a name that OpenSSL knows. Returns NULL after host->fail(). */
struct hg_mac *hg_mac_open(const struct hg_host *host, const char *digest, struct hg_bytes key);

/* Fits hg_signer_operations.close_key. */
void hg_mac_close(void *signer, void *key);

/* Signs the parts as one. Returns the length of the text, or 0 after host->fail(). */
size_t hg_mac_sign(struct hg_mac *mac, const struct hg_bytes *parts, size_t count,
                   enum hg_encoding encoding, char text[HG_MAC_TEXT_SIZE]);

/* Whether `claimed` is exactly the text `expected`, in a time that depends only on its length. */
bool hg_mac_matches(const char *expected, struct hg_bytes claimed);

#endif
