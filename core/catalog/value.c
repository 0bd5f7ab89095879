#include "catalog/value.h"

#include "base/buffer.h"
#include "base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* An offset can carry a time past it, and it could not then be written in UTC. */
#define YEAR_10000_MS INT64_C(253402300800000)

struct check {
    const struct hg_view *view;
    const struct hg_field *field;
    const cJSON *value;
    struct hg_refusal *refusal;
};

static bool check_range(const struct check *check, double measure, const char *verb,
                        const char *unit)
{
    const struct hg_field *field = check->field;

    if (measure >= (double)field->minimum && measure <= (double)field->maximum)
        return true;
    return hg_refuse_field(check->refusal, field->name, "must %s from %" PRId64 " to %" PRId64 "%s",
                           verb, field->minimum, field->maximum, unit);
}

static bool check_text(const struct check *check)
{
    return check_range(check, (double)strlen(check->value->valuestring), "have", " bytes");
}

static bool check_list(const struct check *check)
{
    return check_range(check, cJSON_GetArraySize(check->value), "have", " items");
}

static bool check_texts(const struct check *check)
{
    for (const cJSON *item = check->value->child; item; item = item->next)
        if (!cJSON_IsString(item) || strlen(item->valuestring) > HG_NAME_LIMIT)
            return hg_refuse_field(check->refusal, check->field->name,
                                   "must list strings of up to %d bytes", HG_NAME_LIMIT);
    return check_list(check);
}

static bool check_name(const struct check *check)
{
    return hg_text_is_name(check->value->valuestring, false) ||
           hg_refuse_field(check->refusal, check->field->name, "must be " HG_NAME_RULE);
}

static bool check_names(const struct check *check)
{
    bool patterns = check->field->type == HG_FIELD_PATTERNS;

    for (const cJSON *item = check->value->child; item; item = item->next)
        if (!hg_text_is_name(cJSON_GetStringValue(item), patterns))
            return hg_refuse_field(check->refusal, check->field->name,
                                   "must list names of " HG_NAME_RULE "%s",
                                   patterns ? ", each of which may end in '*'" : "");
    return check_list(check);
}

static bool check_integer(const struct check *check)
{
    double number = check->value->valuedouble;

    if (number != floor(number))
        return hg_refuse_field(check->refusal, check->field->name, "must be a whole number");
    return check_range(check, number, "be", "");
}

static bool check_time(const struct check *check)
{
    int64_t time_ms;

    return (hg_clock_parse(check->value->valuestring, &time_ms) && time_ms >= 0 &&
            time_ms < YEAR_10000_MS) ||
           hg_refuse_field(check->refusal, check->field->name,
                           "must be a time such as 2025-03-18T12:00:00Z");
}

static bool check_url(const struct check *check)
{
    struct hg_error error = {0};
    struct hg_url *url = hg_url_parse(check->value->valuestring, &error);
    bool allowed =
        (url && hg_guard_check_url(check->view->guard, url, &error)) ||
        hg_refuse_field(check->refusal, check->field->name, "is refused: %s", error.text);

    if (url)
        hg_url_free(url);
    hg_error_clear(&error);
    return allowed;
}

static bool check_profile(const struct check *check)
{
    const struct hg_profiles *profiles = check->view->profiles;
    struct hg_buffer names = {0};

    if (hg_profiles_find(profiles, check->value->valuestring))
        return true;
    for (size_t i = 0; i < profiles->count; i++)
        hg_buffer_format(&names, "%s%s", i > 0 ? ", " : "", profiles->items[i].settings->name);
    hg_refuse_field(check->refusal, check->field->name, "must be one of: %s", names.data);
    hg_buffer_clear(&names);
    return false;
}

static bool check_text_map(const struct check *check)
{
    struct hg_arena arena = {0};

    for (const cJSON *item = check->value->child; item; item = item->next) {
        if (!cJSON_IsString(item)) {
            hg_refuse_field(check->refusal, item->string, "must be a string");
            return hg_refusal_within(check->refusal, check->field->name);
        }
    }
    size_t size = hg_json_print(&arena, check->value).size;
    hg_arena_clear(&arena);
    return check_range(check, (double)size, "have", " bytes");
}

static cJSON_bool is_payload(const cJSON *value)
{
    return cJSON_IsRaw(value) && value->valuestring[0] == '{';
}

bool hg_value_check(const struct hg_view *view, const struct hg_field *field, const cJSON *value,
                    struct hg_refusal *refusal)
{
    static const struct {
        cJSON_bool (*has_form)(const cJSON *value);
        const char *form;
        bool (*check)(const struct check *check);
    } types[] = {
        [HG_FIELD_TEXT] = {cJSON_IsString, "a string", check_text},
        [HG_FIELD_TEXTS] = {cJSON_IsArray, "a list", check_texts},
        [HG_FIELD_NAME] = {cJSON_IsString, "a string", check_name},
        [HG_FIELD_NAMES] = {cJSON_IsArray, "a list", check_names},
        [HG_FIELD_PATTERNS] = {cJSON_IsArray, "a list", check_names},
        [HG_FIELD_BOOLEAN] = {cJSON_IsBool, "true or false", NULL},
        [HG_FIELD_INTEGER] = {cJSON_IsNumber, "a number", check_integer},
        [HG_FIELD_TIME] = {cJSON_IsString, "a string", check_time},
        [HG_FIELD_URL] = {cJSON_IsString, "a string", check_url},
        [HG_FIELD_PROFILE] = {cJSON_IsString, "a string", check_profile},
        [HG_FIELD_TEXT_MAP] = {cJSON_IsObject, "an object", check_text_map},
        [HG_FIELD_OBJECT] = {cJSON_IsObject, "an object", NULL},
        [HG_FIELD_LIST] = {cJSON_IsArray, "a list", check_list},
        [HG_FIELD_PAYLOAD] = {is_payload, "a JSON object", NULL},
    };

    if (!types[field->type].has_form(value)) {
        hg_refuse_field(refusal, field->name, "must be %s", types[field->type].form);
        refusal->code = "value_error.jsondecode";
        return false;
    }
    return !types[field->type].check ||
           types[field->type].check(&(struct check){view, field, value, refusal});
}

char *hg_value_shown_url(const char *url)
{
    if (!strchr(url, '@'))
        return hg_copy_text(url);

    struct hg_error error = {0};
    struct hg_url *parsed = hg_url_parse(url, &error);
    char *shown = hg_copy_text(parsed ? parsed->shown : "");

    if (parsed)
        hg_url_free(parsed);
    hg_error_clear(&error);
    return shown;
}

bool hg_value_url_has_credentials(const char *url)
{
    struct hg_error error = {0};
    struct hg_url *parsed = url ? hg_url_parse(url, &error) : NULL;
    bool has = parsed && parsed->user;

    hg_url_free(parsed);
    hg_error_clear(&error);
    return has;
}
