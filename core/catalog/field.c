#include "catalog/field.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/text.h"
#include "catalog/value.h"

#include <string.h>

static const struct hg_field *find(const struct hg_field *fields, const char *name)
{
    for (; fields->name; fields++)
        if (strcmp(fields->name, name) == 0 || hg_text_equal(fields->alias, name))
            return fields;
    return NULL;
}

/* To drop it could misroute a payment, as with `webhook_url` for `webhookUrl`. */
static bool refuse_unknown(const struct hg_field *fields, const char *name,
                           struct hg_refusal *refusal)
{
    struct hg_nearest nearest = {.word = name};

    for (; fields->name; fields++)
        if (!(fields->flags & HG_FIELD_READ_ONLY))
            hg_nearest_offer(&nearest, fields->name);
    return hg_refuse_field(refusal, name, "is not a known field; the nearest is \"%s\"",
                           nearest.best);
}

static bool rename_alias(const struct hg_field *field, cJSON *body, struct hg_refusal *refusal)
{
    cJSON *aliased = cJSON_DetachItemFromObjectCaseSensitive(body, field->alias);
    const cJSON *named = hg_json_get(body, field->name);

    if (!named && aliased) {
        hg_json_set(body, field->name, aliased);
        return true;
    }

    bool agree = !aliased || cJSON_IsNull(aliased) ||
                 (!cJSON_IsRaw(named) && cJSON_Compare(named, aliased, true));
    cJSON_Delete(aliased);
    return agree || hg_refuse_field(refusal, field->alias, "is another name for %s: give only one",
                                    field->name);
}

/* A URL that was read from the API comes back with *** for its password. */
static bool is_as_shown(const char *given, const char *stored)
{
    char *shown = stored ? hg_value_shown_url(stored) : NULL;
    bool same = hg_text_equal(given, shown);

    free(shown);
    return same;
}

/* A time is taken in looser forms than every SDK can read back. */
static void store(const struct hg_field *field, cJSON *document, const cJSON *value)
{
    hg_json_set(document, field->name, cJSON_Duplicate(value, true));
    if (value && field->type == HG_FIELD_TIME)
        hg_json_set_time(document, field->name, hg_json_time(document, field->name, 0));
}

static bool edit_field(const struct hg_view *view, const struct hg_field *field, cJSON *document,
                       cJSON *body, enum hg_edit edit, struct hg_refusal *refusal)
{
    bool mentioned = cJSON_GetObjectItemCaseSensitive(body, field->name);
    bool fixed = (field->flags & HG_FIELD_AT_CREATION) && edit != HG_EDIT_CREATE;
    bool kept = edit == HG_EDIT_PATCH || (edit == HG_EDIT_REPLACE && field->flags & HG_FIELD_KEPT);
    cJSON *value = hg_json_get(body, field->name);

    if (value && fixed)
        return hg_refuse_field(refusal, field->name, "can be given here only at creation");
    if (fixed || (kept && !mentioned))
        return true;
    if (!value && (field->flags & HG_FIELD_REQUIRED)) {
        hg_refuse_field(refusal, field->name, "is required");
        refusal->code = "value_error.jsondecode";
        return false;
    }
    if (value && !hg_value_check(view, field, value, refusal))
        return false;
    if (value && field->members &&
        !hg_fields_edit(view, field->members, NULL, value, HG_EDIT_CREATE, refusal))
        return hg_refusal_within(refusal, field->name);
    if (value && field->type == HG_FIELD_URL && strstr(value->valuestring, ":***@"))
        return is_as_shown(value->valuestring, hg_json_text(document, field->name)) ||
               hg_refuse_field(refusal, field->name, "has *** in place of its password");
    if (document && !(field->flags & HG_FIELD_TRANSIENT))
        store(field, document, value);
    return true;
}

bool hg_fields_edit(const struct hg_view *view, const struct hg_field *fields, cJSON *document,
                    cJSON *body, enum hg_edit edit, struct hg_refusal *refusal)
{
    if (!cJSON_IsObject(body))
        return hg_refuse_field(refusal, NULL, "must be a JSON object");
    for (const cJSON *member = body->child; member; member = member->next)
        if (!cJSON_IsNull(member) && !find(fields, member->string))
            return refuse_unknown(fields, member->string, refusal);

    for (; fields->name; fields++) {
        if (fields->flags & HG_FIELD_READ_ONLY)
            continue;
        if (fields->alias && !rename_alias(fields, body, refusal))
            return false;
        if (!edit_field(view, fields, document, body, edit, refusal))
            return false;
    }
    return true;
}

static cJSON *show_field(const struct hg_field *field, const cJSON *value)
{
    if (!value)
        return field->fallback ? cJSON_CreateRaw(field->fallback) : cJSON_CreateNull();
    if (field->members)
        return hg_fields_show(field->members, value);
    if (field->type != HG_FIELD_URL)
        return cJSON_Duplicate(value, true);

    char *url = hg_value_shown_url(value->valuestring);
    cJSON *shown = cJSON_CreateString(url);
    free(url);
    return shown;
}

cJSON *hg_fields_show(const struct hg_field *fields, const cJSON *document)
{
    cJSON *shown = cJSON_CreateObject();

    for (; fields->name; fields++) {
        if (fields->flags & (HG_FIELD_HIDDEN | HG_FIELD_TRANSIENT))
            continue;

        const cJSON *value = hg_json_get(document, fields->name);
        cJSON_AddItemToObjectCS(shown, fields->name, show_field(fields, value));
        if (fields->alias)
            cJSON_AddItemToObjectCS(shown, fields->alias, show_field(fields, value));
    }
    return shown;
}

cJSON *hg_fields_begin(const struct hg_entry *old, const char *id_prefix)
{
    cJSON *document = old ? hg_entry_open(old) : cJSON_CreateObject();
    int64_t now = hg_clock_now();

    if (!old) {
        hg_json_set_text(document, "id", hg_id_format(id_prefix, hg_id_make(now)).text);
        hg_json_set_time(document, "createdAt", now);
    }
    hg_json_set_time(document, "updatedAt", now);
    return document;
}

void hg_fields_touch(cJSON *document)
{
    hg_json_set_time(document, "updatedAt", hg_clock_now());
}
