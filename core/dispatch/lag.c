#include "dispatch/lag.h"

#include "base/clock.h"
#include "base/metrics.h"
#include "dispatch/flow.h"
#include "store/census.h"

/* The walk holds up deliveries, so with many lanes it is made seldom. */
enum { LANES_A_SECOND = 10000 };

static bool is_free_to_send(const struct hg_lane *lane, int64_t now_ms)
{
    return hg_flow_opens(lane) <= now_ms && lane->health.trouble.failing_since_ms == 0 &&
           (lane->own_url || lane->endpoint->throttle_rate == 0) &&
           lane->tenant->application->throttle_rate == 0;
}

/* When its next job came due; or HG_NEVER, if it has none or does not know. */
static int64_t waiting_from(const struct hg_lane *lane)
{
    const struct hg_work *next = TAILQ_FIRST(&lane->waiting.list);
    int64_t due_ms = next ? next->job->due_ms : lane->due_ms;

    return due_ms > HG_DUE_FIRST ? due_ms : HG_NEVER;
}

HG_LOOP_CALLBACK(measure)
{
    struct hg_dispatcher *dispatcher = context;
    int64_t now = hg_clock_now();
    int64_t oldest = now;

    for (const struct hg_lane *lane = dispatcher->lanes; lane; lane = lane->hh.next)
        if (waiting_from(lane) < oldest && is_free_to_send(lane, now))
            oldest = waiting_from(lane);
    hg_metrics.lag_ms = now - oldest;
    hg_loop_after(dispatcher->lag_timer,
                  (1 + (int64_t)HASH_COUNT(dispatcher->lanes) / LANES_A_SECOND) * HG_SECOND);
}

struct event *hg_lag_watch(struct hg_dispatcher *dispatcher)
{
    struct event *timer = hg_loop_timer(dispatcher->view->loop, measure, dispatcher);

    hg_loop_after(timer, HG_SECOND);
    return timer;
}
