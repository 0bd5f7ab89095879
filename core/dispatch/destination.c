#include "dispatch/destination.h"

#include "base/clock.h"
#include "base/header.h"
#include "base/text.h"
#include "catalog/headers.h"

#include <openssl/sha.h>
#include <string.h>
#include <strings.h>

struct collector {
    struct hg_headers headers;
    struct hg_buffer *lines;
};

static void add_line(struct hg_buffer *lines, const char *name, const char *value)
{
    hg_buffer_add_text(lines, name);
    hg_buffer_add_text(lines, ": ");
    hg_buffer_add(lines, value, strlen(value) + 1);
}

static bool open_keys(struct hg_destination *destination, struct hg_error *error)
{
    struct hg_secrets secrets = destination->endpoint->secrets;
    int64_t now = hg_clock_now();

    for (size_t i = 0; i < secrets.count; i++) {
        if (secrets.items[i].expires_ms <= now)
            continue;
        destination->keys[i] =
            hg_signer_open_key(destination->profile->signer, secrets.items[i].text, error);
        if (!destination->keys[i])
            return hg_fail(error, "the signer cannot use the secret: %s", error->text);
    }
    return true;
}

/* Any of an endpoint's headers may be a credential. */
static const char *name_credentials(const struct hg_endpoint *endpoint, struct hg_arena *arena)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    char hex[2 * sizeof digest + 1];

    hg_must(SHA256(endpoint->headers.data, endpoint->headers.size, digest));
    hg_text_hex(hex, digest, sizeof digest);
    return hg_arena_format(arena, "%s %s", hex, endpoint->auth ? endpoint->auth->revision : "");
}

static bool prepare_token_request(struct hg_destination *destination, struct hg_error *error)
{
    const struct hg_profile_settings *settings = destination->profile->settings;
    const struct hg_auth *auth = destination->endpoint->auth;
    struct hg_arena *arena = &destination->arena;
    struct hg_buffer headers = {0};
    struct hg_buffer body = {0};

    destination->token_url = hg_url_parse(auth->token_url, error);
    add_line(&headers, "user-agent", settings->user_agent);
    hg_oauth_write(&auth->oauth, &headers, &body);

    struct hg_post request = {
        .url = destination->token_url,
        .credentials = destination->credentials,
        .body = hg_arena_bytes(arena, (struct hg_bytes){body.data, body.size}),
        .headers = hg_arena_bytes(arena, (struct hg_bytes){headers.data, headers.size}),
        .timeout_ms = settings->timeout_ms,
        .wants_body = true,
    };
    destination->token_request = hg_arena_copy(arena, &request, sizeof request);
    hg_buffer_clear(&headers);
    hg_buffer_clear(&body);
    return destination->token_url;
}

static bool open_credentials(struct hg_destination *destination, struct hg_error *error)
{
    const struct hg_endpoint *endpoint = destination->endpoint;
    struct hg_refusal refusal = {0};

    if (!endpoint->auth && endpoint->headers.size == 0)
        return true;

    struct hg_credentials *credentials =
        hg_arena_allocate(&destination->arena, sizeof *credentials);
    credentials->name = name_credentials(endpoint, &destination->arena);
    destination->credentials = credentials;
    if (!endpoint->auth)
        return true;
    if (hg_auth_open_identity(endpoint->auth, &credentials->identity, &refusal))
        return !endpoint->auth->token_url || prepare_token_request(destination, error);
    hg_fail(error, "auth.%s %s", refusal.field, refusal.text);
    hg_refusal_clear(&refusal);
    return false;
}

struct hg_destination *hg_destination_new(const struct hg_endpoint *endpoint,
                                          const struct hg_profile *profile, bool own_url,
                                          struct hg_error *error)
{
    if (!profile) {
        hg_fail(error, "the endpoint's profile is not configured on this node");
        return NULL;
    }

    struct hg_destination *destination =
        hg_allocate(sizeof *destination + endpoint->secrets.count * sizeof(void *));

    hg_shared_keep(endpoint);
    hg_profiles_keep(profile->set);
    destination->references = 1;
    destination->endpoint = endpoint;
    destination->profile = profile;
    destination->url = own_url ? NULL : hg_url_parse(endpoint->url, error);
    if ((own_url || (destination->url && open_credentials(destination, error))) &&
        open_keys(destination, error))
        return destination;
    hg_destination_drop(destination);
    return NULL;
}

void hg_destination_drop(struct hg_destination *destination)
{
    if (!destination || --destination->references > 0)
        return;
    for (size_t i = 0; i < destination->endpoint->secrets.count; i++)
        if (destination->keys[i])
            hg_signer_close_key(destination->profile->signer, destination->keys[i]);
    if (destination->credentials)
        hg_identity_clear(&destination->credentials->identity);
    hg_url_free(destination->url);
    hg_url_free(destination->token_url);
    hg_arena_clear(&destination->arena);
    hg_profiles_close(destination->profile->set);
    hg_shared_drop(destination->endpoint);
    free(destination);
}

static void collect(struct hg_headers *headers, const char *name, const char *value)
{
    add_line(HG_CONTAINER(headers, struct collector, headers)->lines, name, value);
}

void hg_destination_add_headers(const struct hg_destination *destination, const struct hg_url *url,
                                const char *content_type, const char *token,
                                struct hg_buffer *lines)
{
    const struct hg_profile_settings *settings = destination->profile->settings;
    struct hg_bytes own = destination->url ? destination->endpoint->headers : (struct hg_bytes){0};
    bool authorized = token || url->user;

    add_line(lines, "content-type", content_type);
    add_line(lines, "user-agent", settings->user_agent);
    for (size_t i = 0; i < settings->headers->count; i++) {
        const struct hg_value *header = settings->headers->items[i];

        if (!hg_header_is_among(own, header->key) &&
            !(authorized && strcasecmp(header->key, "authorization") == 0))
            add_line(lines, header->key, header->text);
    }
    hg_buffer_add(lines, own.data, own.size);
    if (token) {
        hg_buffer_add_text(lines, "authorization: Bearer ");
        hg_buffer_add(lines, token, strlen(token) + 1);
    }
}

bool hg_destination_sign(const struct hg_destination *destination, struct hg_signing signing,
                         struct hg_buffer *lines, struct hg_error *error)
{
    struct hg_secrets secrets = destination->endpoint->secrets;
    struct collector collector = {.headers.add = collect, .lines = lines};
    void *live[HG_SECRET_LIMIT];

    signing.keys = live;
    signing.key_count = 0;
    for (size_t i = 0; i < secrets.count && signing.key_count < HG_SECRET_LIMIT; i++)
        if (destination->keys[i] && secrets.items[i].expires_ms > signing.now_ms)
            live[signing.key_count++] = destination->keys[i];

    return hg_signer_sign(destination->profile->signer, &signing, &collector.headers, error) ||
           hg_fail(error, "the signer failed: %s", error->text);
}
