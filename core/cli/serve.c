/*
 * `hookgate serve` puts the gateway together, runs the API's loop on the main thread, and takes it
 * all apart again. On SIGTERM or SIGINT it answers the requests that it has begun, lets attempts
 * under way end, stores their results, and exits; a second signal ends it at once, which loses
 * nothing but may repeat those attempts. SIGHUP reloads the configuration.
 */
#include "api/api.h"
#include "base/log.h"
#include "catalog/endpoint.h"
#include "catalog/mirrors.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/reload.h"

#include <signal.h>
#include <sys/resource.h>

enum {
    SPARE_DESCRIPTORS = 64, /* for the queue, the resolver and the loops */
    MOST_API_CONNECTIONS = 4096,
    MOST_EGRESS_SOCKETS = 16384,
};

static const int stop_signals[] = {SIGTERM, SIGINT};

struct gateway {
    const struct hg_sources *sources;
    struct hg_settings *settings; /* of the start: the queue and the client go on using them */
    struct hg_plugins *plugins;
    struct hg_store *store;
    struct hg_view api_view, delivery_view;
    struct hg_mirrors mirrors;
    struct hg_dispatcher *dispatcher;
    struct hg_api *api;
    struct event *signals[HG_COUNT(stop_signals)], *hangup;
};

/* Takes all the descriptors that the process may have, and returns how many sockets that allows. */
static size_t raise_descriptor_limit(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return HG_MAX(limit.rlim_cur, 2 * SPARE_DESCRIPTORS) - SPARE_DESCRIPTORS;
}

static void on_drained(void *context)
{
    event_base_loopbreak(context);
}

HG_LOOP_CALLBACK(on_stop_signal)
{
    struct gateway *gateway = context;

    /* With the handlers gone, the next signal has its usual effect. */
    for (size_t i = 0; i < HG_COUNT(stop_signals); i++)
        event_del(gateway->signals[i]);
    hg_log(HG_LOG_INFO, "stopping");
    hg_server_drain(gateway->api->server, on_drained, gateway->api_view.loop);
}

HG_LOOP_CALLBACK(on_hangup)
{
    struct gateway *gateway = context;

    hg_reload(&(struct hg_reload){gateway->sources, gateway->settings, &gateway->api_view,
                                  gateway->api, gateway->dispatcher});
}

/* While the gateway starts and stops, SIGHUP waits rather than kills. */
static void mask_hangups(int how)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    pthread_sigmask(how, &set, NULL);
}

static bool open_views(struct gateway *gateway, struct hg_error *error)
{
    struct hg_view *views[] = {&gateway->api_view, &gateway->delivery_view};

    for (size_t i = 0; i < HG_COUNT(views); i++) {
        if (!hg_view_open(views[i], gateway->settings, gateway->plugins, gateway->store, error))
            return false;
        hg_mirrors_add(&gateway->mirrors, views[i]->catalog, views[i]->link);
    }
    return hg_mirrors_fill(&gateway->mirrors, gateway->store, error) &&
           hg_endpoints_suit(gateway->api_view.profiles, gateway->api_view.catalog, error);
}

static bool open_gateway(struct gateway *gateway, struct hg_error *error)
{
    size_t sockets = raise_descriptor_limit();
    size_t api_sockets = HG_MIN(sockets / 4, MOST_API_CONNECTIONS);
    size_t egress_sockets = HG_MIN(sockets - api_sockets, MOST_EGRESS_SOCKETS);

    gateway->settings = hg_settings_load(gateway->sources, error);
    if (!gateway->settings)
        return false;
    hg_log_set_level(gateway->settings->log_level);
    hg_log_set_format(gateway->settings->log_format);
    gateway->plugins = hg_plugins_load(gateway->settings, error);
    if (!gateway->plugins)
        return false;
    gateway->store = hg_store_open(gateway->plugins, error);
    if (!gateway->store || !open_views(gateway, error))
        return false;
    gateway->dispatcher = hg_dispatcher_open(&gateway->delivery_view, egress_sockets, error);
    if (!gateway->dispatcher)
        return false;
    gateway->api = hg_api_open(&gateway->api_view, api_sockets, error);
    return gateway->api;
}

static bool run(struct gateway *gateway, struct hg_error *error)
{
    struct hg_observer observer = hg_dispatcher_observer(gateway->dispatcher);
    struct event_base *loop = gateway->api_view.loop;

    for (size_t i = 0; i < HG_COUNT(stop_signals); i++) {
        gateway->signals[i] = hg_must(evsignal_new(loop, stop_signals[i], on_stop_signal, gateway));
        event_add(gateway->signals[i], NULL);
    }
    if (!hg_store_start(gateway->store, &observer, error) ||
        !hg_dispatcher_start(gateway->dispatcher, error))
        return false;
    hg_log(HG_LOG_INFO, "hookgate " PACKAGE_VERSION " is ready on %s",
           hg_server_url(gateway->api->server));
    gateway->hangup = hg_must(evsignal_new(loop, SIGHUP, on_hangup, gateway));
    event_add(gateway->hangup, NULL);
    mask_hangups(SIG_UNBLOCK);
    event_base_dispatch(loop);
    mask_hangups(SIG_BLOCK);
    event_free(gateway->hangup);
    return !hg_store_is_locked_out(gateway->store) ||
           hg_fail(error, "stopped, because it can no longer decrypt the catalogue");
}

static void close_gateway(struct gateway *gateway)
{
    hg_dispatcher_stop(gateway->dispatcher);
    hg_store_stop(gateway->store);
    hg_dispatcher_close(gateway->dispatcher);
    hg_api_close(gateway->api);
    for (size_t i = 0; i < HG_COUNT(stop_signals); i++)
        if (gateway->signals[i])
            event_free(gateway->signals[i]);
    hg_view_close(&gateway->delivery_view);
    hg_view_close(&gateway->api_view);
    hg_store_close(gateway->store);
    hg_plugins_free(gateway->plugins);
    hg_settings_free(gateway->settings);
}

int hg_command_serve(int argc, char **argv)
{
    static const struct hg_usage usage = {
        .description =
            "Runs the gateway in the foreground, and logs to standard error. SIGHUP reloads "
            "the\nconfiguration; SIGTERM stops it once the attempts under way have ended."};
    struct gateway gateway = {0};
    struct hg_error error = {0};
    int status;
    struct hg_sources *sources = hg_arguments_parse(argc, argv, &usage, &status);

    if (!sources)
        return status;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file that may grow no more is then a failed write */
    mask_hangups(SIG_BLOCK);
    hg_json_start();
    gateway.sources = sources;

    bool ran = open_gateway(&gateway, &error) && run(&gateway, &error);
    close_gateway(&gateway);
    free(sources);
    return ran ? EXIT_SUCCESS : hg_arguments_report(&error);
}
