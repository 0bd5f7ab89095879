#include "host/forecast.h"

#include "config/quantity.h"

/* A policy may never give up. */
enum { ATTEMPTS_FOLLOWED = 10000 };

enum { FIRST_STATUS = 300, LAST_STATUS = 599 };

/* The draws that give the middle wait, and the two extremes of any jitter. */
#define MIDDLE_DRAW 0.5
#define LOWEST_DRAW 0.0
#define HIGHEST_DRAW (1 - 0x1p-53)

/* Questions to one policy. After it breaks its contract, `error` is set and it always gives up. */
struct inquiry {
    struct hg_retry *retry;
    struct hg_error *error;
};

static struct hg_decision ask(struct inquiry *inquiry, struct hg_failure failure, double draw)
{
    struct hg_decision decision;

    failure.random = draw;
    if (!inquiry->error->text && hg_retry_ask(inquiry->retry, &failure, &decision, inquiry->error))
        return decision;
    return (struct hg_decision){.verdict = HG_VERDICT_GIVE_UP};
}

static struct hg_failure first_failure(enum hg_outcome outcome, int32_t status)
{
    return (struct hg_failure){.attempt = 1, .outcome = outcome, .status = status};
}

static bool leads_to(struct inquiry *inquiry, enum hg_outcome outcome, int32_t status,
                     enum hg_verdict verdict)
{
    return ask(inquiry, first_failure(outcome, status), MIDDLE_DRAW).verdict == verdict;
}

static void append(struct hg_arena *arena, struct hg_texts *list, const char *text)
{
    const char **items = hg_arena_extend(arena, list->items, list->count, sizeof *items);

    items[list->count++] = text;
    list->items = items;
}

static struct hg_texts list_failures(struct inquiry *inquiry, struct hg_arena *arena,
                                     enum hg_verdict verdict)
{
    struct hg_texts list = {0};

    for (int32_t first = FIRST_STATUS; first <= LAST_STATUS; first++) {
        int32_t end = first;

        while (end <= LAST_STATUS && leads_to(inquiry, HG_OUTCOME_STATUS, end, verdict))
            end++;
        if (end > first + 1)
            append(arena, &list, hg_arena_format(arena, "%d-%d", first, end - 1));
        else if (end > first)
            append(arena, &list, hg_arena_format(arena, "%d", first));
        first = end;
    }
    for (enum hg_outcome outcome = HG_OUTCOME_TIMEOUT; outcome <= HG_OUTCOME_BLOCKED; outcome++)
        if (leads_to(inquiry, outcome, 0, verdict))
            append(arena, &list, hg_outcome_names[outcome]);
    return list;
}

/* A failure that the policy retries, if there is one. */
static struct hg_failure typical_failure(struct inquiry *inquiry)
{
    for (enum hg_outcome outcome = HG_OUTCOME_TIMEOUT; outcome <= HG_OUTCOME_BLOCKED; outcome++)
        if (leads_to(inquiry, outcome, 0, HG_VERDICT_RETRY))
            return first_failure(outcome, 0);

    int32_t status = LAST_STATUS;

    while (status > FIRST_STATUS && !leads_to(inquiry, HG_OUTCOME_STATUS, status, HG_VERDICT_RETRY))
        status--;
    return first_failure(HG_OUTCOME_STATUS, status);
}

static void follow(struct inquiry *inquiry, struct hg_forecast *forecast)
{
    struct hg_failure failure = typical_failure(inquiry);

    forecast->listed = 1;
    for (; failure.attempt < ATTEMPTS_FOLLOWED && failure.age_ms < HG_LONGEST_DURATION;
         failure.attempt++) {
        struct hg_decision decision = ask(inquiry, failure, MIDDLE_DRAW);

        forecast->ends = decision.verdict != HG_VERDICT_RETRY;
        if (forecast->ends)
            break;
        if (forecast->listed < HG_FORECAST_LIMIT)
            forecast->attempts[forecast->listed++] = (struct hg_forecast_attempt){
                .at_ms = failure.age_ms + decision.delay_ms,
                .wait_ms = decision.delay_ms,
                .shortest_ms = ask(inquiry, failure, LOWEST_DRAW).delay_ms,
                .longest_ms = ask(inquiry, failure, HIGHEST_DRAW).delay_ms,
            };
        failure.age_ms += decision.delay_ms;
    }
    forecast->count = failure.attempt;
    forecast->last_ms = failure.age_ms;
}

bool hg_forecast(struct hg_retry *retry, struct hg_arena *arena, struct hg_forecast *forecast,
                 struct hg_error *error)
{
    struct inquiry inquiry = {retry, error};

    *forecast = (struct hg_forecast){0};
    forecast->gives_up_on = list_failures(&inquiry, arena, HG_VERDICT_GIVE_UP);
    forecast->disables_on = list_failures(&inquiry, arena, HG_VERDICT_DISABLE);
    follow(&inquiry, forecast);
    return !error->text;
}
