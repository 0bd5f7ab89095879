/* An instance of a retry plugin. Every call into one passes through here, and is checked. */
#ifndef HG_HOST_RETRY_H
#define HG_HOST_RETRY_H

#include <hookgate/retry.h>

struct hg_retry;

/*
 * Always gives a sound decision. A plugin that breaks its contract is logged, and the delivery is
 * tried again in a minute.
 */
struct hg_decision hg_retry_decide(struct hg_retry *retry, const struct hg_failure *failure);

#endif
