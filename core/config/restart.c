#include "config/restart.h"

#include "base/log.h"
#include "config/node.h"

#include <string.h>

#define MEMBER(name) offsetof(struct hg_settings, name), sizeof((struct hg_settings *)0)->name

static const struct {
    const char *key;
    size_t offset, size;
} fixed[] = {
    {"api.listen", MEMBER(api.listen)},
    {"queue", MEMBER(queue)},
    {"encryption_key", MEMBER(encryption_keys)},
    {"egress.allow_networks", MEMBER(egress.allow_networks)},
    {"egress.allow_http", MEMBER(egress.allow_http)},
    {"egress.proxy", MEMBER(egress.proxy)},
    {"egress.hosts_file", MEMBER(egress.hosts_file)},
    {"egress.resolvers", MEMBER(egress.resolvers)},
    {"egress.connection_age", MEMBER(egress.connection_age_ms)},
};

static void warn(const char *change)
{
    hg_log(HG_LOG_WARNING, "%s needs a restart; until then it stays as it was", change);
}

void hg_restart_defer(struct hg_settings *fresh, const struct hg_settings *started)
{
    for (size_t i = 0; i < HG_COUNT(fixed); i++) {
        if (!hg_node_equal(hg_node_find(fresh->root, fixed[i].key),
                           hg_node_find(started->root, fixed[i].key)))
            warn(hg_arena_format(&fresh->shared.arena, "the change to %s", fixed[i].key));
        memcpy((char *)fresh + fixed[i].offset, (const char *)started + fixed[i].offset,
               fixed[i].size);
    }
    if (!fresh->api.tls_cert != !started->api.tls_cert) {
        warn("turning api.tls on or off");
        fresh->api.tls_cert = started->api.tls_cert;
        fresh->api.tls_key = started->api.tls_key;
    }
}
