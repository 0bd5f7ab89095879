/* Waits that grow by a factor up to a ceiling, until the attempts or the time run out. */
#include "common/policy.h"

#include <math.h>
#include <stdlib.h>

static const struct hg_option *const options[] = {
    &(const struct hg_option){
        .name = "first_delay",
        .type = HG_OPTION_DURATION,
        .fallback = "5s",
        .minimum = 1,
        .maximum = HG_POLICY_LONGEST_WAIT,
        .help = "The wait after the first attempt.",
    },
    &(const struct hg_option){
        .name = "factor",
        .type = HG_OPTION_NUMBER,
        .fallback = "2",
        .minimum = 1,
        .maximum = 100,
        .help = "How many times longer each wait is than the one before.",
    },
    &(const struct hg_option){
        .name = "max_delay",
        .type = HG_OPTION_DURATION,
        .fallback = "6h",
        .minimum = 1,
        .maximum = HG_POLICY_LONGEST_WAIT,
        .help = "The longest wait, before jitter.",
    },
    &(const struct hg_option){
        .name = "max_attempts",
        .type = HG_OPTION_INTEGER,
        .minimum = 1,
        .maximum = INT32_MAX,
        .help = "The most attempts in all.",
    },
    &(const struct hg_option){
        .name = "max_age",
        .type = HG_OPTION_DURATION,
        .fallback = "3d",
        .minimum = 1,
        .maximum = (double)INT64_MAX,
        .help = "No retry is planned, before jitter, for when the message is older than this.",
    },
    HG_POLICY_OPTIONS,
    NULL,
};

static bool next_wait(const struct hg_host *host, const struct hg_failure *failure,
                      int64_t *wait_ms)
{
    const struct hg_value *max_attempts = host->option(host, "max_attempts");
    double growth = pow(host->option(host, "factor")->number, failure->attempt - 1);

    *wait_ms = llround(fmin(host->option(host, "first_delay")->number * growth,
                            host->option(host, "max_delay")->number));
    return (!max_attempts || failure->attempt < max_attempts->integer) &&
           failure->age_ms <= host->option(host, "max_age")->integer - *wait_ms;
}

static void *open_policy(const struct hg_host *host)
{
    if (host->option(host, "max_delay")->integer < host->option(host, "first_delay")->integer) {
        host->fail(host, "max_delay", "must be no shorter than first_delay");
        return NULL;
    }
    return hg_policy_open(host, next_wait);
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_RETRY,
        .name = "exponential",
        .summary = "Waits longer by a factor after each attempt.",
        .options = options,
        .open = open_policy,
        .close = free,
        .operations = &hg_policy_operations,
        .operations_size = sizeof hg_policy_operations,
    };

    return &plugin;
}
