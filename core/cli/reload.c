/*
 * All that can fail is done first, and touches nothing that is running. Then each loop swaps its
 * pointers between two of its own turns. An attempt under way keeps the profile that it began with,
 * and through it the old plugins and settings, until it ends.
 */
#include "cli/reload.h"

#include "base/log.h"
#include "catalog/endpoint.h"
#include "cli/configuration.h"
#include "config/restart.h"

static void apply(const struct hg_reload *reload, struct hg_configuration *next,
                  struct hg_profiles *for_delivery)
{
    hg_restart_defer(next->settings, reload->started);

    /* Delivery first, so that it has a new profile before any message that needs one. */
    X509_STORE_up_ref(next->roots);
    hg_dispatcher_reload(reload->dispatcher, for_delivery, next->roots);
    next->profiles = hg_view_adopt(reload->api_view, next->profiles);
    hg_api_reload(reload->api);
    hg_server_renew(reload->api->server, next->identity);
    hg_log_set_level(next->settings->log_level);
    hg_log_set_format(next->settings->log_format);
}

void hg_reload(const struct hg_reload *reload)
{
    struct hg_configuration next = {0};
    struct hg_error error = {0};
    bool sound = hg_configuration_load(&next, reload->sources, &error) &&
                 hg_endpoints_suit(next.profiles, reload->api_view->catalog, &error);
    struct hg_profiles *for_delivery = sound ? hg_profiles_open(next.plugins, &error) : NULL;

    if (for_delivery) {
        apply(reload, &next, for_delivery);
        hg_log(HG_LOG_INFO, "reloaded the configuration");
    } else {
        hg_log(HG_LOG_ERROR, "cannot reload, so nothing has changed: %s", error.text);
    }
    hg_error_clear(&error);
    hg_configuration_clear(&next);
}
