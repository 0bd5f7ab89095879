/*
 * All that can fail is done first, and touches nothing that is running. Then each loop swaps its
 * pointers between two of its own turns. An attempt under way keeps the profile that it began with,
 * and through it the old plugins and settings, until it ends.
 */
#include "cli/reload.h"

#include "base/log.h"
#include "catalog/endpoint.h"
#include "config/restart.h"
#include "net/tls.h"

struct prepared {
    struct hg_settings *settings;
    struct hg_plugins *plugins;
    struct hg_profiles *for_api, *for_delivery;
    X509_STORE *roots;
    SSL_CTX *identity;
};

static bool prepare(struct prepared *next, const struct hg_reload *reload, struct hg_error *error)
{
    if (!(next->settings = hg_settings_load(reload->sources, error)) ||
        !(next->plugins = hg_plugins_load(next->settings, error)) ||
        !(next->for_api = hg_profiles_open(next->plugins, error)) ||
        !(next->for_delivery = hg_profiles_open(next->plugins, error)) ||
        !hg_endpoints_suit(next->for_api, reload->api_view->catalog, error) ||
        !(next->roots = hg_tls_roots(next->settings->egress.ca_file, error)))
        return false;

    const struct hg_api_settings *api = &next->settings->api;

    return !api->tls_cert ||
           (next->identity = hg_tls_server_context(api->tls_cert, api->tls_key, error));
}

void hg_reload(const struct hg_reload *reload)
{
    struct prepared next = {0};
    struct hg_error error = {0};

    if (prepare(&next, reload, &error)) {
        hg_restart_defer(next.settings, reload->started);

        /* Delivery first, so that it has a new profile before any message that needs one. */
        hg_dispatcher_reload(reload->dispatcher, next.for_delivery, next.roots);
        hg_profiles_close(hg_view_adopt(reload->api_view, next.for_api));
        hg_api_reload(reload->api);
        hg_server_renew(reload->api->server, next.identity);
        hg_log_set_level(next.settings->log_level);
        hg_log_set_format(next.settings->log_format);
        hg_log(HG_LOG_INFO, "reloaded the configuration");
    } else {
        hg_log(HG_LOG_ERROR, "cannot reload, so nothing has changed: %s", error.text);
        hg_error_clear(&error);
        hg_profiles_close(next.for_api);
        hg_profiles_close(next.for_delivery);
        X509_STORE_free(next.roots);
    }
    SSL_CTX_free(next.identity);
    hg_plugins_free(next.plugins);
    hg_settings_free(next.settings);
}
