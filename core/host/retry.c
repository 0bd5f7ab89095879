#include "host/retry.h"

#include "base/log.h"
#include "config/quantity.h"
#include "host/instance.h"

const char *const hg_outcome_names[] = {
    [HG_OUTCOME_SUCCESS] = "success",       [HG_OUTCOME_STATUS] = "status",
    [HG_OUTCOME_TIMEOUT] = "timeout",       [HG_OUTCOME_DNS] = "dns",
    [HG_OUTCOME_CONNECTION] = "connection", [HG_OUTCOME_TLS] = "tls",
    [HG_OUTCOME_PROTOCOL] = "protocol",     [HG_OUTCOME_BLOCKED] = "blocked",
    [HG_OUTCOME_INTERNAL] = "internal",
};

struct hg_retry {
    struct hg_instance instance;
};

struct hg_retry *hg_retry_open(const struct hg_binding *binding, struct hg_error *error)
{
    struct hg_retry *retry = hg_allocate(sizeof *retry);

    if (hg_instance_open(&retry->instance, binding, error))
        return retry;
    hg_retry_close(retry);
    return NULL;
}

void hg_retry_close(struct hg_retry *retry)
{
    if (retry)
        hg_instance_close(&retry->instance);
    free(retry);
}

static bool is_wait(int64_t wait_ms)
{
    return wait_ms >= 0 && wait_ms <= HG_LONGEST_DURATION;
}

bool hg_retry_ask(struct hg_retry *retry, const struct hg_failure *failure,
                  struct hg_decision *decision, struct hg_error *error)
{
    const struct hg_instance *instance = &retry->instance;

    *decision = (struct hg_decision){0};
    instance->binding->module.operations.retry.decide(instance->state, failure, decision);
    hg_instance_finish(instance, true, NULL);
    if (decision->verdict < HG_VERDICT_RETRY || decision->verdict > HG_VERDICT_DISABLE)
        return hg_instance_blame(instance, error, "gave no verdict");
    if (!is_wait(decision->delay_ms) || !is_wait(decision->hold_ms))
        return hg_instance_blame(instance, error,
                                 "gave a wait that is negative, or over a century");
    return true;
}

struct hg_decision hg_retry_decide(struct hg_retry *retry, const struct hg_failure *failure)
{
    struct hg_decision decision;
    struct hg_error error = {0};

    if (hg_retry_ask(retry, failure, &decision, &error))
        return decision;
    hg_log(HG_LOG_ERROR, "%s; the delivery will be tried again in a minute", error.text);
    hg_error_clear(&error);
    return (struct hg_decision){.verdict = HG_VERDICT_RETRY, .delay_ms = HG_MINUTE};
}
