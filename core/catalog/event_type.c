/* `schemas` is stored as a string of JSON, so that an example's 10.50 does not come back as 10.5.
 */
#include "catalog/event_type.h"

#include "base/scanner.h"
#include "base/text.h"

#include <string.h>

const struct hg_field hg_event_type_fields[] = {
    {"name", .type = HG_FIELD_NAME},
    {"description", HG_FIELD_TEXT, HG_FIELD_REQUIRED, .maximum = 65536},
    {"archived", HG_FIELD_BOOLEAN, .fallback = "false"},
    {"deprecated", HG_FIELD_BOOLEAN, .fallback = "false"},
    {"groupName", .type = HG_FIELD_NAME},
    {"featureFlag", .type = HG_FIELD_NAME},
    {"featureFlags", HG_FIELD_NAMES, .maximum = 64},
    {"schemas", HG_FIELD_OBJECT, .flags = HG_FIELD_TRANSIENT},
    {"configured", HG_FIELD_BOOLEAN, HG_FIELD_READ_ONLY, .fallback = "false"},
    HG_STAMP_FIELDS,
    {0},
};

const struct hg_kind_rules hg_event_type_rules = {"event-type", sizeof(struct hg_entry), NULL};

static const struct hg_event_type_settings *find_configured(const struct hg_view *view,
                                                            const char *name)
{
    for (size_t i = 0; i < view->settings->event_type_count; i++)
        if (strcmp(view->settings->event_types[i].name, name) == 0)
            return &view->settings->event_types[i];
    return NULL;
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp((*(const struct hg_entry *const *)a)->id,
                  (*(const struct hg_entry *const *)b)->id);
}

struct hg_entries hg_event_types_list(const struct hg_view *view, struct hg_arena *arena)
{
    struct hg_entries stored = hg_catalog_list(view->catalog, HG_KIND_EVENT_TYPE, NULL);
    size_t count = view->settings->event_type_count;
    struct hg_entry *configured = hg_arena_allocate(arena, count * sizeof *configured);
    const struct hg_entry **items =
        hg_arena_allocate(arena, (count + stored.count) * sizeof(void *));

    for (size_t i = 0; i < count; i++) {
        configured[i].id = view->settings->event_types[i].name;
        items[i] = &configured[i];
    }
    for (size_t i = 0; i < stored.count; i++)
        if (!find_configured(view, stored.items[i]->id))
            items[count++] = stored.items[i];
    qsort(items, count, sizeof(void *), compare_ids);
    return (struct hg_entries){items, count};
}

/* Svix's clients require the two times, which a file does not give. */
static cJSON *open_configured(const struct hg_event_type_settings *settings)
{
    cJSON *document = cJSON_CreateObject();

    hg_json_set_text(document, "id", settings->name);
    hg_json_set_text(document, "name", settings->name);
    hg_json_set_text(document, "description", settings->description);
    hg_json_set(document, "configured", cJSON_CreateTrue());
    hg_json_set_time(document, "createdAt", 0);
    hg_json_set_time(document, "updatedAt", 0);
    if (settings->example) {
        char *schemas =
            hg_format("{\"1\":{\"type\":\"object\",\"examples\":[%s]}}", settings->example);

        hg_json_set_text(document, "schemas", schemas);
        free(schemas);
    }
    return document;
}

cJSON *hg_event_type_open(const struct hg_view *view, const char *name)
{
    const struct hg_event_type_settings *configured = find_configured(view, name);
    const struct hg_entry *stored =
        hg_catalog_find(view->catalog, HG_KIND_EVENT_TYPE, HG_EVENT_TYPE_SCOPE, name);

    if (configured)
        return open_configured(configured);
    return stored ? hg_entry_open(stored) : NULL;
}

bool hg_event_type_edit(const struct hg_view *view, cJSON *document, cJSON *body, enum hg_edit edit,
                        struct hg_refusal *refusal)
{
    if (!hg_fields_edit(view, hg_event_type_fields, document, body, edit, refusal))
        return false;
    if (edit != HG_EDIT_PATCH || cJSON_GetObjectItemCaseSensitive(body, "schemas")) {
        const cJSON *schemas = hg_json_get(body, "schemas");
        struct hg_arena arena = {0};

        hg_json_set_text(document, "schemas", schemas ? hg_scan_print(&arena, schemas) : NULL);
        hg_arena_clear(&arena);
    }
    return true;
}

static bool is_among(const char *flag, struct hg_texts flags)
{
    for (size_t i = 0; i < flags.count; i++)
        if (hg_text_equal(flags.items[i], flag))
            return true;
    return false;
}

bool hg_event_type_is_for(const cJSON *document, struct hg_texts flags)
{
    const char *single = hg_json_text(document, "featureFlag");
    const cJSON *list = hg_json_get(document, "featureFlags");
    const cJSON *item;

    cJSON_ArrayForEach (item, list)
        if (is_among(item->valuestring, flags))
            return true;
    return single ? is_among(single, flags) : cJSON_GetArraySize(list) == 0;
}

/* Each member of `schemas` is a version, and the last one written is taken for the newest. */
const char *hg_event_type_example(const cJSON *document, int index, struct hg_arena *arena)
{
    const char *text = hg_json_text(document, "schemas");

    if (!text)
        return NULL;

    struct hg_scan_fault fault;
    cJSON *schemas = hg_scan((struct hg_bytes){text, strlen(text)}, HG_NO_PAYLOAD, &fault);
    const cJSON *schema = cJSON_GetArrayItem(schemas, cJSON_GetArraySize(schemas) - 1);
    const cJSON *example = cJSON_GetArrayItem(hg_json_get(schema, "examples"), index);

    if (!example && index == 0)
        example = hg_json_get(schema, "example");

    const char *payload = cJSON_IsObject(example) ? hg_scan_print(arena, example) : NULL;
    cJSON_Delete(schemas);
    free(fault.path);
    return payload;
}

cJSON *hg_event_type_show(const cJSON *document, bool with_content)
{
    const char *schemas = with_content ? hg_json_text(document, "schemas") : NULL;
    cJSON *shown = hg_fields_show(hg_event_type_fields, document);

    hg_json_set(shown, "schemas", schemas ? cJSON_CreateRaw(schemas) : cJSON_CreateNull());
    return shown;
}
