/* Starting background tasks, and reading how they stand. The delivery loop runs them. */
#include "catalog/background.h"

#include "api/history.h"
#include "base/clock.h"
#include "base/text.h"

#define PERIOD_FIELDS                                     \
    {"since", HG_FIELD_TIME, .flags = HG_FIELD_REQUIRED}, \
    {                                                     \
        "until", .type = HG_FIELD_TIME                    \
    }

const struct hg_field hg_period_fields[] = {PERIOD_FIELDS, {0}};

const struct hg_field hg_bulk_replay_fields[] = {
    PERIOD_FIELDS,
    {"eventTypes", HG_FIELD_NAMES, .minimum = 1, .maximum = 1000},
    {"channel", .type = HG_FIELD_NAME},
    {"tag", .type = HG_FIELD_NAME},
    {"status", HG_FIELD_INTEGER, .maximum = HG_STATUS_CANCELED},
    {"statusCodeClass", HG_FIELD_INTEGER, .maximum = 500},
    {0},
};

/* A task takes nothing that is published after it starts, and so is sure to end. */
static void start(struct hg_api_call *call, enum hg_background_type type, struct hg_query query)
{
    struct hg_write *write = hg_call_write(call);
    int64_t now = hg_clock_now() + 1;

    query.application = call->application->entry.id;
    query.until_ms = query.until_ms ? HG_MIN(query.until_ms, now) : now;
    if (call->refusal.status ||
        !hg_background_make_room(call->view->catalog, query.application, write, &call->refusal)) {
        hg_shared_drop(write);
        hg_call_refuse(call);
        return;
    }

    struct hg_entry *entry = hg_background_new(type, &query);
    hg_entry_store(entry, write);
    hg_call_commit(call, write, 202, hg_background_show(entry));
    hg_shared_drop(entry);
}

/* It may leave a refusal. */
static struct hg_query read_period(struct hg_api_call *call, const struct hg_field *fields)
{
    struct hg_query query = {.endpoint = call->endpoint->entry.id};

    if (!hg_fields_edit(call->view, fields, NULL, call->body, HG_EDIT_CREATE, &call->refusal))
        return query;
    query.since_ms = hg_json_time(call->body, "since", 0);
    query.until_ms = hg_json_time(call->body, "until", HG_NEVER);
    if (query.until_ms <= query.since_ms)
        hg_refuse_field(&call->refusal, "until", "must be later than since");
    else if (call->endpoint->disabled)
        hg_refuse(&call->refusal, 400, "generic_error",
                  "the endpoint is disabled: enable it first");
    return query;
}

void hg_background_recover(struct hg_api_call *call)
{
    struct hg_query query = read_period(call, hg_period_fields);

    query.delivery_statuses =
        1U << HG_DELIVERY_RETRYING | 1U << HG_DELIVERY_FAILED | 1U << HG_DELIVERY_CANCELED;
    start(call, HG_BACKGROUND_RECOVER, query);
}

void hg_background_replay_missing(struct hg_api_call *call)
{
    start(call, HG_BACKGROUND_REPLAY_MISSING, read_period(call, hg_period_fields));
}

static void read_filters(struct hg_api_call *call, struct hg_query *query)
{
    const cJSON *types = hg_json_get(call->body, "eventTypes");
    const char **names = NULL;
    int64_t class = hg_json_integer(call->body, "statusCodeClass", -1);

    for (const cJSON *type = types ? types->child : NULL; type; type = type->next) {
        names = hg_arena_extend(&call->arena, names, query->event_type_count, sizeof *names);
        names[query->event_type_count++] = type->valuestring;
    }
    query->event_types = names;
    hg_history_label(call, query, hg_json_text(call->body, "channel"),
                     hg_json_text(call->body, "tag"));
    query->delivery_statuses = hg_history_statuses(hg_json_integer(call->body, "status", -1), true);
    if (!hg_history_class(class, query))
        hg_refuse_field(&call->refusal, "statusCodeClass", HG_CLASS_RULE);
}

void hg_background_bulk_replay(struct hg_api_call *call)
{
    struct hg_query query = read_period(call, hg_bulk_replay_fields);

    if (!call->refusal.status)
        read_filters(call, &query);
    start(call, HG_BACKGROUND_BULK_REPLAY, query);
}

void hg_background_expunge(struct hg_api_call *call)
{
    start(call, HG_BACKGROUND_EXPUNGE, (struct hg_query){0});
}

static bool is_within_path(const struct hg_api_call *call, const struct hg_background *task)
{
    return !call->application ||
           hg_text_equal(task->query.application, call->application->entry.id);
}

static cJSON *show_listed(struct hg_api_call *call, const struct hg_entry *entry)
{
    const struct hg_background *task = (const struct hg_background *)entry;
    const char *const *wanted = call->context;
    bool listed = is_within_path(call, task) &&
                  (!wanted[0] || hg_text_equal(wanted[0], task->status)) &&
                  (!wanted[1] || hg_text_equal(wanted[1], hg_background_names[task->type]));

    return listed ? hg_background_show(entry) : NULL;
}

void hg_background_list(struct hg_api_call *call)
{
    const char *wanted[] = {hg_query_text(&call->query, "status"),
                            hg_query_text(&call->query, "task")};

    call->context = wanted;
    hg_page_reply_entries(call, hg_catalog_list(call->view->catalog, HG_KIND_BACKGROUND, NULL),
                          true, show_listed);
}

void hg_background_get(struct hg_api_call *call)
{
    const struct hg_entry *entry = hg_catalog_find(call->view->catalog, HG_KIND_BACKGROUND,
                                                   HG_BACKGROUND_SCOPE, call->names.id);

    if (entry && is_within_path(call, (const struct hg_background *)entry)) {
        hg_call_reply(call, 200, hg_background_show(entry));
    } else {
        hg_refuse(&call->refusal, 404, "not_found", "there is no such background task");
        hg_call_refuse(call);
    }
}
