/* All that a start makes of the configuration, short of opening the queue or a socket. */
#ifndef HG_CLI_CONFIGURATION_H
#define HG_CLI_CONFIGURATION_H

#include "host/profile.h"
#include "net/tls.h"

struct hg_configuration {
    struct hg_settings *settings;
    struct hg_plugins *plugins;
    struct hg_profiles *profiles;
    X509_STORE *roots;
    SSL_CTX *identity; /* the API's, or NULL */
};

/* It arrives zeroed, and needs clearing whatever the result. */
bool hg_configuration_load(struct hg_configuration *configuration, const struct hg_sources *sources,
                           struct hg_error *error);

/* Drops its references. */
void hg_configuration_clear(struct hg_configuration *configuration);

#endif
