/* The door: a request's route, token and length are settled before any of its body is read. */
#include "api/api.h"

#include "api/call.h"
#include "api/reply.h"
#include "base/id.h"

#include <openssl/crypto.h>
#include <string.h>
#include <strings.h>

enum { BODY_LIMIT = 512 << 10 }; /* besides any payload */

/* Hashes are compared, so that the time taken says nothing of the token, not even its length. */
static bool is_authorized(const struct hg_api *api, const struct hg_exchange *exchange)
{
    static const char scheme[] = "Bearer ";
    const char *header = hg_exchange_header(exchange, "authorization");

    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return false;

    const char *token = header + strlen(scheme);
    struct hg_id hash = HG_ID_HASH_TEXTS(token + strspn(token, " "));
    return CRYPTO_memcmp(&hash, &api->token_hash, sizeof hash) == 0;
}

static bool admit(void *context, struct hg_exchange *exchange, size_t *max_body)
{
    const struct hg_api *api = context;
    struct hg_refusal refusal = {0};
    const struct hg_api_route *route = hg_routes_find(exchange->method, exchange->path, &refusal);

    if (!(route && route->flags & HG_ROUTE_PUBLIC) && !is_authorized(api, exchange)) {
        hg_refuse(&refusal, 401, "authentication_failed",
                  "the request needs the header \"Authorization: Bearer\" with a valid token");
    } else if (route) {
        exchange->note = route;
        *max_body = route->flags & HG_ROUTE_PUBLIC ? 0 : BODY_LIMIT;
        if (route->flags & HG_ROUTE_PUBLISHES)
            *max_body += (size_t)api->view->settings->api.max_payload;
        return true;
    }
    hg_reply_refusal(exchange, &refusal);
    hg_refusal_clear(&refusal);
    return false;
}

static void handle(void *context, struct hg_exchange *exchange)
{
    const struct hg_api *api = context;

    hg_call_start(api->view, exchange, exchange->note);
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
