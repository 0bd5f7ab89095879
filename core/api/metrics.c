/* Prometheus's text format. Every label takes its values from a fixed list. */
#include "base/metrics.h"

#include "api/call.h"
#include "base/buffer.h"

#include <inttypes.h>

#define PREFIX "hookgate_"

static const char *const status_classes[] = {NULL, NULL, "2xx", "3xx", "4xx", "5xx"};

static const struct family {
    const char *name, *type, *help;
    const hg_metric *values;
    bool in_ms;
    const char *label; /* with one value for each of `values`, or NULL for one that is left out */
    const char *const *label_values;
    size_t count;
    const struct hg_histogram *histogram;
} families[] = {
    {"messages_published_total", "counter", "Messages stored by this node.",
     .values = &hg_metrics.published},
    {"messages_unrouted_total", "counter", "Those of them that matched no endpoint.",
     .values = &hg_metrics.unrouted},
    {"attempts_total", "counter", "Requests to receivers, by how they ended.", hg_metrics.attempts,
     .label = "outcome", hg_outcome_names, HG_COUNT(hg_metrics.attempts)},
    {"deliveries_exhausted_total", "counter", "Deliveries whose last scheduled attempt failed.",
     .values = &hg_metrics.exhausted},
    {"deliveries_canceled_total", "counter", "Deliveries that lost their endpoint or payload.",
     .values = &hg_metrics.canceled},
    {"attempt_duration_seconds", "histogram", "From the start of a request to its end.",
     .histogram = &hg_metrics.attempt_time},
    {"attempt_delay_seconds", "histogram", "From when a scheduled attempt was due to its start.",
     .histogram = &hg_metrics.attempt_delay},
    {"delivery_lag_seconds", "gauge",
     "The longest wait of a due attempt that this node is free to send.", &hg_metrics.lag_ms,
     .in_ms = true},
    {"commit_duration_seconds", "histogram", "The time of a commit, its sync included.",
     .histogram = &hg_metrics.commit_time},
    {"commits_failed_total", "counter", "Commits that the queue could not make.",
     .values = &hg_metrics.failed_commits},
    {"api_replies_total", "counter", "Replies of the API, by status.", hg_metrics.replies,
     .label = "class", status_classes, HG_COUNT(status_classes)},
    {"queue_up", "gauge", "Whether the queue could be read; if not, the next three are stale.",
     .values = &hg_metrics.queue_up},
    {"backlog", "gauge", "Attempts owed in the whole queue, whether due or not.",
     .values = &hg_metrics.backlog},
    {"oldest_due_age_seconds", "gauge", "How long the oldest attempt that is due has waited.",
     &hg_metrics.oldest_due_age_ms, .in_ms = true},
    {"rejected_events", "gauge", "Events written by SQL that were rejected, and are kept.",
     .values = &hg_metrics.rejected},
};

static void write_histogram(struct hg_buffer *out, const struct family *family)
{
    int64_t count = 0;

    for (size_t i = 0; i < HG_BUCKETS; i++) {
        count += family->histogram->buckets[i];
        hg_buffer_format(out, PREFIX "%s_bucket{le=\"", family->name);
        if (hg_bucket_bounds_us[i] == HG_NEVER)
            hg_buffer_add_text(out, "+Inf");
        else
            hg_buffer_format(out, "%g", (double)hg_bucket_bounds_us[i] / 1e6);
        hg_buffer_format(out, "\"} %" PRId64 "\n", count);
    }
    hg_buffer_format(out, PREFIX "%s_sum %.6f\n" PREFIX "%s_count %" PRId64 "\n", family->name,
                     (double)family->histogram->sum_us / 1e6, family->name, count);
}

static void write_family(struct hg_buffer *out, const struct family *family)
{
    hg_buffer_format(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", family->name,
                     family->help, family->name, family->type);
    if (family->histogram)
        write_histogram(out, family);
    else if (family->in_ms)
        hg_buffer_format(out, PREFIX "%s %.3f\n", family->name, (double)*family->values / 1e3);
    else if (!family->label)
        hg_buffer_format(out, PREFIX "%s %" PRId64 "\n", family->name, *family->values);
    for (size_t i = 0; i < family->count; i++)
        if (family->label_values[i])
            hg_buffer_format(out, PREFIX "%s{%s=\"%s\"} %" PRId64 "\n", family->name, family->label,
                             family->label_values[i], family->values[i]);
}

void hg_metrics_get(struct hg_api_call *call)
{
    struct hg_buffer text = {0};

    for (size_t i = 0; i < HG_COUNT(families); i++)
        write_family(&text, &families[i]);
    hg_call_reply_as(call, &(struct hg_reply){200, "text/plain; version=0.0.4; charset=utf-8",
                                              .body = {text.data, text.size}});
    hg_buffer_clear(&text);
}
