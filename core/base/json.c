#include "base/json.h"

#include "base/clock.h"
#include "base/text.h"

#include <hookgate/queue.h>
#include <string.h>

static void *allocate(size_t size)
{
    return hg_must(malloc(size));
}

void hg_json_start(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free});
}

cJSON *hg_json_get(const cJSON *object, const char *name)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);

    return cJSON_IsNull(member) ? NULL : member;
}

const char *hg_json_text(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(hg_json_get(object, name));
}

int64_t hg_json_integer(const cJSON *object, const char *name, int64_t fallback)
{
    const cJSON *member = hg_json_get(object, name);

    return cJSON_IsNumber(member) ? (int64_t)member->valuedouble : fallback;
}

int64_t hg_json_time(const cJSON *object, const char *name, int64_t fallback)
{
    const char *text = hg_json_text(object, name);
    int64_t time_ms;

    return text && hg_clock_parse(text, &time_ms) ? time_ms : fallback;
}

bool hg_json_is_true(const cJSON *object, const char *name)
{
    return cJSON_IsTrue(hg_json_get(object, name));
}

void hg_json_set(cJSON *object, const char *name, cJSON *value)
{
    if (!value)
        cJSON_DeleteItemFromObjectCaseSensitive(object, name);
    else if (cJSON_GetObjectItemCaseSensitive(object, name))
        cJSON_ReplaceItemInObjectCaseSensitive(object, name, value);
    else
        cJSON_AddItemToObject(object, name, value);
}

void hg_json_set_text(cJSON *object, const char *name, const char *text)
{
    hg_json_set(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void hg_json_set_integer(cJSON *object, const char *name, int64_t integer)
{
    hg_json_set(object, name, cJSON_CreateNumber((double)integer));
}

void hg_json_set_time(cJSON *object, const char *name, int64_t time_ms)
{
    hg_json_set_text(object, name, time_ms == HG_NEVER ? NULL : hg_clock_format(time_ms).text);
}

cJSON *hg_json_mended(struct hg_bytes bytes)
{
    struct hg_buffer text = {0};

    hg_text_mend(&text, bytes);
    cJSON *string = cJSON_CreateString(text.data);
    hg_buffer_clear(&text);
    return string;
}

struct hg_bytes hg_json_print(struct hg_arena *arena, const cJSON *value)
{
    char *text = hg_must(cJSON_PrintUnformatted(value));
    struct hg_bytes bytes = hg_arena_bytes(arena, (struct hg_bytes){text, strlen(text)});

    free(text);
    return bytes;
}
