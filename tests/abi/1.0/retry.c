/* Frozen with ABI 1.0. It retries at once after the status that it is told to, and no other. */
#include <hookgate/retry.h>

static void *open_policy(const struct hg_host *host)
{
    return (void *)host->option(host, "on");
}

static void close_policy(void *policy)
{
    (void)policy;
}

static void decide(void *policy, const struct hg_failure *failure, struct hg_decision *decision)
{
    const struct hg_value *on = policy;
    bool again = failure->outcome == HG_OUTCOME_STATUS && failure->status == on->integer;

    decision->verdict = again ? HG_VERDICT_RETRY : HG_VERDICT_GIVE_UP;
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_option on = {.name = "on", .type = HG_OPTION_INTEGER, .required = true};
    static const struct hg_option *const options[] = {&on, NULL};
    static const struct hg_retry_operations operations = {decide};
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER, HG_PLUGIN_RETRY, "frozen",         "", options, open_policy,
        close_policy,     &operations,     sizeof operations};

    return &plugin;
}
