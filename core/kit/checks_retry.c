/* A policy is asked about every combination of some ordinary and some extreme values. */
#include "kit/checks.h"

#include "base/clock.h"
#include "host/retry.h"

#include <inttypes.h>

static const int32_t attempts[] = {1, 2, 3, 5, 10, 33, 65, 1000, INT32_MAX};
static const int64_t ages[] = {0, HG_MINUTE, HG_DAY, 3650 * HG_DAY};
static const int64_t requested_waits[] = {0, HG_MINUTE, 365 * HG_DAY};
static const double draws[] = {0, 0.5, 1 - 0x1p-53};
static const int32_t statuses[] = {301, 400, 410, 429, 500, 503, 999};

enum {
    WITHOUT_STATUS = HG_OUTCOME_BLOCKED - HG_OUTCOME_STATUS,
    ENDINGS = HG_COUNT(statuses) + WITHOUT_STATUS,
    CASES =
        ENDINGS * HG_COUNT(attempts) * HG_COUNT(ages) * HG_COUNT(requested_waits) * HG_COUNT(draws),
};

/* Takes the next digit of a number whose digits each have their own base. */
static size_t digit(size_t *number, size_t base)
{
    size_t taken = *number % base;

    *number /= base;
    return taken;
}

static struct hg_failure failure_numbered(size_t number)
{
    size_t ending = digit(&number, ENDINGS);
    struct hg_failure failure = {.outcome = HG_OUTCOME_STATUS};

    failure.attempt = attempts[digit(&number, HG_COUNT(attempts))];
    failure.age_ms = ages[digit(&number, HG_COUNT(ages))];
    failure.random = draws[digit(&number, HG_COUNT(draws))];
    if (ending < WITHOUT_STATUS) {
        failure.outcome = HG_OUTCOME_TIMEOUT + (enum hg_outcome)ending;
    } else {
        failure.status = statuses[ending - WITHOUT_STATUS];
        failure.retry_after_ms = requested_waits[number];
    }
    return failure;
}

static bool name_case(size_t number, struct hg_error *error)
{
    struct hg_failure failure = failure_numbered(number);

    return hg_fail(error,
                   "%s, for attempt %" PRId32 ", age_ms %" PRId64 ", outcome %s, status %" PRId32
                   ", retry_after_ms %" PRId64 ", random %g",
                   error->text, failure.attempt, failure.age_ms, hg_outcome_names[failure.outcome],
                   failure.status, failure.retry_after_ms, failure.random);
}

/* Returns the decisions of a new instance, by number, for the caller to free; or NULL. */
static struct hg_decision *ask_all(const struct hg_binding *binding, bool backward,
                                   struct hg_error *error)
{
    struct hg_decision *decisions = hg_allocate(CASES * sizeof *decisions);
    struct hg_retry *retry = hg_retry_open(binding, error);
    bool sound = retry;

    for (size_t i = 0; sound && i < CASES; i++) {
        size_t number = backward ? CASES - 1 - i : i;
        struct hg_failure failure = failure_numbered(number);

        sound =
            hg_retry_ask(retry, &failure, &decisions[number], error) || name_case(number, error);
    }
    hg_retry_close(retry);
    if (sound)
        return decisions;
    free(decisions);
    return NULL;
}

static bool always_decides(const struct hg_binding *binding, struct hg_error *error)
{
    struct hg_decision *decisions = ask_all(binding, false, error);
    bool decided = decisions;

    free(decisions);
    return decided;
}

static bool is_pure(const struct hg_binding *binding, struct hg_error *error)
{
    struct hg_decision *first = ask_all(binding, false, error);
    struct hg_decision *second = first ? ask_all(binding, true, error) : NULL;
    bool pure = second;

    for (size_t i = 0; pure && i < CASES; i++) {
        pure = first[i].verdict == second[i].verdict && first[i].delay_ms == second[i].delay_ms &&
               first[i].hold_ms == second[i].hold_ms;
        if (!pure) {
            hg_fail(error, "two instances, asked in different orders, decided differently");
            name_case(i, error);
        }
    }
    free(first);
    free(second);
    return pure;
}

const struct hg_check hg_retry_checks[] = {
    {"every failure gets a verdict, and no wait is negative", always_decides},
    {"the same failure always gets the same decision", is_pure},
    {0},
};
