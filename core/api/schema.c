#include "api/schema.h"

#define NAME "{\"type\":\"string\",\"pattern\":\"^[A-Za-z0-9_.-]{1,256}$\"}"
#define PATTERN "{\"type\":\"string\",\"pattern\":\"^[A-Za-z0-9_.-]*[A-Za-z0-9_.*-]$\"}"
#define TEXT "{\"type\":\"string\"}"
#define LIST_OF(item) "{\"type\":\"array\",\"items\":" item "}"

static const struct {
    const char *schema;
    const char *minimum, *maximum; /* the keywords for the field's bounds */
} types[] = {
    [HG_FIELD_TEXT] = {TEXT, "minLength", "maxLength"},
    [HG_FIELD_TEXTS] = {LIST_OF(TEXT), "minItems", "maxItems"},
    [HG_FIELD_NAME] = {.schema = NAME},
    [HG_FIELD_NAMES] = {LIST_OF(NAME), "minItems", "maxItems"},
    [HG_FIELD_PATTERNS] = {LIST_OF(PATTERN), "minItems", "maxItems"},
    [HG_FIELD_BOOLEAN] = {.schema = "{\"type\":\"boolean\"}"},
    [HG_FIELD_INTEGER] = {"{\"type\":\"integer\"}", "minimum", "maximum"},
    [HG_FIELD_TIME] = {.schema = "{\"type\":\"string\",\"format\":\"date-time\"}"},
    [HG_FIELD_URL] = {.schema = "{\"type\":\"string\",\"format\":\"uri\"}"},
    [HG_FIELD_PROFILE] = {.schema = TEXT},
    [HG_FIELD_TEXT_MAP] = {.schema = "{\"type\":\"object\",\"additionalProperties\":" TEXT "}"},
    [HG_FIELD_OBJECT] = {.schema = "{\"type\":\"object\"}"},
    [HG_FIELD_LIST] = {LIST_OF("{}"), "minItems", "maxItems"},
    [HG_FIELD_PAYLOAD] = {.schema = "{\"type\":\"object\"}"},
};

cJSON *hg_schema_of_field(const struct hg_field *field, enum hg_schema_use use)
{
    cJSON *members =
        field->members
            ? hg_schema_of_object(field->members, use == HG_SCHEMA_PATCH ? HG_SCHEMA_REQUEST : use)
            : NULL;

    if (members && field->type == HG_FIELD_OBJECT)
        return members;

    /* A reply may show a URL that is empty, or has *** in it. */
    bool shown_url = use == HG_SCHEMA_REPLY && field->type == HG_FIELD_URL;
    cJSON *schema = hg_must(cJSON_Parse(shown_url ? TEXT : types[field->type].schema));

    if (members)
        hg_json_set(schema, "items", members);
    if (use != HG_SCHEMA_REPLY && types[field->type].maximum && field->maximum > 0) {
        hg_json_set_integer(schema, types[field->type].minimum, field->minimum);
        hg_json_set_integer(schema, types[field->type].maximum, field->maximum);
    }
    return schema;
}

static void allow_null(cJSON *schema)
{
    const char *both[] = {hg_json_text(schema, "type"), "null"};

    hg_json_set(schema, "type", cJSON_CreateStringArray(both, HG_COUNT(both)));
}

void hg_schema_extend(cJSON *schema, const struct hg_field *fields, enum hg_schema_use use)
{
    bool reply = use == HG_SCHEMA_REPLY;
    unsigned absent = reply ? HG_FIELD_HIDDEN | HG_FIELD_TRANSIENT : HG_FIELD_READ_ONLY;

    for (const struct hg_field *field = fields; field && field->name; field++) {
        if (field->flags & absent)
            continue;

        cJSON *property = hg_schema_of_field(field, use);
        bool certain = field->flags & HG_FIELD_REQUIRED || (reply && field->fallback);

        if (!certain)
            allow_null(property);
        else if (use != HG_SCHEMA_PATCH)
            cJSON_AddItemToArray(hg_json_get(schema, "required"), cJSON_CreateString(field->name));
        hg_json_set(hg_json_get(schema, "properties"), field->name, property);
        if (field->alias && reply)
            hg_json_set(hg_json_get(schema, "properties"), field->alias,
                        cJSON_Duplicate(property, true));
    }
}

cJSON *hg_schema_of_object(const struct hg_field *fields, enum hg_schema_use use)
{
    cJSON *schema = hg_must(cJSON_Parse("{\"type\":\"object\",\"properties\":{},\"required\":[]}"));

    hg_schema_extend(schema, fields, use);
    return schema;
}
