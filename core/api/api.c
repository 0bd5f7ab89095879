/*
 * The door: a request's route, token and length are settled before any of its body is read. Only
 * the queue can vouch for an application's token, so one that looks right is let in with a small
 * body, and the call checks it.
 */
#include "api/api.h"

#include "api/call.h"
#include "api/reply.h"
#include "base/id.h"
#include "web/web.h"

#include <openssl/crypto.h>
#include <string.h>
#include <strings.h>

enum {
    BODY_LIMIT = 512 << 10, /* besides any payload */
    BATCH_LIMIT = 16 << 20,
    APPLICATION_BODY_LIMIT = 64 << 10,
};

/* Or "". */
static const char *token_of(const struct hg_exchange *exchange)
{
    static const char scheme[] = "Bearer ";
    const char *header = hg_exchange_header(exchange, "authorization");

    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return "";
    return header + strlen(scheme) + strspn(header + strlen(scheme), " ");
}

/* Hashes are compared, so that the time taken says nothing of the token, not even its length. */
static bool is_operator(const struct hg_api *api, const char *token)
{
    struct hg_id hash = HG_ID_HASH_TEXTS(token);

    return CRYPTO_memcmp(&hash, &api->token_hash, sizeof hash) == 0;
}

static size_t body_limit(const struct hg_api *api, const struct hg_api_route *route)
{
    if (route->flags & HG_ROUTE_PUBLISHES)
        return BODY_LIMIT + (size_t)api->view->settings->api.max_payload;
    return route->flags & HG_ROUTE_BATCH ? BATCH_LIMIT : BODY_LIMIT;
}

static bool admit(void *context, struct hg_exchange *exchange, size_t *max_body)
{
    if (strcmp(exchange->method, "OPTIONS") == 0) {
        hg_reply_preflight(exchange);
        return false;
    }
    if (hg_web_serve(exchange))
        return false;

    const struct hg_api *api = context;
    struct hg_refusal refusal = {0};
    const struct hg_api_route *route = hg_routes_find(exchange->method, exchange->path, &refusal);
    const char *token = token_of(exchange);

    if (route && route->flags & HG_ROUTE_PUBLIC) {
        *max_body = 0;
        exchange->stranger = true;
    } else if (hg_token_is_well_formed(token)) {
        *max_body = APPLICATION_BODY_LIMIT;
        exchange->stranger = true;
    } else if (is_operator(api, token)) {
        *max_body = route ? body_limit(api, route) : 0;
    } else {
        route = NULL;
        hg_refuse(&refusal, 401, "authentication_failed",
                  "the request needs the header \"Authorization: Bearer\" with a valid token");
    }
    exchange->note = route;
    if (!route)
        hg_reply_refusal(exchange, &refusal);
    hg_refusal_clear(&refusal);
    return route;
}

static void handle(void *context, struct hg_exchange *exchange)
{
    const struct hg_api *api = context;
    const struct hg_api_route *route = exchange->note;
    const char *token = token_of(exchange);
    bool unchecked = !(route->flags & HG_ROUTE_PUBLIC) && hg_token_is_well_formed(token);

    hg_call_start(api->view, exchange, route, unchecked ? token : NULL);
}

struct hg_api *hg_api_open(const struct hg_view *view, size_t max_connections,
                           struct hg_error *error)
{
    const struct hg_api_settings *settings = &view->settings->api;
    struct hg_api *api = hg_allocate(sizeof *api);
    struct hg_server_options options = {
        .listen = settings->listen,
        .tls_cert = settings->tls_cert,
        .tls_key = settings->tls_key,
        .max_connections = max_connections,
        .error_headers = HG_REPLY_HEADERS,
        .admit = admit,
        .handle = handle,
        .context = api,
    };

    api->view = view;
    hg_api_reload(api);
    api->server = hg_server_open(view->loop, &options, error);
    if (api->server)
        return api;
    free(api);
    return NULL;
}

void hg_api_reload(struct hg_api *api)
{
    api->token_hash = HG_ID_HASH_TEXTS(api->view->settings->api.token);
}

void hg_api_close(struct hg_api *api)
{
    if (!api)
        return;
    hg_server_close(api->server);
    free(api);
}
