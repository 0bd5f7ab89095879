#include "catalog/background.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>

enum { RUNNING_LIMIT = 16, KEPT_LIMIT = 100, REMOVED_AT_ONCE = 100 };
#define KEPT_FOR (7 * HG_DAY)

const char *const hg_background_names[HG_BACKGROUND_TYPES] = {
    [HG_BACKGROUND_RECOVER] = "endpoint.recover",
    [HG_BACKGROUND_REPLAY_MISSING] = "endpoint.replay",
    [HG_BACKGROUND_BULK_REPLAY] = "endpoint.bulk-replay",
    [HG_BACKGROUND_EXPUNGE] = "application.purge_content",
};

static const struct hg_field data_fields[] = {
    {"appId", HG_FIELD_TEXT, .flags = HG_FIELD_READ_ONLY},
    {"endpointId", HG_FIELD_TEXT, .flags = HG_FIELD_READ_ONLY},
    {"percent", HG_FIELD_INTEGER, HG_FIELD_READ_ONLY, .fallback = "0"},
    {"messagesSent", HG_FIELD_INTEGER, HG_FIELD_READ_ONLY, .fallback = "0"},
    {"messagesSkipped", HG_FIELD_INTEGER, HG_FIELD_READ_ONLY, .fallback = "0"},
    {"messagesPurged", HG_FIELD_INTEGER, HG_FIELD_READ_ONLY, .fallback = "0"},
    {"error", HG_FIELD_TEXT, .flags = HG_FIELD_READ_ONLY},
    {0},
};

const struct hg_field hg_background_fields[] = {
    HG_STAMP_FIELDS,
    {"task", HG_FIELD_TEXT, .flags = HG_FIELD_READ_ONLY},
    {"status", HG_FIELD_TEXT, .flags = HG_FIELD_READ_ONLY},
    {"data", HG_FIELD_OBJECT, HG_FIELD_READ_ONLY, .members = data_fields},
    {0},
};

static const char *name_of_count(enum hg_background_type type)
{
    return type == HG_BACKGROUND_EXPUNGE ? "messagesPurged" : "messagesSent";
}

static void decode(struct hg_entry *entry, const cJSON *document)
{
    struct hg_background *task = (struct hg_background *)entry;
    const cJSON *data = hg_json_get(document, "data");
    struct hg_texts event_types = hg_entry_texts(entry, document, "eventTypes");
    struct hg_texts labels = hg_entry_texts(entry, document, "labels");

    for (size_t type = 0; type < HG_BACKGROUND_TYPES; type++)
        if (hg_text_equal(hg_json_text(document, "task"), hg_background_names[type]))
            task->type = (enum hg_background_type)type;
    task->status = hg_entry_text(entry, document, "status");
    task->updated_ms = hg_json_time(document, "updatedAt", 0);
    task->query = (struct hg_query){
        .application = hg_entry_text(entry, data, "appId"),
        .endpoint = hg_entry_text(entry, data, "endpointId"),
        .since_ms = hg_json_integer(document, "since", 0),
        .until_ms = hg_json_integer(document, "until", 0),
        .event_types = event_types.items,
        .event_type_count = event_types.count,
        .labels = labels.items,
        .label_count = labels.count,
        .delivery_statuses = (uint32_t)hg_json_integer(document, "statuses", 0),
        .status_classes = (uint32_t)hg_json_integer(document, "classes", 0),
    };
    task->progress = (struct hg_progress){
        .from = hg_json_integer(document, "from", 0),
        .reached = hg_json_integer(document, "reached", 0),
        .to = hg_json_integer(document, "to", 0),
        .done = hg_json_integer(data, name_of_count(task->type), 0),
        .skipped = hg_json_integer(data, "messagesSkipped", 0),
    };
}

const struct hg_kind_rules hg_background_rules = {"task", sizeof(struct hg_background), decode};

bool hg_background_is_running(const struct hg_background *task)
{
    return hg_text_equal(task->status, "running");
}

/* It takes the document over. */
static struct hg_entry *make(cJSON *document, const char *status)
{
    hg_json_set_text(document, "status", status);

    struct hg_entry *entry = hg_entry_new(HG_KIND_BACKGROUND, HG_BACKGROUND_SCOPE,
                                          hg_json_text(document, "id"), document);
    cJSON_Delete(document);
    return entry;
}

struct hg_entry *hg_background_new(enum hg_background_type type, const struct hg_query *query)
{
    cJSON *document = hg_fields_begin(NULL, HG_BACKGROUND_PREFIX);
    cJSON *data = cJSON_AddObjectToObject(document, "data");

    hg_json_set_text(document, "task", hg_background_names[type]);
    hg_json_set_text(data, "appId", query->application);
    hg_json_set_text(data, "endpointId", query->endpoint);
    hg_json_set_integer(document, "since", query->since_ms);
    hg_json_set_integer(document, "until", query->until_ms);
    hg_json_set(document, "eventTypes",
                cJSON_CreateStringArray(query->event_types, (int)query->event_type_count));
    hg_json_set(document, "labels",
                cJSON_CreateStringArray(query->labels, (int)query->label_count));
    hg_json_set_integer(document, "statuses", query->delivery_statuses);
    hg_json_set_integer(document, "classes", query->status_classes);
    return make(document, "running");
}

struct hg_entry *hg_background_advance(const struct hg_background *task,
                                       const struct hg_progress *progress)
{
    cJSON *document = hg_fields_begin(&task->entry, HG_BACKGROUND_PREFIX);
    cJSON *data = hg_json_get(document, "data");
    bool finished = progress->reached >= progress->to;

    hg_json_set_integer(document, "from", progress->from);
    hg_json_set_integer(document, "reached", progress->reached);
    hg_json_set_integer(document, "to", progress->to);
    hg_json_set_integer(data, name_of_count(task->type), progress->done);
    hg_json_set_integer(data, "messagesSkipped", progress->skipped);
    hg_json_set_integer(data, "percent",
                        finished ? 100
                                 : 100 * (progress->reached - progress->from) /
                                       (progress->to - progress->from));
    return make(document, finished ? "finished" : "running");
}

struct hg_entry *hg_background_fail(const struct hg_background *task, const char *reason)
{
    cJSON *document = hg_fields_begin(&task->entry, HG_BACKGROUND_PREFIX);

    hg_json_set_text(hg_json_get(document, "data"), "error", reason);
    return make(document, "failed");
}

bool hg_background_make_room(const struct hg_catalog *catalog, const char *application,
                             struct hg_write *write, struct hg_refusal *refusal)
{
    struct hg_entries all = hg_catalog_list(catalog, HG_KIND_BACKGROUND, NULL);
    int64_t long_ago = hg_clock_now() - KEPT_FOR;
    size_t running = 0, newer = 0, removed = 0;

    for (size_t i = all.count; i-- > 0;) {
        const struct hg_background *task = (const struct hg_background *)all.items[i];
        bool own = strcmp(task->query.application, application) == 0;

        newer += own;
        if (hg_background_is_running(task))
            running += own;
        else if (((own && newer >= KEPT_LIMIT) || task->updated_ms < long_ago) &&
                 removed++ < REMOVED_AT_ONCE)
            hg_entry_delete(&task->entry, write);
    }
    return running < RUNNING_LIMIT ||
           hg_refuse(refusal, 400, "limit_reached",
                     "the application already has %d background tasks running", RUNNING_LIMIT);
}

cJSON *hg_background_show(const struct hg_entry *entry)
{
    cJSON *document = hg_entry_open(entry);
    cJSON *shown = hg_fields_show(hg_background_fields, document);

    cJSON_Delete(document);
    return shown;
}
