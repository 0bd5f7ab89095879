#include "common/policy.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { STATUSES = 600, STATUS_TOO_MANY_REQUESTS = 429, STATUS_UNAVAILABLE = 503 };

static const char *const outcome_names[] = {
    [HG_OUTCOME_TIMEOUT] = "timeout",       [HG_OUTCOME_DNS] = "dns",
    [HG_OUTCOME_CONNECTION] = "connection", [HG_OUTCOME_TLS] = "tls",
    [HG_OUTCOME_PROTOCOL] = "protocol",     [HG_OUTCOME_BLOCKED] = "blocked",
};
enum { OUTCOMES = sizeof outcome_names / sizeof *outcome_names };

struct failure_set {
    bool statuses[STATUSES];
    bool outcomes[OUTCOMES];
};

struct policy {
    const struct hg_host *host;
    hg_policy_wait *wait;
    double jitter;
    int64_t retry_after_cap_ms; /* 0: the header is ignored */
    struct failure_set give_up_on, disable_on;
};

const struct hg_option hg_policy_jitter = {
    .name = "jitter",
    .type = HG_OPTION_NUMBER,
    .fallback = "0",
    .maximum = 1,
    .help = "The share by which each wait is made longer or shorter at random.",
};

const struct hg_option hg_policy_give_up_on = {
    .name = "give_up_on",
    .type = HG_OPTION_TEXT,
    .shape = HG_SHAPE_LIST,
    .fallback = "[]",
    .help = "The statuses, classes of status and outcomes that are never retried.",
};

const struct hg_option hg_policy_disable_on = {
    .name = "disable_on",
    .type = HG_OPTION_TEXT,
    .shape = HG_SHAPE_LIST,
    .fallback = "[]",
    .help = "Those that are never retried, and also disable the endpoint.",
};

const struct hg_option hg_policy_retry_after = {
    .name = "retry_after",
    .type = HG_OPTION_DURATION,
    .maximum = HG_POLICY_LONGEST_WAIT,
    .help = "The longest Retry-After that is honoured; with none, the header is ignored.",
};

static bool add_statuses(struct failure_set *set, const char *word)
{
    bool is_class = strlen(word) == 3 && strcasecmp(word + 1, "xx") == 0;
    bool is_status = strlen(word) == 3 && strspn(word, "0123456789") == 3;

    if ((!is_class && !is_status) || word[0] < '3' || word[0] > '5')
        return false;

    long first = strtol(word, NULL, 10) * (is_class ? 100 : 1);

    for (long status = first; status < first + (is_class ? 100 : 1); status++)
        set->statuses[status] = true;
    return true;
}

static bool add_outcome(struct failure_set *set, const char *word)
{
    for (size_t i = 0; i < OUTCOMES; i++) {
        if (outcome_names[i] && strcasecmp(word, outcome_names[i]) == 0) {
            set->outcomes[i] = true;
            return true;
        }
    }
    return false;
}

static bool read_set(const struct hg_host *host, const char *option, struct failure_set *set)
{
    const struct hg_value *words = host->option(host, option);

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i]->text;

        if (!add_statuses(set, word) && !add_outcome(set, word)) {
            host->fail(host, option,
                       "\"%s\" is not a status from 300 to 599, a class such as 4xx, or one of "
                       "timeout, dns, connection, tls, protocol and blocked",
                       word);
            return false;
        }
    }
    return true;
}

void *hg_policy_open(const struct hg_host *host, hg_policy_wait *wait)
{
    const struct hg_value *cap = host->option(host, "retry_after");
    struct policy *policy = calloc(1, sizeof *policy);

    if (!policy) {
        host->fail(host, NULL, "out of memory");
        return NULL;
    }
    policy->host = host;
    policy->wait = wait;
    policy->jitter = host->option(host, "jitter")->number;
    policy->retry_after_cap_ms = cap ? cap->integer : 0;
    if (read_set(host, "give_up_on", &policy->give_up_on) &&
        read_set(host, "disable_on", &policy->disable_on))
        return policy;
    free(policy);
    return NULL;
}

static bool contains(const struct failure_set *set, const struct hg_failure *failure)
{
    if (failure->outcome == HG_OUTCOME_STATUS)
        return (size_t)failure->status < STATUSES && set->statuses[failure->status];
    return (size_t)failure->outcome < OUTCOMES && set->outcomes[failure->outcome];
}

static int64_t honoured_wait(const struct policy *policy, const struct hg_failure *failure)
{
    int64_t asked_ms = failure->retry_after_ms;

    if (failure->outcome != HG_OUTCOME_STATUS || asked_ms < 0 ||
        (failure->status != STATUS_TOO_MANY_REQUESTS && failure->status != STATUS_UNAVAILABLE))
        return 0;
    return asked_ms < policy->retry_after_cap_ms ? asked_ms : policy->retry_after_cap_ms;
}

static void decide(void *instance, const struct hg_failure *failure, struct hg_decision *decision)
{
    const struct policy *policy = instance;
    int64_t wait_ms;

    /* The receiver asked for a rest whatever becomes of this delivery. */
    decision->hold_ms = honoured_wait(policy, failure);
    if (contains(&policy->disable_on, failure)) {
        decision->verdict = HG_VERDICT_DISABLE;
    } else if (contains(&policy->give_up_on, failure) ||
               !policy->wait(policy->host, failure, &wait_ms)) {
        decision->verdict = HG_VERDICT_GIVE_UP;
    } else {
        wait_ms += (int64_t)((double)wait_ms * policy->jitter * (2 * failure->random - 1));
        decision->verdict = HG_VERDICT_RETRY;
        decision->delay_ms = wait_ms > decision->hold_ms ? wait_ms : decision->hold_ms;
    }
}

const struct hg_retry_operations hg_policy_operations = {.decide = decide};
