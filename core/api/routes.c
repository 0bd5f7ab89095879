#include "api/routes.h"

#include "api/handlers.h"
#include "api/query.h"
#include "base/text.h"

#include <string.h>

#define APP "/app/{app}"
#define ENDPOINT APP "/endpoint/{endpoint}"
#define OPERATIONAL "/operational-webhook/endpoint"
#define MESSAGE APP "/msg/{msg}"

/* They are tried in order, so the hot one comes first. operations.c describes each handler. */
static const struct hg_api_route routes[] = {
    {"POST", APP "/msg", hg_messages_create, HG_ROUTE_BODY | HG_ROUTE_PUBLISHES | HG_ROUTE_UPSERTS},
    {"POST", "/batch", hg_batch_create, HG_ROUTE_BODY | HG_ROUTE_BATCH | HG_ROUTE_REPLAYS},
    {"GET", APP "/feed", hg_feed_get, HG_MAY_VIEW},
    {"GET", APP "/msg", hg_messages_list, HG_MAY_VIEW},
    {"GET", MESSAGE, hg_messages_get, HG_MAY_VIEW},

    {"GET", "/app", hg_applications_list, 0},
    {"POST", "/app", hg_applications_create, HG_ROUTE_BODY},
    {"GET", APP, hg_applications_get, HG_MAY_VIEW},
    {"PUT", APP, hg_applications_put, HG_ROUTE_BODY | HG_ROUTE_UPSERTS},
    {"PATCH", APP, hg_applications_patch, HG_ROUTE_BODY},
    {"DELETE", APP, hg_applications_delete, 0},

    {"GET", APP "/endpoint", hg_endpoints_list, HG_MAY_VIEW},
    {"POST", APP "/endpoint", hg_endpoints_put, HG_ROUTE_BODY | HG_MAY_MANAGE},
    {"GET", ENDPOINT, hg_endpoints_get, HG_MAY_VIEW},
    {"PUT", ENDPOINT, hg_endpoints_put, HG_ROUTE_BODY | HG_ROUTE_UPSERTS | HG_MAY_MANAGE},
    {"PATCH", ENDPOINT, hg_endpoints_patch, HG_ROUTE_BODY | HG_MAY_MANAGE},
    {"DELETE", ENDPOINT, hg_endpoints_delete, HG_MAY_MANAGE},
    {"GET", ENDPOINT "/secret", hg_secrets_get, HG_MAY_VIEW_SECRET},
    {"POST", ENDPOINT "/secret/rotate", hg_secrets_post_rotation,
     HG_ROUTE_BODY | HG_ROUTE_REPLAYS | HG_MAY_MANAGE_SECRET},
    {"POST", ENDPOINT "/send-example", hg_examples_send,
     HG_ROUTE_BODY | HG_ROUTE_REPLAYS | HG_MAY_ATTEMPT},
    {"GET", ENDPOINT "/headers", hg_headers_get, HG_MAY_VIEW},
    {"PUT", ENDPOINT "/headers", hg_headers_put, HG_ROUTE_BODY | HG_MAY_MANAGE},
    {"PATCH", ENDPOINT "/headers", hg_headers_patch, HG_ROUTE_BODY | HG_MAY_MANAGE},

    {"GET", "/msg/{id}", hg_lookup_message, 0},
    {"GET", MESSAGE "/content", hg_lookup_content, HG_MAY_VIEW},
    {"GET", APP "/delivery", hg_deliveries_list, HG_MAY_VIEW},
    {"GET", ENDPOINT "/msg", hg_deliveries_of_endpoint, HG_MAY_VIEW},
    {"GET", MESSAGE "/endpoint", hg_deliveries_of_message, HG_MAY_VIEW},
    {"POST", MESSAGE "/endpoint/{endpoint}/resend", hg_deliveries_resend, HG_MAY_ATTEMPT},

    {"GET", APP "/attempt", hg_attempts_list, HG_MAY_VIEW},
    {"GET", APP "/attempt/endpoint/{endpoint}", hg_attempts_list, HG_MAY_VIEW},
    {"GET", APP "/attempt/msg/{msg}", hg_attempts_list, HG_MAY_VIEW},
    {"GET", MESSAGE "/attempt", hg_attempts_list, HG_MAY_VIEW},
    {"GET", MESSAGE "/endpoint/{endpoint}/attempt", hg_attempts_list, HG_MAY_VIEW},
    {"GET", MESSAGE "/attempt/{id}", hg_attempts_get, HG_MAY_VIEW},

    {"GET", "/event-type", hg_event_types_get_all, HG_MAY_VIEW},
    {"POST", "/event-type", hg_event_types_create, HG_ROUTE_BODY},
    {"GET", "/event-type/{id}", hg_event_types_get, HG_MAY_VIEW},
    {"PUT", "/event-type/{id}", hg_event_types_put, HG_ROUTE_BODY},
    {"PATCH", "/event-type/{id}", hg_event_types_patch, HG_ROUTE_BODY},
    {"DELETE", "/event-type/{id}", hg_event_types_delete, 0},

    {"GET", OPERATIONAL, hg_endpoints_list, HG_ROUTE_OPERATIONAL},
    {"POST", OPERATIONAL, hg_endpoints_put, HG_ROUTE_OPERATIONAL | HG_ROUTE_BODY},
    {"GET", OPERATIONAL "/{endpoint}", hg_endpoints_get, HG_ROUTE_OPERATIONAL},
    {"PUT", OPERATIONAL "/{endpoint}", hg_endpoints_put,
     HG_ROUTE_OPERATIONAL | HG_ROUTE_BODY | HG_ROUTE_UPSERTS},
    {"PATCH", OPERATIONAL "/{endpoint}", hg_endpoints_patch, HG_ROUTE_OPERATIONAL | HG_ROUTE_BODY},
    {"DELETE", OPERATIONAL "/{endpoint}", hg_endpoints_delete, HG_ROUTE_OPERATIONAL},
    {"GET", OPERATIONAL "/{endpoint}/secret", hg_secrets_get, HG_ROUTE_OPERATIONAL},
    {"POST", OPERATIONAL "/{endpoint}/secret/rotate", hg_secrets_post_rotation,
     HG_ROUTE_OPERATIONAL | HG_ROUTE_BODY | HG_ROUTE_REPLAYS},
    {"GET", OPERATIONAL "/{endpoint}/headers", hg_headers_get, HG_ROUTE_OPERATIONAL},
    {"PUT", OPERATIONAL "/{endpoint}/headers", hg_headers_put,
     HG_ROUTE_OPERATIONAL | HG_ROUTE_BODY},

    {"GET", "/profile", hg_profiles_list, HG_MAY_VIEW},
    {"GET", "/plugin", hg_plugins_list, 0},

    {"POST", "/auth/app-portal-access/{app}", hg_tokens_create,
     HG_ROUTE_BODY | HG_ROUTE_UPSERTS | HG_ROUTE_REPLAYS},
    {"POST", "/auth/app/{app}/expire-all", hg_tokens_expire_all, HG_ROUTE_BODY},
    {"POST", "/auth/logout", hg_tokens_log_out, HG_MAY_ANYTHING},
    {"GET", "/auth/me", hg_tokens_get_own, HG_MAY_ANYTHING},

    {"GET", ENDPOINT "/stats", hg_stats_get, HG_MAY_VIEW},
    {"DELETE", MESSAGE "/content", hg_deliveries_expunge, 0},
    {"DELETE", MESSAGE "/attempt/{id}/content", hg_attempts_expunge, 0},

    {"POST", ENDPOINT "/recover", hg_background_recover, HG_ROUTE_BODY | HG_MAY_ATTEMPT},
    {"POST", ENDPOINT "/replay-missing", hg_background_replay_missing,
     HG_ROUTE_BODY | HG_MAY_ATTEMPT},
    {"POST", ENDPOINT "/bulk-replay", hg_background_bulk_replay, HG_ROUTE_BODY | HG_MAY_ATTEMPT},
    {"POST", APP "/msg/expunge-all-contents", hg_background_expunge, 0},
    {"GET", "/background-task", hg_background_list, 0},
    {"GET", "/background-task/{id}", hg_background_get, 0},
    {"GET", APP "/background-task", hg_background_list, HG_MAY_VIEW},
    {"GET", APP "/background-task/{id}", hg_background_get, HG_MAY_VIEW},

    {"GET", "/rejected", hg_rejected_list, 0},
    {"GET", "/rejected/{id}", hg_rejected_get, 0},
    {"POST", "/rejected/{id}/retry", hg_rejected_retry, 0},
    {"DELETE", "/rejected/{id}", hg_rejected_delete, 0},

    {"GET", "/health", hg_health_get, HG_ROUTE_PUBLIC},
    {"GET", "/health/ping", hg_health_ping, HG_ROUTE_PUBLIC | HG_ROUTE_OFFLINE},
    {"GET", HG_AT_ROOT "/metrics", hg_metrics_get, HG_ROUTE_OFFLINE},
    {"GET", "/openapi.json", hg_openapi_get, HG_ROUTE_PUBLIC | HG_ROUTE_OFFLINE},
    {"GET", "/overview/traffic", hg_overview_traffic, HG_ROUTE_OFFLINE},
    {"GET", "/overview/trouble", hg_overview_trouble, 0},
};

/* Routes of Svix's that have no counterpart here. A "*" stands for whatever may follow. */
static const char *const unserved[] = {
    ENDPOINT "/transformation",
    ENDPOINT "/oauth",
    ENDPOINT "/mtls",
    ENDPOINT "/ca",
    APP "/msg/bulk-expunge",
    APP "/msg/precheck/active",
    APP "/integration*",
    APP "/poller*",
    ENDPOINT "/attempt-stats",
    "/admin*",
    "/auth/dashboard-access/{app}",
    "/auth/stream*",
    "/connector*",
    "/environment*",
    "/event-type/import/openapi",
    "/event-type/{id}/retry-schedule",
    "/ingest*",
    "/msg/broadcast",
    "/stats/usage*",
    "/stream*",
};

static const char **slot_for(struct hg_path_names *names, const char *pattern)
{
    if (hg_text_after(pattern, "{app}"))
        return &names->app;
    if (hg_text_after(pattern, "{endpoint}"))
        return &names->endpoint;
    return hg_text_after(pattern, "{msg}") ? &names->msg : &names->id;
}

/* With an arena, it also fills in the names. A trailing slash makes no difference. */
static bool match(const char *pattern, const char *path, struct hg_arena *arena,
                  struct hg_path_names *names)
{
    if (*pattern == *HG_AT_ROOT)
        pattern++;
    else
        path = hg_text_after(path, HG_API_PREFIX);
    while (path && *pattern) {
        if (*pattern == '*')
            return !*path || *path == '/';
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }

        size_t length = strcspn(path, "/");
        if (length == 0)
            return false;
        if (arena)
            *slot_for(names, pattern) = hg_query_decode(arena, path, length);
        path += length;
        pattern += strcspn(pattern, "/");
    }
    return path && (!*path || strcmp(path, "/") == 0);
}

static bool is_unserved(const char *path)
{
    for (size_t i = 0; i < HG_COUNT(unserved); i++)
        if (match(unserved[i], path, NULL, NULL))
            return true;
    return false;
}

const struct hg_api_route *hg_routes_find(const char *method, const char *path,
                                          struct hg_refusal *refusal)
{
    const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method;
    bool path_exists = false;

    for (size_t i = 0; i < HG_COUNT(routes); i++) {
        if (!match(routes[i].path, path, NULL, NULL))
            continue;
        if (strcmp(routes[i].method, wanted) == 0)
            return &routes[i];
        path_exists = true;
    }
    if (is_unserved(path))
        hg_refuse(refusal, 501, "not_implemented", "hookgate does not have this part of the API");
    else if (path_exists)
        hg_refuse(refusal, 405, "method_not_allowed", "this path does not take %s", method);
    else
        hg_refuse(refusal, 404, "not_found",
                  "there is no such route; all are below " HG_API_PREFIX);
    return NULL;
}

const struct hg_api_route *hg_routes_at(size_t index)
{
    return index < HG_COUNT(routes) ? &routes[index] : NULL;
}

struct hg_path_names hg_routes_names(struct hg_arena *arena, const struct hg_api_route *route,
                                     const char *path)
{
    struct hg_path_names names = {0};

    match(route->path, path, arena, &names);
    return names;
}

const char *hg_routes_methods(struct hg_arena *arena, const char *path)
{
    const char *methods = "";

    for (size_t i = 0; i < HG_COUNT(routes); i++)
        if (match(routes[i].path, path, NULL, NULL))
            methods =
                hg_arena_format(arena, "%s%s%s", methods, *methods ? ", " : "", routes[i].method);
    return methods;
}
