/*
 * All of a retry policy but its waits: jitter, the failures that are final, and Retry-After. A
 * plugin declares these options after its own, and supplies the wait that follows each attempt.
 */
#ifndef HG_COMMON_POLICY_H
#define HG_COMMON_POLICY_H

#include <hookgate/retry.h>

extern const struct hg_option hg_policy_jitter, hg_policy_give_up_on, hg_policy_disable_on,
    hg_policy_retry_after;
#define HG_POLICY_OPTIONS \
    &hg_policy_jitter, &hg_policy_give_up_on, &hg_policy_disable_on, &hg_policy_retry_after

/* The longest wait that a plugin may declare: a year. */
#define HG_POLICY_LONGEST_WAIT (365 * 86400e3)

/* Gives the wait after a failure, before jitter, or returns false if no attempt is left. */
typedef bool hg_policy_wait(const struct hg_host *host, const struct hg_failure *failure,
                            int64_t *wait_ms);

/* Returns an instance that free() releases, or NULL after host->fail(). */
void *hg_policy_open(const struct hg_host *host, hg_policy_wait *wait);

extern const struct hg_retry_operations hg_policy_operations;

#endif
