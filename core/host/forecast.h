/*
 * What a retry policy will do, learnt by asking it, and so as true of a user's own plugin as of the
 * bundled ones.
 */
#ifndef HG_HOST_FORECAST_H
#define HG_HOST_FORECAST_H

#include "base/arena.h"
#include "config/settings.h"
#include "host/retry.h"

enum { HG_FORECAST_LIMIT = 24 };

struct hg_forecast_attempt {
    int64_t at_ms;                   /* after the first */
    int64_t wait_ms;                 /* after the one before */
    int64_t shortest_ms, longest_ms; /* that jitter can make the wait */
};

struct hg_forecast {
    /* The failures of a first attempt that get each verdict: "400-499", "410", "timeout". */
    struct hg_texts gives_up_on, disables_on;

    /* The first attempts of a delivery that always fails. */
    struct hg_forecast_attempt attempts[HG_FORECAST_LIMIT];
    size_t listed;

    int32_t count; /* of all its attempts, or of those that were followed */
    int64_t last_ms;
    bool ends;
};

/* Fails if the plugin breaks its contract. */
bool hg_forecast(struct hg_retry *retry, struct hg_arena *arena, struct hg_forecast *forecast,
                 struct hg_error *error);

#endif
