#include "store/census.h"

#include "base/clock.h"
#include "base/series.h"

/* Counting a long backlog is slow, so it is then done seldom: lists wait for the same thread. */
enum { JOBS_A_SECOND = 10000, LONGEST_REST = HG_MINUTE };

static void count(struct hg_census *census, struct hg_worker *reader)
{
    struct hg_task task = {0};
    struct hg_totals totals;

    hg_task_begin(&task);
    bool counted = hg_session_totals(reader->session, &task.call, &totals);
    hg_metrics.queue_up = hg_worker_report(reader, counted);
    if (!counted)
        return;

    census->next =
        hg_clock_monotonic() + HG_MIN(totals.jobs / JOBS_A_SECOND * HG_SECOND, LONGEST_REST);
    if (totals.earliest_due_ms > task.call.now_ms)
        census->waiting_from_ms = 0;
    else if (totals.earliest_due_ms > HG_DUE_FIRST)
        census->waiting_from_ms = totals.earliest_due_ms;
    else if (census->waiting_from_ms == 0)
        census->waiting_from_ms = task.call.now_ms;

    hg_metrics.backlog = totals.jobs;
    hg_metrics.rejected = totals.rejected;
    hg_metrics.oldest_due_age_ms =
        census->waiting_from_ms ? task.call.now_ms - census->waiting_from_ms : 0;
}

int64_t hg_census_take(struct hg_census *census, struct hg_worker *reader)
{
    if (hg_clock_monotonic() >= census->next)
        count(census, reader);

    int64_t now = hg_clock_now();
    hg_series_advance(now);
    return HG_SECOND - now % HG_SECOND;
}
