#include "dispatch/pace.h"

enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND, TIMER_SLACK = 20 * MILLISECOND };

void hg_pace_spend(struct hg_pace *pace, int32_t rate, int64_t now_ms)
{
    int64_t now = now_ms * MILLISECOND;
    int64_t interval = rate > 0 ? (SECOND + rate - 1) / rate : 0;
    int64_t lateness = now - pace->next_ns;

    /* A high rate is finer than the loop's timers, so it may make up for a late one. */
    if (interval > 0 && interval < TIMER_SLACK && lateness >= 0 && lateness < TIMER_SLACK)
        pace->next_ns += interval;
    else
        pace->next_ns = interval > 0 ? now + interval : 0;
}

int64_t hg_pace_next(const struct hg_pace *pace, int64_t now_ms)
{
    /* No interval is longer than a second: such a wait means that the clock has stepped back. */
    if (pace->next_ns > now_ms * MILLISECOND + SECOND)
        return now_ms;
    return (pace->next_ns + MILLISECOND - 1) / MILLISECOND;
}
