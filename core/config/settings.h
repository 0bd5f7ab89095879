/*
 * The configuration, checked and typed. It is immutable once loaded, so any thread may read it.
 * A plugin's options stay as YAML here: only the plugin's descriptor can say what they mean.
 */
#ifndef HG_CONFIG_SETTINGS_H
#define HG_CONFIG_SETTINGS_H

#include "base/error.h"
#include "base/log.h"
#include "base/shared.h"

struct hg_node;

/* Where the configuration comes from: the -c files in order, then the --set assignments. */
struct hg_sources {
    const char *const *files; /* none: the installed hookgate.yaml */
    size_t file_count;
    const char *const *assignments;
    size_t assignment_count;
    bool profiles_only; /* leave `api`, `egress` and `queue` unread, and so need no token */
    bool without_api;   /* the same for `api` alone */
};

struct hg_texts {
    const char *const *items;
    size_t count;
};

/* A mapping that names a plugin. */
struct hg_plugin_settings {
    const char *plugin; /* a name, or an absolute path to a shared object */
    const struct hg_node *node;
};

struct hg_api_settings {
    const char *listen; /* address:port; port 0 takes a free one */
    const char *token;
    const char *tls_cert, *tls_key; /* both or neither */
    const char *public_url;         /* or NULL */
    int64_t max_payload;
};

struct hg_egress_settings {
    struct hg_texts allow_networks; /* CIDRs, each known to parse */
    bool allow_http;
    const char *ca_file;       /* or NULL */
    const char *proxy;         /* NULL or empty for none; net/proxy.h reads it */
    const char *hosts_file;    /* or NULL for the system's */
    struct hg_texts resolvers; /* address:port, each known to parse */
    int64_t connection_age_ms; /* no connection or resolved name is used for longer */
};

struct hg_profile_settings {
    const char *name;
    const struct hg_node *node;
    struct hg_plugin_settings signer, retry;
    int64_t timeout_ms;
    struct hg_texts envelope; /* of id, type, timestamp, data; none: the payload as published */
    const char *user_agent;
    const struct hg_value *headers; /* a map, perhaps empty, of checked names and values */
    int64_t concurrency;
    bool breaker;
    int64_t breaker_wait_ms;
    int64_t disable_after_ms;                           /* or HG_NEVER */
    int64_t payload_retention_ms, history_retention_ms; /* HG_NEVER: for ever */
};

struct hg_event_type_settings {
    const char *name;
    const char *description;
    const char *example; /* a JSON object, or NULL */
};

struct hg_settings {
    struct hg_shared shared;
    const struct hg_node *root;

    struct hg_api_settings api;
    struct hg_egress_settings egress;
    struct hg_plugin_settings queue;
    struct hg_texts encryption_keys;
    struct hg_texts plugin_dirs;
    enum hg_log_level log_level;
    enum hg_log_format log_format;
    const struct hg_event_type_settings *event_types;
    size_t event_type_count;
    const struct hg_node *event_types_node; /* or NULL */
    const struct hg_profile_settings *profiles;
    size_t profile_count;
    const struct hg_profile_settings *default_profile;

    /* What the three members above are made from. */
    const struct hg_node *profiles_node;
    const char *default_profile_name; /* or NULL */
};

/* Returns NULL with an error that gives the file, the line and the cause. */
struct hg_settings *hg_settings_load(const struct hg_sources *sources, struct hg_error *error);

/* Drops the caller's reference, and lets NULL pass. */
void hg_settings_free(struct hg_settings *settings);

#endif
