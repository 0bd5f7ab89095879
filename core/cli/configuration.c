#include "cli/configuration.h"

#include "net/proxy.h"

static bool check_proxy(const char *text, struct hg_error *error)
{
    struct hg_proxy *proxy = NULL;
    bool sound = hg_proxy_parse(text, &proxy, error);

    hg_proxy_free(proxy);
    return sound;
}

bool hg_configuration_load(struct hg_configuration *configuration, const struct hg_sources *sources,
                           struct hg_error *error)
{
    const struct hg_settings *settings = configuration->settings = hg_settings_load(sources, error);

    return settings && (configuration->plugins = hg_plugins_load(settings, error)) &&
           (configuration->profiles = hg_profiles_open(configuration->plugins, error)) &&
           check_proxy(settings->egress.proxy, error) &&
           (configuration->roots = hg_tls_roots(settings->egress.ca_file, error)) &&
           (!settings->api.tls_cert || (configuration->identity = hg_tls_server_context(
                                            settings->api.tls_cert, settings->api.tls_key, error)));
}

void hg_configuration_clear(struct hg_configuration *configuration)
{
    SSL_CTX_free(configuration->identity);
    X509_STORE_free(configuration->roots);
    hg_profiles_close(configuration->profiles);
    hg_plugins_free(configuration->plugins);
    hg_settings_free(configuration->settings);
}
