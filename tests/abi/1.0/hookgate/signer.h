/*
 * A signer makes and checks secrets, and turns a request into the headers that prove who sent it.
 * It runs on an event loop, so it must never block. A call that returns false or NULL first says
 * why through hg_host.fail().
 */
#ifndef HOOKGATE_SIGNER_H
#define HOOKGATE_SIGNER_H

#include <hookgate/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The longest secret, in bytes, with its terminating NUL. */
#define HG_SECRET_SIZE 1024

/*
 * A request to sign. For verify(), only `now_ms`, `url`, `target`, `body` and the keys are known,
 * and the other texts are empty.
 */
struct hg_signing {
    const char *message_id;
    const char *event_type;
    const char *application_id;
    const char *endpoint_id;
    int32_t attempt; /* from 1 */
    int64_t now_ms;
    const char *url; /* as the user wrote it, without credentials */
    struct hg_bytes body;
    void *const *keys; /* from open_key(): the live secrets, oldest first, at least one */
    size_t key_count;
    const char *target; /* the URL as requested: in ASCII, with no fragment, perhaps with a port */
    const char *content_type;
};

/* The headers of a request: sign() adds to them, and verify() reads them. */
struct hg_headers {
    /* Copies a header. `name` is one of hg_signer_traits.header_names. */
    void (*add)(struct hg_headers *headers, const char *name, const char *value);

    /* A received header, by its name in any letter case, or NULL. */
    const char *(*find)(struct hg_headers *headers, const char *name);
};

/* What the host must know of an instance before it signs. Valid until close(). */
struct hg_signer_traits {
    const char *const *header_names; /* NULL-terminated; users may not set these themselves */
    bool single_signature;           /* during a rotation, only the oldest live secret signs */
};

struct hg_signer_operations {
    const struct hg_signer_traits *(*traits)(void *signer);

    /* Writes a new random secret that open_key() accepts. */
    bool (*make_secret)(void *signer, char secret[HG_SECRET_SIZE]);

    /* Checks a secret and prepares it for use. The key is used with this instance only. */
    void *(*open_key)(void *signer, const char *secret);
    void (*close_key)(void *signer, void *key);

    bool (*sign)(void *signer, const struct hg_signing *signing, struct hg_headers *headers);

    /* Whether a received request is fresh and was signed with one of the keys. */
    bool (*verify)(void *signer, const struct hg_signing *signing, struct hg_headers *headers);

    /*
     * Optional, and both or neither: for private keys. The first writes the public key, which the
     * API then shows in place of the secret; for a secret that is shared, it writes nothing.
     */
    bool (*public_key)(void *signer, void *key, char text[HG_SECRET_SIZE]);

    /* As open_key(), but it takes a public key too. Its result is only given to verify(). */
    void *(*open_public_key)(void *signer, const char *text);
};

#ifdef __cplusplus
}
#endif

#endif
