#include "dispatch/publish.h"

#include "base/clock.h"
#include "base/header.h"
#include "base/id.h"
#include "base/scanner.h"
#include "dispatch/message.h"
#include "dispatch/route.h"
#include "store/census.h"

#include <inttypes.h>
#include <string.h>

#define PARAMETERS HG_MESSAGE_PARAMETERS

struct draft {
    const struct hg_view *view;
    const struct hg_publication *publication;
    struct hg_refusal *refusal;
    struct hg_arena arena;
    cJSON *attributes;
    bool binds; /* its subject to its URL */
    struct hg_message message;
};

static const cJSON *parameters_of(const struct draft *draft)
{
    return hg_json_get(draft->publication->body, PARAMETERS);
}

/* A field that may also stand among the parameters. */
static bool lift(struct draft *draft, const char *name)
{
    const char *inner = hg_json_text(parameters_of(draft), name);
    const char *outer = hg_json_text(draft->attributes, name);

    if (inner && outer && strcmp(inner, outer) != 0)
        return hg_refuse_field(draft->refusal, name, "differs from the one in " PARAMETERS);
    if (inner)
        hg_json_set_text(draft->attributes, name, inner);
    return true;
}

/* A URL that comes from the subject is written down, so that a resend goes where the first did. */
static void follow_subject(struct draft *draft)
{
    const char *subject = hg_json_text(draft->attributes, "subject");

    draft->binds = subject && hg_json_text(draft->attributes, "webhookUrl");
    if (subject && !draft->binds)
        hg_json_set_text(
            draft->attributes, "webhookUrl",
            hg_subjects_find(draft->publication->subjects, draft->message.application, subject));
}

static bool take_raw_payload(struct draft *draft, const char *raw)
{
    const char *type = hg_json_text(hg_json_get(parameters_of(draft), "headers"), "content-type");
    const char *fault = type ? hg_header_check_value(type) : NULL;

    if (fault)
        return hg_refuse_field(draft->refusal, PARAMETERS ".headers.content-type", "%s", fault);
    if (type)
        hg_json_set_text(draft->attributes, "contentType", type);
    draft->message.payload = (struct hg_bytes){raw, strlen(raw)};
    if (!hg_scan_is_json(draft->message.payload))
        hg_json_set(draft->attributes, "notJson", cJSON_CreateTrue());
    return true;
}

static bool take_payload(struct draft *draft)
{
    const char *raw = hg_json_text(parameters_of(draft), "rawPayload");
    int64_t limit = draft->view->settings->api.max_payload;

    draft->message.payload = hg_scan_payload(hg_json_get(draft->publication->body, "payload"));
    if (raw && !take_raw_payload(draft, raw))
        return false;
    if (!raw && hg_json_get(parameters_of(draft), "headers"))
        return hg_refuse_field(draft->refusal, PARAMETERS ".headers", "needs a rawPayload");
    if ((int64_t)draft->message.payload.size > limit)
        return hg_refuse(draft->refusal, 413, "payload_too_large",
                         "the payload has %zu bytes; the limit (api.max_payload) is %" PRId64,
                         draft->message.payload.size, limit);
    return true;
}

static int64_t expiry(int64_t created_ms, int64_t retention_ms)
{
    return retention_ms > HG_NEVER - created_ms ? HG_NEVER : created_ms + retention_ms;
}

/* Retention follows the application's profile; a message can only shorten it. */
static bool set_retention(struct draft *draft)
{
    const struct hg_profile *profile =
        hg_view_profile(draft->view, draft->publication->application->profile, draft->refusal);
    const cJSON *body = draft->publication->body;
    int64_t asked = hg_json_integer(body, "payloadRetentionHours", 0) * HG_HOUR;

    if (!profile)
        return false;

    /* Some SDKs always send the period, so the hours, if given, are what the caller meant. */
    if (asked == 0)
        asked = hg_json_integer(body, "payloadRetentionPeriod", 0) * HG_DAY;

    struct hg_message *message = &draft->message;
    int64_t retention = HG_MIN(profile->settings->payload_retention_ms, asked ? asked : HG_NEVER);
    message->payload_expires_ms = expiry(message->created_ms, retention);
    message->history_expires_ms =
        expiry(message->created_ms, profile->settings->history_retention_ms);
    return true;
}

static void add_labels(struct draft *draft, const char *field)
{
    struct hg_message *message = &draft->message;
    const cJSON *list = hg_json_get(draft->attributes, field);

    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const char **labels =
            hg_arena_extend(&draft->arena, message->labels, message->label_count, sizeof *labels);

        labels[message->label_count++] = hg_message_label(&draft->arena, field, item->valuestring);
        message->labels = labels;
    }
}

static bool compose(struct draft *draft)
{
    cJSON *body = draft->publication->body;

    if (!hg_fields_edit(draft->view, hg_message_fields, draft->attributes, body, HG_EDIT_CREATE,
                        draft->refusal) ||
        !lift(draft, "webhookUrl") || !lift(draft, "subject") || !take_payload(draft) ||
        !set_retention(draft))
        return false;

    follow_subject(draft);
    if (draft->publication->tested)
        hg_json_set(draft->attributes, "test", cJSON_CreateTrue());
    draft->message.event_type = hg_json_text(body, "eventType");
    add_labels(draft, "channels");
    add_labels(draft, "tags");
    if (draft->attributes->child)
        draft->message.attributes = hg_json_print(&draft->arena, draft->attributes);
    return true;
}

static bool route(const struct draft *draft, struct hg_write *write)
{
    const struct hg_message *message = &draft->message;
    const cJSON *channels = hg_json_get(draft->attributes, "channels");
    struct hg_entries endpoints =
        hg_catalog_list(draft->view->catalog, HG_KIND_ENDPOINT, message->application);
    struct hg_route route = {
        .application = draft->publication->application,
        .own_url = hg_json_text(draft->attributes, "webhookUrl"),
        .due_ms = HG_MAX(hg_json_time(draft->attributes, "deliverAt", 0), hg_clock_now()),
    };

    if (draft->publication->tested) {
        route.endpoint = draft->publication->tested;
        route.due_ms = HG_DUE_FIRST; /* somebody is waiting to see it */
        route.manual = true;
        return hg_route_add(draft->view, message, &route, write, draft->refusal);
    }
    for (size_t i = 0; i < endpoints.count; i++) {
        route.endpoint = (const struct hg_endpoint *)endpoints.items[i];

        bool owed = route.own_url ? hg_endpoint_is_default(route.endpoint)
                                  : hg_route_matches(route.endpoint, message->event_type, channels);
        if (owed && !hg_route_add(draft->view, message, &route, write, draft->refusal))
            return false;
    }
    return true;
}

/* Returns whether the claim is already known to fail. */
static bool claim_event_id(const struct draft *draft, struct hg_write *write)
{
    const struct hg_message *message = &draft->message;
    const char *event_id = hg_json_text(draft->attributes, "eventId");

    if (!event_id)
        return false;

    struct hg_key key = {
        .hash = hg_message_event_key(message->application, event_id),
        .value = {&message->id, sizeof message->id},
        .expires_ms = message->history_expires_ms,
        .action = HG_KEY_CLAIM,
    };
    hg_write_add(write, &(struct hg_row){.key = &key});
    return hg_subjects_claim_event(draft->publication->subjects, key.hash);
}

struct hg_write *hg_publish(const struct hg_view *view, const struct hg_publication *publication,
                            struct hg_refusal *refusal)
{
    struct draft draft = {
        .view = view,
        .publication = publication,
        .refusal = refusal,
        .attributes = cJSON_CreateObject(),
        .message.id = publication->id,
        .message.application = publication->application->entry.id,
        .message.created_ms = publication->created_ms,
        .message.attributes = {"", 0},
    };
    struct hg_write *write = hg_view_write(view, draft.message.application);

    if (compose(&draft) && route(&draft, write)) {
        hg_write_add(write, &(struct hg_row){.message = &draft.message, .key = publication->claim});

        bool repeat = claim_event_id(&draft, write);
        if (draft.binds)
            hg_subjects_bind(publication->subjects, hg_json_text(draft.attributes, "subject"),
                             hg_json_text(draft.attributes, "webhookUrl"), repeat, write);
    } else {
        hg_shared_drop(write);
        write = NULL;
    }
    cJSON_Delete(draft.attributes);
    hg_arena_clear(&draft.arena);
    return write;
}

bool hg_publish_refuse_repeat(const struct hg_write *write, struct hg_refusal *refusal)
{
    const struct hg_message *message = write->group.message;
    cJSON *attributes = message ? hg_message_attributes(message) : NULL;
    const char *event_id = hg_json_text(attributes, "eventId");
    bool repeated = event_id && write->conflict->value.size == sizeof(struct hg_id);

    if (repeated) {
        struct hg_id first;

        memcpy(&first, write->conflict->value.data, sizeof first);
        hg_refuse(refusal, 409, "conflict", "the message %s already has the eventId %s",
                  hg_id_format(NULL, first).text, event_id);
    }
    cJSON_Delete(attributes);
    return repeated;
}
