#include "base/clock.h"
#include "dispatch/health.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define START INT64_C(1742299200000)

static const struct hg_health_rules rules = {
    .concurrency = 8, .breaker_wait_ms = 1000, .disable_after_ms = 5 * HG_DAY};

/*
 * A story has a letter for each attempt. Each is for another message, and ends when the last hold
 * does:  . success   s slow success   t timeout   5 a 500   3 a 503   4 a 400   i our own fault
 *        b a 500 for the one bad message   r a 429 that asks for 30 s   l a late 500, not a probe
 */
static struct hg_observation observation_for(char letter, const struct hg_health *health,
                                             int64_t sequence)
{
    struct hg_observation seen = {
        .outcome = HG_OUTCOME_STATUS,
        .status = 500,
        .sequence = letter == 'b' ? 1 : sequence,
        .probe = health->trouble.trips > 0 && letter != 'l',
        .now_ms = letter == 'l' ? START : HG_MAX(START, health->trouble.hold_until_ms),
        .random = 0.5,
    };

    if (strchr(".s", letter))
        seen = (struct hg_observation){
            .status = 200, .duration_ms = letter == 's' ? HG_SLOW_MS : 1, .now_ms = seen.now_ms};
    if (strchr("ti", letter)) {
        seen.outcome = letter == 't' ? HG_OUTCOME_TIMEOUT : HG_OUTCOME_INTERNAL;
        seen.status = 0;
    }
    seen.status = letter == '3' ? 503 : seen.status;
    seen.status = letter == '4' ? 400 : seen.status;
    seen.status = letter == 'r' ? 429 : seen.status;
    seen.hold_ms = letter == 'r' ? 30000 : 0;
    return seen;
}

static void a_lane_goes_through_these_states(void **state)
{
    static const struct {
        const char *story;
        int32_t window, trips;
        int64_t last_hold_ms;
        enum hg_repute repute;
    } cases[] = {
        {"", 4, 0, 0, HG_REPUTE_UNKNOWN},
        {"..", 6, 0, 0, HG_REPUTE_GOOD},
        {"..........", 8, 0, 0, HG_REPUTE_GOOD},
        {"s", 5, 0, 0, HG_REPUTE_BAD},
        {"....t", 4, 0, 0, HG_REPUTE_BAD},
        {"....33", 2, 0, 0, HG_REPUTE_BAD},
        {"....5", 8, 0, 0, HG_REPUTE_BAD},
        {"r", 2, 0, 30000, HG_REPUTE_BAD},
        {"5555555", 4, 0, 0, HG_REPUTE_BAD},
        {"55555555", 1, 1, 1000, HG_REPUTE_BAD},
        {"55555555lll", 1, 1, 1000, HG_REPUTE_BAD},
        {"5555555555", 1, 3, 4000, HG_REPUTE_BAD},
        {"55555555555555555", 1, 10, 12000, HG_REPUTE_BAD},
        {"55555555.", 2, 0, 0, HG_REPUTE_GOOD},
        {"55555555...", 4, 0, 0, HG_REPUTE_GOOD},
        {"555555554", 1, 0, 0, HG_REPUTE_BAD},
        {"5555555.5555555", 5, 0, 0, HG_REPUTE_BAD},
        {"bbbbbbbbbbbbbbbb", 4, 0, 0, HG_REPUTE_BAD},
        {"4444444444444444", 4, 0, 0, HG_REPUTE_BAD},
        {"i", 1, 0, 250, HG_REPUTE_UNKNOWN},
        {"iii", 1, 0, 1000, HG_REPUTE_UNKNOWN},
        {"iii.", 5, 0, 0, HG_REPUTE_GOOD},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_health health = hg_health_start((struct hg_trouble){0});
        struct hg_observation seen = {.now_ms = START};

        for (const char *letter = cases[i].story; *letter; letter++) {
            seen = observation_for(*letter, &health, 2 + (letter - cases[i].story));
            hg_health_observe(&health, &rules, &seen);
        }

        int64_t hold_ms = HG_MAX(health.trouble.hold_until_ms - seen.now_ms, 0);
        if (hg_health_window(&health, &rules) != cases[i].window ||
            health.trouble.trips != cases[i].trips || hold_ms != cases[i].last_hold_ms ||
            health.repute != cases[i].repute)
            fail_msg("\"%s\": window %d, trips %d, hold %d, repute %d", cases[i].story,
                     hg_health_window(&health, &rules), health.trouble.trips, (int)hold_ms,
                     health.repute);
    }
}

static bool is_hopeless_after(const int *failure_days, size_t count)
{
    struct hg_health health = hg_health_start((struct hg_trouble){0});

    for (size_t i = 0; i < count; i++) {
        struct hg_observation seen = observation_for('b', &health, 1);

        seen.now_ms = START + failure_days[i] * HG_DAY;
        hg_health_observe(&health, &rules, &seen);
    }
    return hg_health_is_hopeless(&health, &rules);
}

static void only_unbroken_failure_disables(void **state)
{
    (void)state;
    assert_false(is_hopeless_after((int[]){0, 2, 4}, 3));
    assert_true(is_hopeless_after((int[]){0, 2, 4, 5}, 4));
    assert_false(is_hopeless_after((int[]){0, 30}, 2));
}

/* A destination that is up and down at random, under rules that vary with the seed. */
static void simulate(unsigned short seed)
{
    unsigned short random[3] = {seed, 1, 2};
    struct hg_health_rules varied = {1 + seed % 40, seed % 3 * INT64_C(500), HG_NEVER};
    struct hg_health health = hg_health_start((struct hg_trouble){0});
    int64_t now = START;
    int failures_in_a_row = 0;
    bool up = true;

    for (int step = 0; step < 5000; step++) {
        const char *letters = up ? "......s5r" : "tt53bli4";
        char letter = letters[(size_t)nrand48(random) % strlen(letters)];
        struct hg_observation seen = observation_for(letter, &health, 2 + step);
        struct hg_trouble before = health.trouble;

        now = (letter == 'l' ? now : HG_MAX(now, before.hold_until_ms)) + nrand48(random) % 50;
        seen.now_ms = now;
        seen.random = erand48(random);
        hg_health_observe(&health, &varied, &seen);
        failures_in_a_row = seen.outcome == HG_OUTCOME_SUCCESS ? 0 : failures_in_a_row + 1;

        const struct hg_trouble *after = &health.trouble;
        assert_in_range(hg_health_window(&health, &varied), 1,
                        after->trips > 0 ? 1 : varied.concurrency);
        assert_true(after->hold_until_ms >= before.hold_until_ms);
        assert_true(after->hold_until_ms <= now + HG_MINUTE);
        assert_true(seen.hold_ms == 0 || after->hold_until_ms >= now + seen.hold_ms);
        assert_true(after->trips == 0 ||
                    (varied.breaker_wait_ms > 0 && failures_in_a_row >= HG_BREAKER_MESSAGES));
        assert_true(after->trips <= before.trips || after->hold_until_ms > now);
        assert_true(failures_in_a_row > 0 || after->failing_since_ms == 0);
        up = nrand48(random) % 40 == 0 ? !up : up;
    }
}

static void no_run_of_results_breaks_a_lanes_bounds(void **state)
{
    (void)state;
    for (unsigned short seed = 0; seed < 120; seed++)
        simulate(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lane_goes_through_these_states),
        cmocka_unit_test(only_unbroken_failure_disables),
        cmocka_unit_test(no_run_of_results_breaks_a_lanes_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
