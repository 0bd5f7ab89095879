/* What an operator looks at first: this node's recent traffic, and the endpoints in trouble. */
#include "api/page.h"
#include "base/clock.h"
#include "base/series.h"
#include "catalog/standing.h"

#include <string.h>

static cJSON *show_quantiles(const int64_t from[HG_BUCKETS], const int64_t to[HG_BUCKETS])
{
    static const struct {
        const char *name;
        double fraction;
    } quantiles[] = {{"p50", 0.5}, {"p95", 0.95}, {"p99", 0.99}};
    cJSON *shown = cJSON_CreateObject();
    int64_t counts[HG_BUCKETS];

    for (size_t i = 0; i < HG_BUCKETS; i++)
        counts[i] = to[i] - from[i];
    for (size_t i = 0; i < HG_COUNT(quantiles); i++) {
        int64_t time_us = hg_buckets_quantile(counts, quantiles[i].fraction);

        hg_json_set(shown, quantiles[i].name,
                    time_us == HG_NEVER ? cJSON_CreateNull()
                                        : cJSON_CreateNumber((double)time_us / 1e3));
    }
    return shown;
}

static cJSON *show_period(const struct hg_sample *from, const struct hg_sample *to)
{
    cJSON *shown = cJSON_CreateObject();

    hg_json_set_time(shown, "since", from->time_ms);
    hg_json_set_time(shown, "until", to->time_ms);
    hg_json_set_integer(shown, "published", to->published - from->published);
    hg_json_set_integer(shown, "succeeded", to->succeeded - from->succeeded);
    hg_json_set_integer(shown, "failed", to->failed - from->failed);
    hg_json_set_integer(shown, "exhausted", to->exhausted - from->exhausted);
    hg_json_set(shown, "durationMs", show_quantiles(from->attempt_time, to->attempt_time));
    hg_json_set(shown, "delayMs", show_quantiles(from->attempt_delay, to->attempt_delay));
    hg_json_set_integer(shown, "backlog", to->backlog);
    hg_json_set_integer(shown, "lagMs", to->lag_ms);
    return shown;
}

static size_t read_window(struct hg_api_call *call)
{
    const char *name = hg_query_text(&call->query, "window");

    for (size_t i = 0; i < HG_SERIES_WINDOWS; i++)
        if (!name || strcmp(name, hg_series_windows[i].name) == 0)
            return i;
    hg_query_refuse(&call->query, "window", "must be 10m, 1h or 24h");
    return 0;
}

void hg_overview_traffic(struct hg_api_call *call)
{
    size_t window = read_window(call);

    if (call->refusal.status) {
        hg_call_refuse(call);
        return;
    }

    struct hg_sample *samples =
        hg_arena_allocate(&call->arena, (HG_SERIES_STEPS + 1) * sizeof *samples);
    size_t count = hg_series_read(window, hg_clock_now(), samples);
    cJSON *body = cJSON_CreateObject();

    hg_json_set_text(body, "scope", "node");
    hg_json_set(body, "sharedQueue",
                cJSON_CreateBool(hg_queue_is_shared(hg_store_queue(call->view->store))));
    hg_json_set_integer(body, "stepMs", hg_series_windows[window].step_ms);
    hg_json_set(body, "total", show_period(&samples[0], &samples[count - 1]));

    cJSON *steps = cJSON_AddArrayToObject(body, "steps");
    for (size_t i = 1; i < count; i++)
        cJSON_AddItemToArray(steps, show_period(&samples[i - 1], &samples[i]));
    hg_call_reply(call, 200, body);
}

static cJSON *show_troubled(struct hg_api_call *call, const struct hg_entry *entry)
{
    const struct hg_view *view = call->view;
    const struct hg_standing *standing = (const struct hg_standing *)entry;
    const struct hg_application *application =
        hg_application_find(view->catalog, standing->application);
    const struct hg_endpoint *endpoint =
        hg_endpoint_find(view->catalog, standing->application, entry->id);

    if (!application || !endpoint || !hg_trouble_is_current(&standing->trouble, hg_clock_now()))
        return NULL;

    cJSON *shown = cJSON_CreateObject();
    hg_json_set(shown, "application", hg_application_show(view, &application->entry));
    hg_json_set(shown, "endpoint", hg_endpoint_show(view, &endpoint->entry));
    return shown;
}

/* Every application has an endpoint "default", so an id alone would not do. */
static const char *name_troubled(struct hg_api_call *call, const struct hg_entry *entry)
{
    return hg_arena_format(&call->arena, "%s.%s", ((const struct hg_standing *)entry)->application,
                           entry->id);
}

void hg_overview_trouble(struct hg_api_call *call)
{
    hg_page_reply_named(call, hg_catalog_list(call->view->catalog, HG_KIND_STANDING, NULL), false,
                        name_troubled, show_troubled);
}
