/*
 * A retry policy decides what follows a failed attempt. It is a pure function of its options and
 * its input: it reads no clock, draws no random number and remembers nothing, so that any node
 * gives the same answer and `hookgate check` can print a whole schedule without waiting for it.
 */
#ifndef HOOKGATE_RETRY_H
#define HOOKGATE_RETRY_H

#include <hookgate/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How an attempt ended. These numbers are stored. */
enum hg_outcome {
    HG_OUTCOME_SUCCESS = 0,    /* a 2xx reply */
    HG_OUTCOME_STATUS = 1,     /* any other reply */
    HG_OUTCOME_TIMEOUT = 2,    /* no reply in time */
    HG_OUTCOME_DNS = 3,        /* the name did not resolve */
    HG_OUTCOME_CONNECTION = 4, /* refused, unreachable, or cut before a reply */
    HG_OUTCOME_TLS = 5,        /* a failed handshake, or a certificate that is not trusted */
    HG_OUTCOME_PROTOCOL = 6,   /* the reply was not HTTP */
    HG_OUTCOME_BLOCKED = 7,    /* the address guard allowed none of the addresses */
    HG_OUTCOME_INTERNAL = 8,   /* the gateway's own fault: spends no attempt, reaches no policy */
};

struct hg_failure {
    int32_t attempt; /* the one that failed, from 1 */
    int64_t age_ms;  /* since the message was created */
    enum hg_outcome outcome;
    int32_t status;         /* the HTTP status, for HG_OUTCOME_STATUS */
    int64_t retry_after_ms; /* the wait that the reply's Retry-After asked for, or 0 */
    double random;          /* uniform in [0, 1) */
};

enum hg_verdict {
    HG_VERDICT_RETRY = 1, /* try again after delay_ms */
    HG_VERDICT_GIVE_UP,   /* the delivery has failed */
    HG_VERDICT_DISABLE,   /* it has failed, and its endpoint is to be disabled */
};

struct hg_decision {
    enum hg_verdict verdict;
    int64_t delay_ms; /* not negative */
    int64_t hold_ms;  /* how long everything else for the same destination waits, or 0 */
};

struct hg_retry_operations {
    /* Fills in `decision`, which arrives zeroed. */
    void (*decide)(void *policy, const struct hg_failure *failure, struct hg_decision *decision);
};

#ifdef __cplusplus
}
#endif

#endif
