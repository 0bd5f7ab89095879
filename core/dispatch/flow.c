#include "dispatch/flow.h"

#include "base/clock.h"

enum {
    WAITING_WEIGHT_LIMIT = 2 << 20,
    WINDOWS_AHEAD = 8, /* so that a fetch, which waits for a commit, is back before they are sent */
    ORDERED_AHEAD = 64,
    DISCARDED_AT_ONCE = 256,
};

bool hg_flow_is_ordered(const struct hg_lane *lane)
{
    return lane->endpoint && lane->endpoint->ordered && !lane->own_url;
}

bool hg_flow_is_shut(const struct hg_lane *lane)
{
    return lane->endpoint && !lane->own_url && (lane->endpoint->disabled || !lane->endpoint->url);
}

static bool is_ours(const struct hg_lane *lane)
{
    return hg_slots_may_send(lane->tenant->dispatcher->slots, lane->tenant->slot);
}

/* A pause holds messages with a URL of their own too: they are signed with the same secret. */
int64_t hg_flow_opens(const struct hg_lane *lane)
{
    if (!lane->endpoint || lane->endpoint->paused || hg_flow_is_shut(lane) ||
        lane->disable_reason || !is_ours(lane))
        return HG_NEVER;
    return lane->health.trouble.hold_until_ms;
}

static enum hg_repute repute_of(const struct hg_lane *lane)
{
    const struct hg_work *oldest = TAILQ_FIRST(&lane->flying.list);

    if (!lane->endpoint || hg_flow_is_shut(lane) ||
        (oldest && hg_clock_monotonic() - oldest->started >= HG_SLOW_MS))
        return HG_REPUTE_BAD;
    return lane->health.repute;
}

/* What it can use soon. More would only sit in memory that another lane could use. */
static size_t capacity_of(const struct hg_lane *lane)
{
    if (!lane->endpoint || hg_flow_is_shut(lane))
        return DISCARDED_AT_ONCE;

    size_t capacity = (size_t)hg_health_window(&lane->health, &lane->rules);
    size_t rate = lane->own_url ? 0 : (size_t)lane->endpoint->throttle_rate;
    size_t shared_rate = (size_t)lane->tenant->application->throttle_rate;
    enum hg_repute repute = repute_of(lane);

    if (repute == HG_REPUTE_GOOD)
        capacity = hg_flow_is_ordered(lane) ? ORDERED_AHEAD : capacity * WINDOWS_AHEAD;
    else if (repute == HG_REPUTE_UNKNOWN)
        capacity *= 2;
    capacity = rate ? HG_MIN(capacity, rate) : capacity;
    return shared_rate ? HG_MIN(capacity, shared_rate) : capacity;
}

size_t hg_flow_room(const struct hg_lane *lane)
{
    size_t capacity = capacity_of(lane);

    if (lane->waiting.count >= capacity || lane->waiting_weight >= WAITING_WEIGHT_LIMIT)
        return 0;

    size_t by_weight = (WAITING_WEIGHT_LIMIT - lane->waiting_weight) / lane->last_weight + 1;
    return HG_MIN(capacity - lane->waiting.count, by_weight);
}

struct hg_party *hg_flow_memory(const struct hg_lane *lane)
{
    bool has_any = lane->waiting.count + lane->flying.count > 0;

    return hg_account_choose(&lane->tenant->memory, repute_of(lane), has_any);
}

/* Each of the next two gives a time, which is HG_NEVER if the lane first waits for something else.
 */
static int64_t next_send(const struct hg_lane *lane, int64_t now_ms)
{
    if (lane->waiting.count == 0)
        return HG_NEVER;

    /* In order, the next waits for the last one's result to be stored, or a crash could swap them.
     */
    if (hg_flow_is_ordered(lane)
            ? lane->flying.count + lane->settling.count > 0
            : lane->flying.count >= (size_t)hg_health_window(&lane->health, &lane->rules))
        return HG_NEVER;

    int64_t opens = hg_flow_opens(lane);
    return HG_MAX(opens, hg_pace_next(&lane->pace, now_ms));
}

static int64_t next_fetch(const struct hg_lane *lane)
{
    if (lane->fetching || lane->due_ms == HG_NEVER || !is_ours(lane))
        return HG_NEVER;

    /* These two fetch only to cancel, a batch at a time. */
    if (!lane->endpoint)
        return lane->settling.count > 0 ? HG_NEVER : 0;
    if (hg_flow_is_shut(lane))
        return lane->settling.count > 0 ? HG_NEVER : HG_MAX(lane->due_ms, lane->purge_ms);

    /* A fetch passes over what is held, which in order might be a head that is about to fail. */
    size_t held = lane->waiting.count + lane->flying.count + lane->settling.count;
    if (hg_flow_is_ordered(lane) ? held > 0 : hg_flow_room(lane) <= lane->waiting.count)
        return HG_NEVER;

    int64_t opens = hg_flow_opens(lane);
    return HG_MAX(opens, lane->due_ms);
}

struct hg_wants hg_flow_wants(const struct hg_lane *lane, int64_t now_ms)
{
    int64_t send_ms = next_send(lane, now_ms);
    int64_t fetch_ms = next_fetch(lane);
    struct hg_wants wants = {.wake_ms = HG_NEVER};

    if (send_ms <= now_ms)
        wants.socket =
            hg_account_choose(&lane->tenant->sockets, repute_of(lane), lane->flying.count > 0);
    else
        wants.wake_ms = send_ms;
    if (fetch_ms <= now_ms)
        wants.memory = hg_flow_memory(lane);
    else
        wants.wake_ms = HG_MIN(wants.wake_ms, fetch_ms);
    return wants;
}
