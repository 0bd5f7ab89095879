#include "base/series.h"

#include "base/clock.h"
#include "base/memory.h"

#include <pthread.h>

const struct hg_window hg_series_windows[HG_SERIES_WINDOWS] = {
    {"10m", 10 * HG_MINUTE / HG_SERIES_STEPS},
    {"1h", HG_HOUR / HG_SERIES_STEPS},
    {"24h", HG_DAY / HG_SERIES_STEPS},
};

static struct ring {
    struct hg_sample samples[HG_SERIES_STEPS];
    size_t taken;
    int64_t step; /* of the last sample, counted from the epoch */
} rings[HG_SERIES_WINDOWS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct hg_sample take_sample(int64_t now_ms)
{
    struct hg_sample sample = {
        .time_ms = now_ms,
        .published = hg_metrics.published,
        .succeeded = hg_metrics.attempts[HG_OUTCOME_SUCCESS],
        .exhausted = hg_metrics.exhausted,
        .backlog = hg_metrics.backlog,
        .lag_ms = hg_metrics.lag_ms,
    };

    for (size_t i = HG_OUTCOME_SUCCESS + 1; i < HG_COUNT(hg_metrics.attempts); i++)
        sample.failed += hg_metrics.attempts[i];
    for (size_t i = 0; i < HG_BUCKETS; i++) {
        sample.attempt_time[i] = hg_metrics.attempt_time.buckets[i];
        sample.attempt_delay[i] = hg_metrics.attempt_delay.buckets[i];
    }
    return sample;
}

void hg_series_advance(int64_t now_ms)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < HG_SERIES_WINDOWS; i++) {
        struct ring *ring = &rings[i];
        int64_t step = now_ms / hg_series_windows[i].step_ms;

        if (step != ring->step)
            ring->samples[ring->taken++ % HG_SERIES_STEPS] = take_sample(now_ms);
        ring->step = step;
    }
    pthread_mutex_unlock(&lock);
}

size_t hg_series_read(size_t window, int64_t now_ms, struct hg_sample samples[HG_SERIES_STEPS + 1])
{
    const struct ring *ring = &rings[window];

    pthread_mutex_lock(&lock);
    size_t count = HG_MIN(ring->taken, HG_SERIES_STEPS);
    for (size_t i = 0; i < count; i++)
        samples[i] = ring->samples[(ring->taken - count + i) % HG_SERIES_STEPS];
    pthread_mutex_unlock(&lock);
    samples[count] = take_sample(now_ms);
    return count + 1;
}
