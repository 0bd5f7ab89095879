/* The recent past of the metrics, in memory: a few rings of samples, each with its own step. */
#ifndef HG_BASE_SERIES_H
#define HG_BASE_SERIES_H

#include "base/metrics.h"

enum { HG_SERIES_STEPS = 120, HG_SERIES_WINDOWS = 3 };

struct hg_window {
    const char *name;
    int64_t step_ms;
};
extern const struct hg_window hg_series_windows[HG_SERIES_WINDOWS];

/* The counts are since the process started. */
struct hg_sample {
    int64_t time_ms;
    int64_t published, succeeded, failed, exhausted;
    int64_t attempt_time[HG_BUCKETS], attempt_delay[HG_BUCKETS];
    int64_t backlog, lag_ms;
};

/* Adds a sample to each ring that has had none in this step of its own. Call it every second. */
void hg_series_advance(int64_t now_ms);

/*
 * Copies a window's samples, oldest first, and then one of this moment, which ends the step that is
 * under way. Returns how many in all. Any thread may call it.
 */
size_t hg_series_read(size_t window, int64_t now_ms, struct hg_sample samples[HG_SERIES_STEPS + 1]);

#endif
