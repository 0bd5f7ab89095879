/*
 * `hookgate listen`: a receiver for development. It prints each request and how it was answered.
 * Signatures are verified by the profile's own signer plugin, so it knows every scheme that the
 * gateway does. Whatever arrives is a stranger's text, and is escaped before it reaches a terminal.
 */
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"
#include "host/profile.h"
#include "net/server.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* The largest payload that a gateway can be set to take, and its envelope. */
enum { BODY_LIMIT = 17 * 1024 * 1024 };

struct choices {
    const char *listen, *cert, *key, *profile, *fail, *status;
    const char **secrets;
    size_t secret_count;
};

struct receiver {
    struct event_base *loop;
    struct hg_server *server;
    long failures_left, failure_status;

    /* All NULL if neither a secret nor a profile was given. */
    struct hg_settings *settings;
    struct hg_plugins *plugins;
    struct hg_profiles *profiles;
    const struct hg_profile *profile;
    void **keys;
    size_t key_count;
};

struct received_headers {
    struct hg_headers headers;
    const struct hg_exchange *exchange;
};

static const char *find_header(struct hg_headers *headers, const char *name)
{
    return hg_exchange_header(HG_CONTAINER(headers, struct received_headers, headers)->exchange,
                              name);
}

static bool verify(const struct receiver *receiver, const struct hg_exchange *exchange,
                   const char *target, struct hg_error *error)
{
    const char *host = hg_exchange_header(exchange, "host");
    const char *own = hg_server_url(receiver->server);
    char *url = hg_format("%.*s://%s%s", (int)strcspn(own, ":"), own, host ? host : "", target);
    struct received_headers received = {{.find = find_header}, exchange};
    struct hg_signing signing = {
        .message_id = "",
        .event_type = "",
        .application_id = "",
        .endpoint_id = "",
        .now_ms = hg_clock_now(),
        .url = url,
        .target = url,
        .content_type = "",
        .body = exchange->body,
        .keys = receiver->keys,
        .key_count = receiver->key_count,
    };
    bool verified = hg_signer_verify(receiver->profile->signer, &signing, &received.headers, error);

    free(url);
    return verified;
}

static void print_contents(const struct hg_exchange *exchange)
{
    for (struct hg_header header = {0}; hg_exchange_next_header(exchange, &header);) {
        bool secret = strcasecmp(header.name, "authorization") == 0;

        hg_print_line("  %s: %s", header.name, secret ? "***" : header.value);
    }
    printf("  ");
    hg_print_bytes(exchange->body);
    printf("\n");
}

static bool admit(void *context, struct hg_exchange *exchange, size_t *max_body)
{
    (void)context, (void)exchange;
    *max_body = BODY_LIMIT;
    return true;
}

static void handle(void *context, struct hg_exchange *exchange)
{
    struct receiver *receiver = context;
    char *target =
        hg_format("%s%s%s", exchange->path, *exchange->query ? "?" : "", exchange->query);
    const char *verdict = "signature not checked, with no --secret";
    const char *reason = "";
    struct hg_reply reply = {.status = 200};
    struct hg_error error = {0};

    if (receiver->key_count > 0)
        verdict =
            verify(receiver, exchange, target, &error) ? "signature verified" : "bad signature: ";
    if (error.text) {
        reason = error.text;
        reply = (struct hg_reply){.status = 401,
                                  .content_type = "text/plain; charset=utf-8",
                                  .body = {reason, strlen(reason)}};
    } else if (receiver->failures_left > 0) {
        receiver->failures_left--;
        reason = ", failed on purpose";
        reply.status = (int)receiver->failure_status;
    }
    hg_print_line("%s %s %s -> %d, %s%s", hg_clock_format(hg_clock_now()).text, exchange->method,
                  target, reply.status, verdict, reason);
    print_contents(exchange);
    hg_exchange_reply(exchange, &reply);
    hg_error_clear(&error);
    free(target);
}

static bool read_number(const char *text, long least, long most, long *number)
{
    char *end;

    *number = strtol(text, &end, 10);
    return end != text && !*end && *number >= least && *number <= most;
}

static bool check_choices(const struct choices *choices, struct receiver *receiver,
                          struct hg_error *error)
{
    if (!choices->cert != !choices->key)
        return hg_fail(error, "--cert and --key go together");
    if (choices->status && !choices->fail)
        return hg_fail(error, "--status needs --fail, to say how many requests get it");
    if (!read_number(choices->fail ? choices->fail : "0", 0, LONG_MAX, &receiver->failures_left))
        return hg_fail(error, "--fail takes a number of requests");
    if (!read_number(choices->status ? choices->status : "500", 300, 599,
                     &receiver->failure_status))
        return hg_fail(error, "--status takes an HTTP status from 300 to 599");
    return true;
}

/* A receiver's developer may not have the API's token, and has no use for it. */
static struct hg_settings *load_settings(struct hg_sources sources, struct hg_error *error)
{
    const char **assignments = hg_allocate((sources.assignment_count + 1) * sizeof *assignments);

    memcpy(assignments, sources.assignments, sources.assignment_count * sizeof *assignments);
    assignments[sources.assignment_count++] = "api.token=not-used-by-hookgate-listen";
    sources.assignments = assignments;

    struct hg_settings *settings = hg_settings_load(&sources, error);
    free(assignments);
    return settings;
}

static bool fail_on_profile(const struct hg_profiles *profiles, const char *name,
                            struct hg_error *error)
{
    hg_fail(error, "there is no profile \"%s\"; give its file with -c, or choose from:", name);
    for (size_t i = 0; i < profiles->count; i++)
        hg_fail(error, "%s %s", error->text, profiles->items[i].settings->name);
    return false;
}

static bool open_verifier(struct receiver *receiver, const struct choices *choices,
                          const struct hg_sources *sources, struct hg_error *error)
{
    if (!choices->profile && choices->secret_count == 0)
        return true;
    receiver->settings = load_settings(*sources, error);
    receiver->plugins = receiver->settings ? hg_plugins_load(receiver->settings, error) : NULL;
    receiver->profiles = receiver->plugins ? hg_profiles_open(receiver->plugins, error) : NULL;
    if (!receiver->profiles)
        return false;
    receiver->profile = choices->profile ? hg_profiles_find(receiver->profiles, choices->profile)
                                         : receiver->profiles->standard;
    if (!receiver->profile)
        return fail_on_profile(receiver->profiles, choices->profile, error);

    receiver->keys = hg_allocate((choices->secret_count + 1) * sizeof *receiver->keys);
    for (size_t i = 0; i < choices->secret_count; i++) {
        void *key =
            hg_signer_open_receivers_key(receiver->profile->signer, choices->secrets[i], error);

        if (!key)
            return hg_fail(error, "profile %s cannot use secret %zu: %s",
                           receiver->profile->settings->name, i + 1, error->text);
        receiver->keys[receiver->key_count++] = key;
    }
    return true;
}

static void close_verifier(struct receiver *receiver)
{
    for (size_t i = 0; i < receiver->key_count; i++)
        hg_signer_close_key(receiver->profile->signer, receiver->keys[i]);
    free(receiver->keys);
    hg_profiles_close(receiver->profiles);
    hg_plugins_free(receiver->plugins);
    hg_settings_free(receiver->settings);
}

static void on_drained(void *loop)
{
    event_base_loopbreak(loop);
}

static void on_signal(evutil_socket_t number, short events, void *context)
{
    struct receiver *receiver = context;

    (void)number, (void)events;
    hg_server_drain(receiver->server, on_drained, receiver->loop);
}

static void run(struct receiver *receiver)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    struct event *signals[HG_COUNT(numbers)];

    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < HG_COUNT(numbers); i++) {
        signals[i] = hg_must(evsignal_new(receiver->loop, numbers[i], on_signal, receiver));
        event_add(signals[i], NULL);
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("listening on %s\n", hg_server_url(receiver->server));
    event_base_dispatch(receiver->loop);
    for (size_t i = 0; i < HG_COUNT(numbers); i++)
        event_free(signals[i]);
}

static bool serve(struct receiver *receiver, const struct choices *choices, struct hg_error *error)
{
    struct hg_server_options options = {
        .listen = choices->listen,
        .tls_cert = choices->cert,
        .tls_key = choices->key,
        .admit = admit,
        .handle = handle,
        .context = receiver,
    };

    receiver->loop = hg_loop_new();
    if (!receiver->loop)
        return hg_fail(error, "cannot make an event loop: %s", strerror(errno));
    receiver->server = hg_server_open(receiver->loop, &options, error);
    if (receiver->server)
        run(receiver);
    hg_server_close(receiver->server);
    event_base_free(receiver->loop);
    return !error->text;
}

int hg_command_listen(int argc, char **argv)
{
    struct choices choices = {
        .listen = "127.0.0.1:8072",
        .secrets = hg_allocate((size_t)argc * sizeof *choices.secrets),
    };
    const struct hg_flag flags[] = {
        {"listen", "ADDRESS:PORT", "where to listen (127.0.0.1:8072); port 0 takes a free one",
         &choices.listen, NULL},
        {"secret", "SECRET", "verify with it; may be repeated (default: $HOOKGATE_SECRET)",
         choices.secrets, &choices.secret_count},
        {"profile", "NAME", "verify as this profile signs (default: default_profile)",
         &choices.profile, NULL},
        {"cert", "FILE", "serve HTTPS with this certificate chain", &choices.cert, NULL},
        {"key", "FILE", "the certificate's key", &choices.key, NULL},
        {"fail", "N", "fail the first N requests", &choices.fail, NULL},
        {"status", "CODE", "fail them with this status (500)", &choices.status, NULL},
    };
    const struct hg_usage usage = {
        "Receives webhooks and prints them. Given a secret, it answers a bad signature with 401.",
        flags, HG_COUNT(flags)};
    const char *inherited = getenv("HOOKGATE_SECRET");
    struct receiver receiver = {0};
    struct hg_error error = {0};
    int status = EXIT_SUCCESS;
    struct hg_sources *sources = hg_arguments_parse(argc, argv, &usage, &status);

    if (choices.secret_count == 0 && inherited && *inherited)
        choices.secrets[choices.secret_count++] = inherited;
    if (sources && !check_choices(&choices, &receiver, &error)) {
        hg_arguments_report(&error);
        status = HG_EXIT_USAGE;
    } else if (sources && (!open_verifier(&receiver, &choices, sources, &error) ||
                           !serve(&receiver, &choices, &error))) {
        status = hg_arguments_report(&error);
    }
    close_verifier(&receiver);
    free(sources);
    free(choices.secrets);
    return status;
}
