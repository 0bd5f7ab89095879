/* An instance of a retry plugin. Every call into one passes through here, and is checked. */
#ifndef HG_HOST_RETRY_H
#define HG_HOST_RETRY_H

#include "base/error.h"

#include <hookgate/retry.h>

struct hg_binding;
struct hg_retry;

/* As the configuration and the API spell them. */
extern const char *const hg_outcome_names[HG_OUTCOME_INTERNAL + 1];

struct hg_retry *hg_retry_open(const struct hg_binding *binding, struct hg_error *error);
void hg_retry_close(struct hg_retry *retry);

/* Fails if the plugin breaks its contract. */
bool hg_retry_ask(struct hg_retry *retry, const struct hg_failure *failure,
                  struct hg_decision *decision, struct hg_error *error);

/*
 * Always gives a sound decision. A plugin that breaks its contract is logged, and the delivery is
 * tried again in a minute.
 */
struct hg_decision hg_retry_decide(struct hg_retry *retry, const struct hg_failure *failure);

#endif
