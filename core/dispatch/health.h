/*
 * What a lane has learnt of its destination, and so how hard it may press it: its window, its
 * breaker and its pauses. Pure. The fate of each delivery is another matter, the retry plugin's.
 */
#ifndef HG_DISPATCH_HEALTH_H
#define HG_DISPATCH_HEALTH_H

#include "catalog/standing.h"
#include "dispatch/turns.h"

enum {
    HG_FIRST_WINDOW = 4,
    HG_BREAKER_MESSAGES = 8, /* that must fail in a row to trip it */
    HG_SLOW_MS = 2000,
};

struct hg_health_rules {
    int32_t concurrency;
    int64_t breaker_wait_ms;  /* the first; or 0 for no breaker */
    int64_t disable_after_ms; /* or HG_NEVER */
};

struct hg_health {
    struct hg_trouble trouble;
    enum hg_repute repute;
    int32_t window;
    int32_t own_faults;                  /* in a row */
    int32_t failed_count;                /* of the messages below */
    int64_t failed[HG_BREAKER_MESSAGES]; /* the sequences of those that failed since a success */
};

struct hg_observation {
    enum hg_outcome outcome;
    int status;
    int64_t sequence;
    int64_t duration_ms;
    int64_t hold_ms; /* that the retry policy asks for */
    bool probe;      /* it began while the breaker was open */
    int64_t now_ms;
    double random;
};

/* For a lane that starts afresh, or with the trouble that was stored for it. */
struct hg_health hg_health_start(struct hg_trouble trouble);

void hg_health_observe(struct hg_health *health, const struct hg_health_rules *rules,
                       const struct hg_observation *seen);

/* How many requests may be under way at once. */
int32_t hg_health_window(const struct hg_health *health, const struct hg_health_rules *rules);

/* Whether the destination has failed, with no success, for so long that it is to be disabled. */
bool hg_health_is_hopeless(const struct hg_health *health, const struct hg_health_rules *rules);

#endif
