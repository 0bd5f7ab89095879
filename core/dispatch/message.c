#include "dispatch/message.h"

#include "base/id.h"

static const struct hg_field raw_header_fields[] = {
    {"content-type", HG_FIELD_TEXT, .minimum = 1, .maximum = 256, .alias = "Content-Type"},
    {0},
};

/* The one field that Svix's SDKs pass through, and so their way to ours. */
static const struct hg_field parameter_fields[] = {
    {"webhookUrl", .type = HG_FIELD_URL},
    {"rawPayload", HG_FIELD_TEXT, .maximum = INT32_MAX},
    {"headers", HG_FIELD_OBJECT, .members = raw_header_fields},
    {0},
};

const struct hg_field hg_message_fields[] = {
    {"eventType", HG_FIELD_NAME, .flags = HG_FIELD_REQUIRED | HG_FIELD_TRANSIENT},
    {"payload", HG_FIELD_PAYLOAD, HG_FIELD_REQUIRED | HG_FIELD_TRANSIENT, .alias = "data"},
    {"eventId", .type = HG_FIELD_NAME},
    {"channels", HG_FIELD_NAMES, .maximum = 10},
    {"tags", HG_FIELD_NAMES, .maximum = 5},
    {"webhookUrl", .type = HG_FIELD_URL},
    {"deliverAt", .type = HG_FIELD_TIME},
    {"payloadRetentionPeriod", HG_FIELD_INTEGER, HG_FIELD_TRANSIENT, .minimum = 1,
     .maximum = 36500},
    {"payloadRetentionHours", HG_FIELD_INTEGER, HG_FIELD_TRANSIENT, .minimum = 1,
     .maximum = 876000},
    {"transformationsParams", HG_FIELD_OBJECT, HG_FIELD_TRANSIENT, .members = parameter_fields},
    {0},
};

cJSON *hg_message_attributes(const struct hg_message *message)
{
    if (message->attributes.size == 0)
        return NULL;
    return cJSON_ParseWithLength(message->attributes.data, message->attributes.size);
}

bool hg_message_is_json(const struct hg_message *message)
{
    cJSON *attributes = hg_message_attributes(message);
    bool is_json = !hg_json_is_true(attributes, "notJson");

    cJSON_Delete(attributes);
    return is_json;
}

struct hg_id hg_message_event_key(const char *application, const char *event_id)
{
    return HG_ID_HASH_TEXTS("event id", application, event_id);
}

const char *hg_message_label(struct hg_arena *arena, const char *field, const char *item)
{
    return hg_arena_format(arena, "%c:%s", field[0], item);
}

/* The SDKs require an object, so a raw payload that is anything else is shown inside one. */
static cJSON *show_payload(const struct hg_message *message, const cJSON *attributes)
{
    const char *payload = message->payload.data;

    if (!payload)
        return cJSON_CreateRaw("{\"expired\":true}");
    if (payload[0] == '{' && !hg_json_is_true(attributes, "notJson"))
        return cJSON_CreateRaw(payload);

    cJSON *wrapped = cJSON_CreateObject();
    hg_json_set_text(wrapped, "raw", payload);
    return wrapped;
}

cJSON *hg_message_show(const struct hg_message *message, bool with_content)
{
    cJSON *attributes = hg_message_attributes(message);
    cJSON *shown = hg_fields_show(hg_message_fields, attributes);

    hg_json_set_text(shown, "id", hg_id_format(NULL, message->id).text);
    hg_json_set_text(shown, "eventType", message->event_type);
    hg_json_set_time(shown, "timestamp", message->created_ms);
    hg_json_set(shown, "payload",
                with_content ? show_payload(message, attributes) : cJSON_CreateObject());
    cJSON_Delete(attributes);
    return shown;
}
