/* An instance of a signer plugin. Every call into one passes through here, and is checked. */
#ifndef HG_HOST_SIGNER_H
#define HG_HOST_SIGNER_H

#include "base/error.h"

#include <hookgate/signer.h>

struct hg_binding;
struct hg_signer;

struct hg_signer *hg_signer_open(const struct hg_binding *binding, struct hg_error *error);
void hg_signer_close(struct hg_signer *signer);

const struct hg_signer_traits *hg_signer_traits(const struct hg_signer *signer);

/* Whether the signer sets a header of this name, in any letter case. */
bool hg_signer_sets_header(const struct hg_signer *signer, const char *name);

bool hg_signer_make_secret(struct hg_signer *signer, char secret[HG_SECRET_SIZE],
                           struct hg_error *error);

/* Returns NULL if the signer cannot use the secret. */
void *hg_signer_open_key(struct hg_signer *signer, const char *secret, struct hg_error *error);
void hg_signer_close_key(struct hg_signer *signer, void *key);

/* What a receiver verifies with: the public half of a private key, or else the secret itself. */
bool hg_signer_receivers_key(struct hg_signer *signer, const char *secret,
                             char text[HG_SECRET_SIZE], struct hg_error *error);

/* Opens such a key, or a secret, for verifying alone. */
void *hg_signer_open_receivers_key(struct hg_signer *signer, const char *text,
                                   struct hg_error *error);

/* Only checked headers reach `headers->add`. After false, discard those that did. */
bool hg_signer_sign(struct hg_signer *signer, const struct hg_signing *signing,
                    struct hg_headers *headers, struct hg_error *error);

bool hg_signer_verify(struct hg_signer *signer, const struct hg_signing *signing,
                      struct hg_headers *headers, struct hg_error *error);

#endif
