/*
 * An endpoint's lane is named "<application>/<endpoint>". Messages with a URL of their own have a
 * lane for each origin, "<application>/default/<origin>", so that one that fails holds up no other.
 */
#include "dispatch/route.h"

#include "base/buffer.h"
#include "base/random.h"
#include "dispatch/envelope.h"
#include "dispatch/message.h"

#include <string.h>

/* Under any profile. Svix's has only the first and the last. */
static const struct hg_texts operational_envelope = {
    (const char *const[]){"type", "id", "timestamp", "data"}, 4};

static bool takes_type(struct hg_texts patterns, const char *event_type)
{
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        size_t length = strcspn(pattern, "*");

        if (strncmp(pattern, event_type, length) == 0 && (pattern[length] || !event_type[length]))
            return true;
    }
    return patterns.count == 0;
}

static bool takes_channel(struct hg_texts wanted, const cJSON *channels)
{
    for (size_t i = 0; channels && i < wanted.count; i++)
        for (const cJSON *channel = channels->child; channel; channel = channel->next)
            if (strcmp(wanted.items[i], channel->valuestring) == 0)
                return true;
    return wanted.count == 0;
}

bool hg_route_matches(const struct hg_endpoint *endpoint, const char *event_type,
                      const cJSON *channels)
{
    return endpoint->url && !endpoint->disabled && takes_type(endpoint->event_types, event_type) &&
           takes_channel(endpoint->channels, channels);
}

bool hg_route_is_own_url(const char *lane)
{
    return strstr(lane, "://");
}

static void name_lane(const struct hg_route *route, struct hg_buffer *name)
{
    struct hg_error error = {0};
    struct hg_url *url = route->own_url ? hg_url_parse(route->own_url, &error) : NULL;

    hg_buffer_add_text(name, route->application->entry.id);
    hg_buffer_add_text(name, "/");
    hg_buffer_add_text(name, route->endpoint->entry.id);
    if (route->own_url)
        hg_buffer_format(name, "/%s", url ? url->origin : "://");
    if (url)
        hg_url_free(url);
    hg_error_clear(&error);
}

static void add_job(const struct hg_delivery *delivery, int64_t due_ms, bool manual,
                    struct hg_write *write)
{
    struct hg_job job = {
        .lane = delivery->lane,
        .name = {delivery->sequence, manual ? (int64_t)(hg_random_bits() >> 1 | 1) : 0},
        .endpoint = delivery->endpoint,
        .due_ms = due_ms,
    };

    hg_write_add(write, &(struct hg_row){.job = &job});
}

bool hg_route_add(const struct hg_view *view, const struct hg_message *message,
                  const struct hg_route *route, struct hg_write *write, struct hg_refusal *refusal)
{
    const struct hg_profile *profile = hg_view_profile(
        view, hg_endpoint_profile_name(route->application, route->endpoint), refusal);

    if (!profile)
        return false;

    struct hg_envelope envelope = hg_envelope_of(
        route->application->operational ? operational_envelope : profile->settings->envelope,
        message);
    if (*envelope.text && !hg_message_is_json(message))
        return hg_refuse_field(refusal, "transformationsParams.rawPayload",
                               "must be JSON, as the profile \"%s\" puts it in an envelope",
                               profile->settings->name);

    struct hg_buffer lane = {0};
    name_lane(route, &lane);

    struct hg_delivery delivery = {
        .sequence = message->sequence,
        .endpoint = route->endpoint->entry.id,
        .lane = lane.data,
        .envelope = envelope.text,
        .status = HG_DELIVERY_PENDING,
        .next_ms = route->manual ? HG_NEVER : route->due_ms,
    };
    hg_write_add(write, &(struct hg_row){.delivery = &delivery});
    add_job(&delivery, route->due_ms, route->manual, write);
    hg_buffer_clear(&lane);
    return true;
}

void hg_route_again(const struct hg_delivery *delivery, int64_t due_ms, struct hg_write *write)
{
    add_job(delivery, due_ms, true, write);
}
