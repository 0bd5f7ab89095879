/* A rate limit, kept by spacing requests evenly, so that there is no burst to save up for. Pure. */
#ifndef HG_DISPATCH_PACE_H
#define HG_DISPATCH_PACE_H

#include <stdint.h>

/* A zeroed one lets a request go at once. */
struct hg_pace {
    int64_t next_ns;
};

/* Counts a request against `rate` a second, which may be 0 for no limit. */
void hg_pace_spend(struct hg_pace *pace, int32_t rate, int64_t now_ms);

/* When the next may go; no later than `now_ms` if it may go now. */
int64_t hg_pace_next(const struct hg_pace *pace, int64_t now_ms);

#endif
