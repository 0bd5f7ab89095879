/*
 * `hookgate check`: does all that a start would, short of opening the queue or a socket, and says
 * what each profile will do. What it says of retries it learns by asking the retry plugin, so it
 * is as true of a user's own plugin as of the bundled ones.
 */
#include "base/buffer.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "config/node.h"
#include "config/quantity.h"
#include "host/profile.h"
#include "net/proxy.h"

#include <stdio.h>

/* A policy may never give up. */
enum { ATTEMPTS_SHOWN = 24, ATTEMPTS_FOLLOWED = 10000 };

enum { FIRST_STATUS = 300, LAST_STATUS = 599 };

/* The draws that give the middle wait, and the two extremes of any jitter. */
#define MIDDLE_DRAW 0.5
#define LOWEST_DRAW 0.0
#define HIGHEST_DRAW (1 - 0x1p-53)

/* Questions to one policy. After it breaks its contract, `error` is set and it always gives up. */
struct inquiry {
    struct hg_retry *retry;
    struct hg_error *error;
};

static struct hg_decision ask(struct inquiry *inquiry, struct hg_failure failure, double draw)
{
    struct hg_decision decision;

    failure.random = draw;
    if (!inquiry->error->text && hg_retry_ask(inquiry->retry, &failure, &decision, inquiry->error))
        return decision;
    return (struct hg_decision){.verdict = HG_VERDICT_GIVE_UP};
}

static struct hg_failure first_failure(enum hg_outcome outcome, int32_t status)
{
    return (struct hg_failure){.attempt = 1, .outcome = outcome, .status = status};
}

static bool leads_to(struct inquiry *inquiry, enum hg_outcome outcome, int32_t status,
                     enum hg_verdict verdict)
{
    return ask(inquiry, first_failure(outcome, status), MIDDLE_DRAW).verdict == verdict;
}

static void print_label(const char *label)
{
    printf("  %-11s", label);
}

/* Lists, on one line or none, the failures of a first attempt that get this verdict. */
static void print_failures(struct inquiry *inquiry, const char *label, enum hg_verdict verdict)
{
    struct hg_buffer list = {0};

    for (int32_t first = FIRST_STATUS; first <= LAST_STATUS; first++) {
        int32_t end = first;

        while (end <= LAST_STATUS && leads_to(inquiry, HG_OUTCOME_STATUS, end, verdict))
            end++;
        if (end > first)
            hg_buffer_format(&list, " %d", first);
        if (end > first + 1)
            hg_buffer_format(&list, "-%d", end - 1);
        first = end;
    }
    for (enum hg_outcome outcome = HG_OUTCOME_TIMEOUT; outcome <= HG_OUTCOME_BLOCKED; outcome++)
        if (leads_to(inquiry, outcome, 0, verdict))
            hg_buffer_format(&list, " %s", hg_outcome_names[outcome]);
    if (list.size > 0) {
        print_label(label);
        printf("%s\n", list.data);
    }
    hg_buffer_clear(&list);
}

/* A failure that the policy retries, if there is one. */
static struct hg_failure typical_failure(struct inquiry *inquiry)
{
    for (enum hg_outcome outcome = HG_OUTCOME_TIMEOUT; outcome <= HG_OUTCOME_BLOCKED; outcome++)
        if (leads_to(inquiry, outcome, 0, HG_VERDICT_RETRY))
            return first_failure(outcome, 0);

    int32_t status = LAST_STATUS;

    while (status > FIRST_STATUS && !leads_to(inquiry, HG_OUTCOME_STATUS, status, HG_VERDICT_RETRY))
        status--;
    return first_failure(HG_OUTCOME_STATUS, status);
}

/* To three digits or so: the last millisecond of a jittered wait tells nobody anything. */
static struct hg_quantity_text roughly(int64_t duration_ms)
{
    int64_t step = duration_ms >= HG_HOUR ? HG_MINUTE : duration_ms >= HG_MINUTE ? HG_SECOND : 10;

    return hg_duration_format((duration_ms + step / 2) / step * step);
}

static void print_retry(struct inquiry *inquiry, struct hg_failure failure, int64_t wait_ms)
{
    int64_t shortest = ask(inquiry, failure, LOWEST_DRAW).delay_ms;
    int64_t longest = ask(inquiry, failure, HIGHEST_DRAW).delay_ms;

    printf("  %11d  %-12s  %s", failure.attempt + 1,
           hg_duration_format(failure.age_ms + wait_ms).text, hg_duration_format(wait_ms).text);
    if (shortest != longest)
        printf(" (%s to %s)", roughly(shortest).text, roughly(longest).text);
    putchar('\n');
}

static void print_attempts(struct inquiry *inquiry)
{
    struct hg_failure failure = typical_failure(inquiry);

    printf("  %11s  %-12s  %s\n  %11d  0\n", "attempt", "at", "after a wait of", 1);
    for (; failure.attempt < ATTEMPTS_FOLLOWED && failure.age_ms < HG_LONGEST_DURATION;
         failure.attempt++) {
        struct hg_decision decision = ask(inquiry, failure, MIDDLE_DRAW);

        if (decision.verdict != HG_VERDICT_RETRY) {
            printf("  %d in all, the last at T+%s\n", failure.attempt,
                   hg_duration_format(failure.age_ms).text);
            return;
        }
        if (failure.attempt < ATTEMPTS_SHOWN)
            print_retry(inquiry, failure, decision.delay_ms);
        else if (failure.attempt == ATTEMPTS_SHOWN)
            printf("  %11s\n", "...");
        failure.age_ms += decision.delay_ms;
    }
    printf("  no end in sight after %d attempts\n", failure.attempt);
}

static void print_sending(const struct hg_profile *profile)
{
    const struct hg_profile_settings *settings = profile->settings;
    const struct hg_signer_traits *traits = hg_signer_traits(profile->signer);

    print_label("signer");
    printf(" %s, with %s\n", settings->signer.plugin,
           traits->single_signature ? "the oldest live secret" : "every live secret");
    print_label("headers");
    for (size_t i = 0; traits->header_names[i]; i++)
        printf(" %s", traits->header_names[i]);
    for (size_t i = 0; i < settings->headers->count; i++)
        printf(" %s", settings->headers->items[i]->key);
    putchar('\n');
    print_label("user agent");
    printf(" %s\n", settings->user_agent);
    print_label("body");
    for (size_t i = 0; i < settings->envelope.count; i++)
        printf("%s%s", i > 0 ? ", " : " {", settings->envelope.items[i]);
    puts(settings->envelope.count > 0 ? "}" : " the payload as published");
    print_label("timeout");
    printf(" %s, with up to %lld requests at once to a destination\n",
           hg_duration_format(settings->timeout_ms).text, (long long)settings->concurrency);
    print_label("retention");
    printf(" payload %s, history %s\n", hg_duration_format(settings->payload_retention_ms).text,
           hg_duration_format(settings->history_retention_ms).text);
}

static bool print_profile(const struct hg_profile *profile, bool is_default, struct hg_error *error)
{
    struct inquiry inquiry = {profile->retry, error};

    printf("\nprofile %s%s\n", profile->settings->name, is_default ? " (the default)" : "");
    print_sending(profile);
    print_label("retry");
    printf(" %s\n", profile->settings->retry.plugin);
    print_failures(&inquiry, "gives up on", HG_VERDICT_GIVE_UP);
    print_failures(&inquiry, "disables on", HG_VERDICT_DISABLE);
    print_attempts(&inquiry);
    return !error->text ||
           hg_node_fail(profile->settings->retry.node, NULL, error, "%s", error->text);
}

static bool print_all(const struct hg_settings *settings, const struct hg_profiles *profiles,
                      struct hg_error *error)
{
    const struct hg_texts *networks = &settings->egress.allow_networks;
    struct hg_proxy *proxy;

    if (!hg_proxy_parse(settings->egress.proxy, &proxy, error))
        return false;
    printf("api     %s://%s\n", settings->api.tls_cert ? "https" : "http", settings->api.listen);
    printf("queue   %s\n", settings->queue.plugin);
    printf("egress  HTTPS to public addresses");
    if (networks->count > 0)
        printf("; %s to", settings->egress.allow_http ? "HTTP or HTTPS" : "HTTPS");
    for (size_t i = 0; i < networks->count; i++)
        printf(" %s", networks->items[i]);
    if (proxy)
        printf("; all through %s", hg_proxy_name(proxy));
    hg_proxy_free(proxy);
    putchar('\n');
    for (size_t i = 0; i < profiles->count; i++)
        if (!print_profile(&profiles->items[i], &profiles->items[i] == profiles->standard, error))
            return false;
    puts("\nThe configuration is valid.");
    return true;
}

int hg_command_check(int argc, char **argv)
{
    static const struct hg_usage usage = {
        .description = "Validates the configuration and prints each profile. It opens no queue.",
    };
    int status = EXIT_SUCCESS;
    struct hg_sources *sources = hg_arguments_parse(argc, argv, &usage, &status);

    if (!sources)
        return status;

    struct hg_error error = {0};
    struct hg_settings *settings = hg_settings_load(sources, &error);
    struct hg_plugins *plugins = settings ? hg_plugins_load(settings, &error) : NULL;
    struct hg_profiles *profiles = plugins ? hg_profiles_open(plugins, &error) : NULL;

    if (!profiles || !print_all(settings, profiles, &error))
        status = hg_arguments_report(&error);
    hg_profiles_close(profiles);
    hg_plugins_free(plugins);
    hg_settings_free(settings);
    free(sources);
    return status;
}
