#include "dispatch/health.h"

#include "base/clock.h"

enum {
    /* The longest wait, in first waits. It is short, as a run of bad payloads can trip it too. */
    BREAKER_GROWTH = 12,
    FIRST_FAULT_WAIT = 250,
    LONGEST_FAULT_WAIT = HG_MINUTE,
};

struct hg_health hg_health_start(struct hg_trouble trouble)
{
    return (struct hg_health){
        .trouble = trouble,
        .repute = trouble.failing_since_ms ? HG_REPUTE_BAD : HG_REPUTE_UNKNOWN,
        .window = trouble.trips > 0 ? 1 : HG_FIRST_WINDOW,
    };
}

int32_t hg_health_window(const struct hg_health *health, const struct hg_health_rules *rules)
{
    if (health->trouble.trips > 0 || health->own_faults > 0)
        return 1;
    return HG_MIN(health->window, rules->concurrency);
}

bool hg_health_is_hopeless(const struct hg_health *health, const struct hg_health_rules *rules)
{
    const struct hg_trouble *trouble = &health->trouble;

    return trouble->failing_since_ms &&
           trouble->failed_last_ms - trouble->failing_since_ms >= rules->disable_after_ms;
}

/* A hold is never cut short: a reply that was already on its way cannot undo a Retry-After. */
static void hold(struct hg_health *health, const struct hg_observation *seen, int64_t wait_ms)
{
    if (wait_ms > 0)
        health->trouble.hold_until_ms =
            HG_MAX(health->trouble.hold_until_ms, seen->now_ms + wait_ms);
}

static int64_t doubled(int64_t first, int32_t times, int64_t longest)
{
    for (; times > 0 && first < longest; times--)
        first *= 2;
    return HG_MIN(first, longest);
}

static bool shows_overload(const struct hg_observation *seen)
{
    return seen->outcome == HG_OUTCOME_TIMEOUT || seen->outcome == HG_OUTCOME_CONNECTION ||
           seen->status == 429 || seen->status == 503;
}

/* The receiver is there, and has judged this one request. */
static bool blames_the_message(const struct hg_observation *seen)
{
    return seen->status == 400 || seen->status == 409 || seen->status == 413 || seen->status == 422;
}

static void close_breaker(struct hg_health *health)
{
    health->trouble.trips = 0;
    health->failed_count = 0;
}

/* Each message counts once, so that one bad payload cannot trip the breaker by its retries. */
static bool is_one_failure_too_many(struct hg_health *health, int64_t sequence)
{
    for (int32_t i = 0; i < health->failed_count; i++)
        if (health->failed[i] == sequence)
            return false;
    if (health->failed_count < HG_BREAKER_MESSAGES)
        health->failed[health->failed_count++] = sequence;
    return health->failed_count == HG_BREAKER_MESSAGES;
}

static void test_breaker(struct hg_health *health, const struct hg_health_rules *rules,
                         const struct hg_observation *seen)
{
    int32_t trips = health->trouble.trips;

    if (rules->breaker_wait_ms == 0 || blames_the_message(seen)) {
        close_breaker(health);
        return;
    }
    if (trips > 0 ? !seen->probe : !is_one_failure_too_many(health, seen->sequence))
        return;

    int64_t wait = doubled(rules->breaker_wait_ms, trips, rules->breaker_wait_ms * BREAKER_GROWTH);
    hold(health, seen, (int64_t)((double)wait * (0.8 + 0.4 * seen->random)));
    health->trouble.trips += trips < INT32_MAX;
    health->window = 1;
}

static void observe_failure(struct hg_health *health, const struct hg_health_rules *rules,
                            const struct hg_observation *seen)
{
    struct hg_trouble *trouble = &health->trouble;

    /* Two failures with a long silence between them say nothing of the time in between. */
    if (!trouble->failing_since_ms ||
        seen->now_ms - trouble->failed_last_ms > rules->disable_after_ms)
        trouble->failing_since_ms = seen->now_ms;
    trouble->failed_last_ms = seen->now_ms;
    if (shows_overload(seen))
        health->window = HG_MAX(HG_MIN(health->window, rules->concurrency) / 2, 1);
    health->repute = HG_REPUTE_BAD;
    test_breaker(health, rules, seen);
    hold(health, seen, seen->hold_ms);
}

void hg_health_observe(struct hg_health *health, const struct hg_health_rules *rules,
                       const struct hg_observation *seen)
{
    if (seen->outcome == HG_OUTCOME_INTERNAL) {
        if (health->trouble.hold_until_ms <= seen->now_ms)
            hold(health, seen, doubled(FIRST_FAULT_WAIT, health->own_faults++, LONGEST_FAULT_WAIT));
        return;
    }

    health->own_faults = 0;
    if (seen->outcome != HG_OUTCOME_SUCCESS) {
        observe_failure(health, rules, seen);
        return;
    }
    close_breaker(health);
    health->trouble.failing_since_ms = health->trouble.failed_last_ms = 0;
    health->repute = seen->duration_ms < HG_SLOW_MS ? HG_REPUTE_GOOD : HG_REPUTE_BAD;
    health->window = HG_MIN(health->window + 1, rules->concurrency);
}
