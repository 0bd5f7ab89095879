/*
 * `hookgate check`: does all that a start would, short of opening the queue or a socket, and says
 * what each profile will do.
 */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/configuration.h"
#include "config/node.h"
#include "config/quantity.h"
#include "host/forecast.h"
#include "net/proxy.h"

#include <stdio.h>

static void print_label(const char *label)
{
    printf("  %-11s", label);
}

/* To three digits or so: the last millisecond of a jittered wait tells nobody anything. */
static struct hg_quantity_text roughly(int64_t duration_ms)
{
    int64_t step = duration_ms >= HG_HOUR ? HG_MINUTE : duration_ms >= HG_MINUTE ? HG_SECOND : 10;

    return hg_duration_format((duration_ms + step / 2) / step * step);
}

static void print_failures(const char *label, struct hg_texts failures)
{
    if (failures.count == 0)
        return;
    print_label(label);
    for (size_t i = 0; i < failures.count; i++)
        printf(" %s", failures.items[i]);
    putchar('\n');
}

static void print_attempts(const struct hg_forecast *forecast)
{
    printf("  %11s  %-12s  %s\n  %11d  0\n", "attempt", "at", "after a wait of", 1);
    for (size_t i = 1; i < forecast->listed; i++) {
        const struct hg_forecast_attempt *attempt = &forecast->attempts[i];

        printf("  %11zu  %-12s  %s", i + 1, hg_duration_format(attempt->at_ms).text,
               hg_duration_format(attempt->wait_ms).text);
        if (attempt->shortest_ms != attempt->longest_ms)
            printf(" (%s to %s)", roughly(attempt->shortest_ms).text,
                   roughly(attempt->longest_ms).text);
        putchar('\n');
    }
    if ((size_t)forecast->count > forecast->listed)
        printf("  %11s\n", "...");
    if (forecast->ends)
        printf("  %d in all, the last at T+%s\n", forecast->count,
               hg_duration_format(forecast->last_ms).text);
    else
        printf("  no end in sight after %d attempts\n", forecast->count);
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
    struct hg_arena arena = {0};
    struct hg_forecast forecast;
    bool sound = hg_forecast(profile->retry, &arena, &forecast, error);

    if (sound) {
        printf("\nprofile %s%s\n", profile->settings->name, is_default ? " (the default)" : "");
        print_sending(profile);
        print_label("retry");
        printf(" %s\n", profile->settings->retry.plugin);
        print_failures("gives up on", forecast.gives_up_on);
        print_failures("disables on", forecast.disables_on);
        print_attempts(&forecast);
    }
    hg_arena_clear(&arena);
    return sound || hg_node_fail(profile->settings->retry.node, NULL, error, "%s", error->text);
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
    struct hg_configuration loaded = {0};

    if (!hg_configuration_load(&loaded, sources, &error) ||
        !print_all(loaded.settings, loaded.profiles, &error))
        status = hg_arguments_report(&error);
    hg_configuration_clear(&loaded);
    free(sources);
    return status;
}
