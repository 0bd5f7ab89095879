/* A list of waits, one after each failed attempt. When the list ends, so does the delivery. */
#include "common/policy.h"

#include <stdlib.h>

static const struct hg_option *const options[] = {
    &(const struct hg_option){
        .name = "delays",
        .type = HG_OPTION_DURATION,
        .shape = HG_SHAPE_LIST,
        .required = true,
        .example = "[1m, 5m, 30m]",
        .maximum = HG_POLICY_LONGEST_WAIT,
        .help = "The wait after each failed attempt; there is one attempt more than waits.",
    },
    HG_POLICY_OPTIONS,
    NULL,
};

static bool next_wait(const struct hg_host *host, const struct hg_failure *failure,
                      int64_t *wait_ms)
{
    const struct hg_value *delays = host->option(host, "delays");
    size_t index = (size_t)failure->attempt - 1;

    if (index >= delays->count)
        return false;
    *wait_ms = delays->items[index]->integer;
    return true;
}

static void *open_policy(const struct hg_host *host)
{
    return hg_policy_open(host, next_wait);
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_RETRY,
        .name = "schedule",
        .summary = "Waits as a list of delays says.",
        .options = options,
        .open = open_policy,
        .close = free,
        .operations = &hg_policy_operations,
        .operations_size = sizeof hg_policy_operations,
    };

    return &plugin;
}
