#include "configured.h"

#include "base/buffer.h"
#include "config/quantity.h"

static struct hg_decision decide(struct hg_failure failure)
{
    struct hg_decision decision;

    assert_works(hg_retry_ask(configured.profile->retry, &failure, &decision, &configured.error));
    return decision;
}

static struct hg_failure reply(int32_t status)
{
    return (struct hg_failure){
        .attempt = 1, .outcome = HG_OUTCOME_STATUS, .status = status, .random = 0.5};
}

static struct hg_decision decide_retry_after(int32_t status, int64_t asked_ms)
{
    struct hg_failure failure = reply(status);

    failure.retry_after_ms = asked_ms;
    return decide(failure);
}

/* Fails every attempt until the policy gives up; `jitter` is how far each wait may stray. */
static void assert_waits(const char *expected, double jitter)
{
    struct hg_buffer waits = {0};

    for (struct hg_failure failure = reply(500); decide(failure).verdict == HG_VERDICT_RETRY;
         failure.attempt++) {
        struct hg_failure lowest = failure, highest = failure;
        int64_t wait_ms = decide(failure).delay_ms;
        int64_t spread_ms = (int64_t)((double)wait_ms * jitter);

        lowest.random = 0;
        highest.random = 1 - 0x1p-53;
        assert_in_range(decide(lowest).delay_ms, wait_ms - spread_ms,
                        wait_ms - spread_ms + !!jitter);
        assert_in_range(decide(highest).delay_ms, wait_ms + spread_ms - !!jitter,
                        wait_ms + spread_ms);
        assert_true(failure.attempt < 100);
        hg_buffer_format(&waits, "%s ", hg_duration_format(wait_ms).text);
        failure.age_ms += wait_ms;
    }
    hg_buffer_add_text(&waits, "end");
    assert_string_equal(waits.data, expected);
    hg_buffer_clear(&waits);
}

/* Statuses from `first` to `last` get the verdict, and every other failure is retried. */
static void assert_final(int32_t first, int32_t last, enum hg_verdict verdict)
{
    for (int32_t status = 300; status < 1000; status++)
        assert_int_equal(decide(reply(status)).verdict,
                         status >= first && status <= last ? verdict : HG_VERDICT_RETRY);
    for (enum hg_outcome outcome = HG_OUTCOME_TIMEOUT; outcome <= HG_OUTCOME_BLOCKED; outcome++)
        assert_int_equal(decide((struct hg_failure){.attempt = 1, .outcome = outcome}).verdict,
                         HG_VERDICT_RETRY);
}

static void assert_retry_after_is_ignored(void)
{
    assert_int_equal(decide_retry_after(503, HG_HOUR).delay_ms, decide(reply(503)).delay_ms);
    assert_int_equal(decide_retry_after(429, HG_HOUR).hold_ms, 0);
}

static void standard_makes_ten_attempts_and_disables_on_410(void **state)
{
    (void)state;
    assert_works(try_profiles(TEXTS(SHIPPED("hookgate")), NULL));
    assert_waits("5s 5m 30m 2h 5h 10h 14h 20h 24h end", 0.1);
    assert_final(410, 410, HG_VERDICT_DISABLE);
}

static void chargefy_makes_ten_attempts_whatever_the_reply(void **state)
{
    (void)state;
    assert_works(try_profiles(TEXTS(SHIPPED("chargefy")), NULL));
    assert_waits("1m 5m 30m 2h 8h 12h 24h 36h 2d end", 0.1);
    assert_final(0, 0, HG_VERDICT_RETRY);
    assert_retry_after_is_ignored();
}

static void a55_makes_seven_exact_attempts_and_any_4xx_is_final(void **state)
{
    (void)state;
    assert_works(try_profiles(TEXTS(SHIPPED("a55")), NULL));
    assert_waits("1m 5m 30m 2h 6h 24h end", 0);
    assert_final(400, 499, HG_VERDICT_GIVE_UP);
    assert_retry_after_is_ignored();
}

static void retry_after_is_capped_and_never_shortens_a_wait(void **state)
{
    static const struct {
        int32_t status;
        int64_t asked_ms, delay_ms, hold_ms;
    } cases[] = {
        {429, 90000, 90000, 90000}, {503, 90000, 90000, 90000},
        {429, 1000, 5000, 1000},    {429, INT64_MAX, HG_HOUR, HG_HOUR},
        {429, 0, 5000, 0},          {429, -1000, 5000, 0},
        {500, 90000, 5000, 0},
    };
    struct hg_failure unlucky = reply(429);

    (void)state;
    assert_works(try_profiles(TEXTS(SHIPPED("hookgate")), NULL));
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_decision decision = decide_retry_after(cases[i].status, cases[i].asked_ms);

        assert_int_equal(decision.delay_ms, cases[i].delay_ms);
        assert_int_equal(decision.hold_ms, cases[i].hold_ms);
    }
    unlucky.random = 0;
    unlucky.retry_after_ms = 5000;
    assert_int_equal(decide(unlucky).delay_ms, 5000);
}

static void an_outcome_can_be_final(void **state)
{
    (void)state;
    assert_works(try_plugin("retry", "{plugin: schedule, delays: 1s, give_up_on: [TLS, 3XX]}"));
    assert_int_equal(decide((struct hg_failure){.attempt = 1, .outcome = HG_OUTCOME_TLS}).verdict,
                     HG_VERDICT_GIVE_UP);
    assert_int_equal(decide((struct hg_failure){.attempt = 1, .outcome = HG_OUTCOME_DNS}).verdict,
                     HG_VERDICT_RETRY);
    assert_int_equal(decide(reply(302)).verdict, HG_VERDICT_GIVE_UP);
}

static void an_empty_schedule_makes_one_attempt(void **state)
{
    (void)state;
    assert_works(try_plugin("retry", "{plugin: schedule, delays: []}"));
    assert_waits("end", 0);
}

static void exponential_waits_grow_until_attempts_or_time_run_out(void **state)
{
    (void)state;
    assert_works(try_plugin("retry", "{plugin: exponential, first_delay: 1s, factor: 3,"
                                     " max_delay: 30s, max_attempts: 7, jitter: 0.25}"));
    assert_waits("1s 3s 9s 27s 30s 30s end", 0.25);
    assert_works(try_plugin("retry", "{plugin: exponential, max_age: 75s}"));
    assert_waits("5s 10s 20s 40s end", 0);
}

static void an_endless_policy_does_not_overflow(void **state)
{
    struct hg_failure failure = reply(500);

    (void)state;
    assert_works(try_plugin("retry", "{plugin: exponential, max_age: forever}"));
    failure.attempt = INT32_MAX;
    failure.age_ms = HG_LONGEST_DURATION;
    assert_int_equal(decide(failure).delay_ms, 6 * HG_HOUR);
}

static void each_wrong_option_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"{plugin: schedule}", "retry.delays: is required"},
        {"{plugin: schedule, delay: 1s}", "unknown key; the nearest known one is \"delays\""},
        {"{plugin: schedule, delays: [1s, 5]}", "retry.delays: \"5\" is not a duration"},
        {"{plugin: schedule, delays: [1s, ~]}", "retry.delays: has no value"},
        {"{plugin: schedule, delays: [forever]}", "is not between 0 and 365d"},
        {"{plugin: exponential, jitter: 10}", "retry.jitter: \"10\" is not between 0 and 1"},
        {"{plugin: exponential, jitter: nan}", "\"nan\" is not a number"},
        {"{plugin: exponential, give_up_on: [200]}", "retry.give_up_on: \"200\" is not a status"},
        {"{plugin: exponential, disable_on: [40x]}", "retry.disable_on: \"40x\" is not a status"},
        {"{plugin: exponential, first_delay: 7h}", "retry.max_delay: must be no shorter"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++)
        assert_refused(try_plugin("retry", cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIGURED_TEST(standard_makes_ten_attempts_and_disables_on_410),
        CONFIGURED_TEST(chargefy_makes_ten_attempts_whatever_the_reply),
        CONFIGURED_TEST(a55_makes_seven_exact_attempts_and_any_4xx_is_final),
        CONFIGURED_TEST(retry_after_is_capped_and_never_shortens_a_wait),
        CONFIGURED_TEST(an_outcome_can_be_final),
        CONFIGURED_TEST(an_empty_schedule_makes_one_attempt),
        CONFIGURED_TEST(exponential_waits_grow_until_attempts_or_time_run_out),
        CONFIGURED_TEST(an_endless_policy_does_not_overflow),
        CONFIGURED_TEST(each_wrong_option_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
