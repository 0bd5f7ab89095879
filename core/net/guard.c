/*
 * Two rules. HTTPS may go to a public address or to an allowed network. Plain HTTP may go only to
 * an allowed network, and only when the operator has said so.
 */
#include "net/guard.h"

#include "base/memory.h"
#include "net/ip.h"
#include "net/range.h"

#include <string.h>

static const char development_hint[] = " (for local development, add -c conf/dev.yaml)";

struct hg_guard {
    bool allow_http;
    size_t network_count;
    struct hg_network networks[];
};

struct hg_guard *hg_guard_new(const struct hg_egress_settings *egress)
{
    const struct hg_texts *texts = &egress->allow_networks;
    struct hg_guard *guard = hg_allocate(sizeof *guard + texts->count * sizeof guard->networks[0]);

    guard->allow_http = egress->allow_http;
    for (size_t i = 0; i < texts->count; i++)
        if (hg_network_parse(texts->items[i], &guard->networks[guard->network_count]))
            guard->network_count++;
    return guard;
}

void hg_guard_free(struct hg_guard *guard)
{
    free(guard);
}

static bool is_listed(const struct hg_guard *guard, const struct hg_address *address)
{
    for (size_t i = 0; i < guard->network_count; i++)
        if (hg_network_contains(&guard->networks[i], address))
            return true;
    return false;
}

static bool refuse_http(bool loopback, struct hg_error *error)
{
    return hg_fail(error,
                   "the URL must use https: plain http needs egress.allow_http, and an address "
                   "in egress.allow_networks%s",
                   loopback ? development_hint : "");
}

bool hg_guard_check_address(const struct hg_guard *guard, const struct hg_url *url,
                            const struct hg_address *address, struct hg_error *error)
{
    enum hg_range range = hg_range_of(address);
    bool listed = is_listed(guard, address);

    if (!url->secure && !(guard->allow_http && listed))
        return refuse_http(range == HG_RANGE_LOOPBACK, error);
    if (range != HG_RANGE_PUBLIC && !listed)
        return hg_fail(error, "%s is a %s address, and is not in egress.allow_networks%s",
                       hg_ip_format(address).text, hg_range_name(range),
                       range == HG_RANGE_LOOPBACK ? development_hint : "");
    return true;
}

bool hg_guard_check_url(const struct hg_guard *guard, const struct hg_url *url,
                        struct hg_error *error)
{
    if (url->address)
        return hg_guard_check_address(guard, url, url->address, error);
    if (!url->secure && !(guard->allow_http && guard->network_count > 0))
        return refuse_http(strcmp(url->host, "localhost") == 0, error);
    return true;
}
