#include "dispatch/destination.h"

#include "base/clock.h"
#include "catalog/headers.h"

#include <string.h>

struct collector {
    struct hg_headers headers;
    struct hg_buffer *lines;
};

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
    if ((own_url || destination->url) && open_keys(destination, error))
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
    if (destination->url)
        hg_url_free(destination->url);
    hg_profiles_close(destination->profile->set);
    hg_shared_drop(destination->endpoint);
    free(destination);
}

static void add_line(struct hg_buffer *lines, const char *name, const char *value)
{
    hg_buffer_add_text(lines, name);
    hg_buffer_add_text(lines, ": ");
    hg_buffer_add(lines, value, strlen(value) + 1);
}

static void collect(struct hg_headers *headers, const char *name, const char *value)
{
    add_line(HG_CONTAINER(headers, struct collector, headers)->lines, name, value);
}

static void add_plain_headers(const struct hg_destination *destination, const char *content_type,
                              struct hg_buffer *lines)
{
    const struct hg_profile_settings *settings = destination->profile->settings;
    struct hg_bytes own = destination->url ? destination->endpoint->headers : (struct hg_bytes){0};

    add_line(lines, "content-type", content_type);
    add_line(lines, "user-agent", settings->user_agent);
    for (size_t i = 0; i < settings->headers->count; i++) {
        const struct hg_value *header = settings->headers->items[i];

        if (!hg_headers_have(own, header->key))
            add_line(lines, header->key, header->text);
    }
    hg_buffer_add(lines, own.data, own.size);
}

bool hg_destination_sign(const struct hg_destination *destination, struct hg_signing signing,
                         const char *content_type, struct hg_buffer *lines, struct hg_error *error)
{
    struct hg_secrets secrets = destination->endpoint->secrets;
    struct collector collector = {.headers.add = collect, .lines = lines};
    void *live[HG_SECRET_LIMIT];

    signing.content_type = content_type;
    signing.keys = live;
    signing.key_count = 0;
    for (size_t i = 0; i < secrets.count && signing.key_count < HG_SECRET_LIMIT; i++)
        if (destination->keys[i] && secrets.items[i].expires_ms > signing.now_ms)
            live[signing.key_count++] = destination->keys[i];

    add_plain_headers(destination, content_type, lines);
    return hg_signer_sign(destination->profile->signer, &signing, &collector.headers, error) ||
           hg_fail(error, "the signer failed: %s", error->text);
}
