/* A retry policy whose waits grow by equal steps. <hookgate/retry.h> has the contract. */
#include <hookgate/retry.h>

#include <stdlib.h>

static const struct hg_option step = {
    .name = "step",
    .type = HG_OPTION_DURATION,
    .fallback = "1m",
    .help = "The first wait, and how much longer each is than the last.",
    .minimum = 1,
    .maximum = 24 * 3600 * 1000.0,
};

static const struct hg_option attempts = {
    .name = "attempts",
    .type = HG_OPTION_INTEGER,
    .fallback = "5",
    .help = "The most attempts in all.",
    .minimum = 1,
    .maximum = 1000,
};

struct policy {
    int64_t step_ms, attempts;
};

static void *open_policy(const struct hg_host *host)
{
    struct policy *policy = malloc(sizeof *policy);

    if (!policy) {
        host->fail(host, NULL, "out of memory");
        return NULL;
    }
    policy->step_ms = host->option(host, step.name)->integer;
    policy->attempts = host->option(host, attempts.name)->integer;
    return policy;
}

static void decide(void *instance, const struct hg_failure *failure, struct hg_decision *decision)
{
    const struct policy *policy = instance;

    if (failure->attempt >= policy->attempts) {
        decision->verdict = HG_VERDICT_GIVE_UP;
    } else {
        decision->verdict = HG_VERDICT_RETRY;
        decision->delay_ms = failure->attempt * policy->step_ms;
    }
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_option *const options[] = {&step, &attempts, NULL};
    static const struct hg_retry_operations operations = {.decide = decide};
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_RETRY,
        .name = "PLUGIN-NAME",
        .summary = "Waits one step longer after each attempt.",
        .options = options,
        .open = open_policy,
        .close = free,
        .operations = &operations,
        .operations_size = sizeof operations,
    };

    return &plugin;
}
