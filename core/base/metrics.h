/*
 * What this process has done since it started. Each member is written by one thread, so counting
 * takes neither a lock nor a locked instruction; any thread may read.
 */
#ifndef HG_BASE_METRICS_H
#define HG_BASE_METRICS_H

#include <hookgate/queue.h>
#include <stdalign.h>
#include <stdatomic.h>

enum { HG_BUCKETS = 17, HG_CACHE_LINE = 64, HG_STATUS_CLASSES = 6 };

/* The upper bound of each bucket. The last is HG_NEVER. */
extern const int64_t hg_bucket_bounds_us[HG_BUCKETS];

typedef _Atomic int64_t hg_metric;

struct hg_histogram {
    hg_metric buckets[HG_BUCKETS]; /* each counts only what the one before does not */
    hg_metric sum_us;
};

struct hg_metrics {
    /* The API loop's. */
    alignas(HG_CACHE_LINE) hg_metric replies[HG_STATUS_CLASSES];

    /* The writer's. */
    alignas(HG_CACHE_LINE) hg_metric published;
    hg_metric unrouted;
    hg_metric failed_commits;
    struct hg_histogram commit_time;

    /* The delivery loop's. */
    alignas(HG_CACHE_LINE) hg_metric attempts[HG_OUTCOME_INTERNAL + 1];
    hg_metric exhausted, canceled;
    hg_metric lag_ms;
    struct hg_histogram attempt_time, attempt_delay;

    /* The reader's: the whole queue, when it last looked. */
    alignas(HG_CACHE_LINE) hg_metric queue_up;
    hg_metric backlog;
    hg_metric oldest_due_age_ms;
    hg_metric rejected;
};

extern struct hg_metrics hg_metrics;

static inline void hg_metric_add(hg_metric *metric, int64_t amount)
{
    atomic_store_explicit(metric, atomic_load_explicit(metric, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

/* A negative time counts as none. */
void hg_histogram_observe(struct hg_histogram *histogram, int64_t time_us);

/*
 * Estimates the time within which a fraction of the counts lie, taking them to be spread evenly in
 * their bucket. Returns HG_NEVER if there are none.
 */
int64_t hg_buckets_quantile(const int64_t counts[HG_BUCKETS], double fraction);

#endif
