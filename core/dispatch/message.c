#include "dispatch/message.h"

#include "base/id.h"
#include "catalog/application.h"

#include <string.h>

static const struct hg_field raw_header_fields[] = {
    {"content-type", HG_FIELD_TEXT, .minimum = 1, .maximum = 256, .alias = "Content-Type"},
    {0},
};

/* The one field that Svix's SDKs pass through, and so their way to ours. */
static const struct hg_field parameter_fields[] = {
    {"webhookUrl", .type = HG_FIELD_URL},
    {"subject", HG_FIELD_TEXT, .minimum = 1, .maximum = HG_NAME_LIMIT},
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
    {"subject", HG_FIELD_TEXT, .minimum = 1, .maximum = HG_NAME_LIMIT},
    {"deliverAt", .type = HG_FIELD_TIME},
    {"payloadRetentionPeriod", HG_FIELD_INTEGER, HG_FIELD_TRANSIENT, .minimum = 1,
     .maximum = 36500},
    {"payloadRetentionHours", HG_FIELD_INTEGER, HG_FIELD_TRANSIENT, .minimum = 1,
     .maximum = 876000},
    {HG_MESSAGE_PARAMETERS, HG_FIELD_OBJECT, HG_FIELD_TRANSIENT, .members = parameter_fields},
    {"application", HG_FIELD_OBJECT, HG_FIELD_TRANSIENT, .members = hg_application_fields},
    {0},
};

const char *hg_message_parameter(const cJSON *body, const char *name)
{
    const char *outer = hg_json_text(body, name);

    return outer ? outer : hg_json_text(hg_json_get(body, HG_MESSAGE_PARAMETERS), name);
}

cJSON *hg_message_attributes(const struct hg_message *message)
{
    if (message->attributes.size == 0)
        return NULL;
    return cJSON_ParseWithLength(message->attributes.data, message->attributes.size);
}

/* Few have any mark, and those that have none are spared the parsing. */
static bool has_mark(const struct hg_message *message, const char *name)
{
    struct hg_bytes text = message->attributes;

    if (text.size == 0 || !memmem(text.data, text.size, name, strlen(name)))
        return false;

    cJSON *attributes = hg_message_attributes(message);
    bool marked = hg_json_is_true(attributes, name);

    cJSON_Delete(attributes);
    return marked;
}

bool hg_message_is_json(const struct hg_message *message)
{
    return !has_mark(message, "notJson");
}

bool hg_message_is_test(const struct hg_message *message)
{
    return has_mark(message, "test");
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
    if (hg_json_is_true(attributes, "test"))
        hg_json_set(shown, "test", cJSON_CreateTrue());
    hg_json_set(shown, "payload",
                with_content ? show_payload(message, attributes) : cJSON_CreateObject());
    cJSON_Delete(attributes);
    return shown;
}
