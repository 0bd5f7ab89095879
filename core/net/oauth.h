/* OAuth2's client credentials grant (RFC 6749, section 4.4): its request and its reply. Pure. */
#ifndef HG_NET_OAUTH_H
#define HG_NET_OAUTH_H

#include "base/buffer.h"
#include "net/client.h"

struct hg_oauth_client {
    const char *id, *secret;
    const char *scope, *audience; /* or NULL */
    bool in_body;                 /* client_secret_post, and not client_secret_basic */
};

struct hg_oauth_token {
    char *text; /* fit for a header; the caller frees it */
    int64_t life_ms;
};

/* Appends the request's headers, as the client takes them, and its body. */
void hg_oauth_write(const struct hg_oauth_client *client, struct hg_buffer *headers,
                    struct hg_buffer *body);

/* The error repeats nothing that the server wrote, which may echo a secret, but a known code. */
bool hg_oauth_read(const struct hg_post_result *reply, struct hg_oauth_token *token,
                   struct hg_error *error);

/* A copy of what a receiver said, for the caller to free, with stars where it quotes the token. */
char *hg_oauth_mask(struct hg_bytes text, const char *token);

#endif
