/*
 * A new handler needs a row in the table at the end. A body is described by the very table that
 * checks it. Parameters, and replies that are put together by hand, are described here; the tests
 * hold them to what the handlers read and give.
 */
#include "api/operations.h"

#include "api/history.h"
#include "catalog/background.h"
#include "catalog/event_type.h"
#include "dispatch/message.h"

#define FIELDS(...) ((const struct hg_field[]){__VA_ARGS__, {0}})
#define SURE(name, type)                                  \
    {                                                     \
        name, HG_FIELD_##type, .flags = HG_FIELD_REQUIRED \
    }
#define MAYBE(name, kind)             \
    {                                 \
        name, .type = HG_FIELD_##kind \
    }

const struct hg_field hg_page_parameters[] = {
    {"limit", HG_FIELD_INTEGER, .minimum = 1, .maximum = HG_LARGEST_PAGE},
    MAYBE("iterator", TEXT),
    {0},
};

const struct hg_field hg_page_fields[] = {
    SURE("data", LIST),
    MAYBE("iterator", TEXT),
    MAYBE("prevIterator", TEXT),
    SURE("done", BOOLEAN),
    {0},
};

static const struct hg_field by_order[] = {MAYBE("order", TEXT), {0}};
static const struct hg_field with_content[] = {MAYBE("with_content", BOOLEAN), {0}};
static const struct hg_field expanded[] = {MAYBE("expanded_statuses", BOOLEAN), {0}};

static const struct hg_field by_application[] = {
    MAYBE("search", TEXT),
    MAYBE("exclude_apps_with_no_endpoints", BOOLEAN),
    MAYBE("exclude_apps_with_disabled_endpoints", BOOLEAN),
    MAYBE("exclude_apps_with_svix_play_endpoints", BOOLEAN),
    {0},
};

static const struct hg_field by_message[] = {
    MAYBE("before", TIME),
    MAYBE("after", TIME),
    MAYBE("event_types", TEXTS),
    MAYBE("channel", TEXT),
    MAYBE("tag", TEXT),
    MAYBE("with_content", BOOLEAN),
    {0},
};

static const struct hg_field by_status[] = {
    {"status", HG_FIELD_INTEGER, .maximum = HG_STATUS_CANCELED},
    {0},
};

static const struct hg_field by_attempt[] = {
    {"status_code_class", HG_FIELD_INTEGER, .maximum = 500},
    MAYBE("endpoint_id", TEXT),
    MAYBE("with_msg", BOOLEAN),
    {0},
};

static const struct hg_field message_fields[] = {
    SURE("id", TEXT),        SURE("eventType", NAME), SURE("payload", PAYLOAD),
    SURE("timestamp", TIME), MAYBE("test", BOOLEAN),  {0},
};

static const struct hg_field progress_fields[] = {
    SURE("status", INTEGER),
    SURE("statusText", TEXT),
    MAYBE("nextAttempt", TIME),
    {0},
};

static const struct hg_field attempt_fields[] = {
    SURE("id", TEXT),
    SURE("msgId", TEXT),
    SURE("endpointId", TEXT),
    SURE("url", TEXT),
    SURE("timestamp", TIME),
    SURE("status", INTEGER),
    SURE("statusText", TEXT),
    SURE("triggerType", INTEGER),
    SURE("outcome", TEXT),
    SURE("note", TEXT),
    SURE("responseStatusCode", INTEGER),
    SURE("responseDurationMs", INTEGER),
    SURE("response", TEXT),
    MAYBE("msg", OBJECT),
    {0},
};

static const struct hg_field period_fields[] = {
    SURE("since", TIME),
    SURE("until", TIME),
    SURE("published", INTEGER),
    SURE("succeeded", INTEGER),
    SURE("failed", INTEGER),
    SURE("exhausted", INTEGER),
    SURE("durationMs", OBJECT),
    SURE("delayMs", OBJECT),
    SURE("backlog", INTEGER),
    SURE("lagMs", INTEGER),
    {0},
};

static const struct hg_field result_fields[] = {
    SURE("status", INTEGER), MAYBE("id", TEXT), MAYBE("timestamp", TIME), MAYBE("code", TEXT), {0},
};

#define SHAPE(variable, name, ...) static const struct hg_shape variable = {name, {__VA_ARGS__}}

SHAPE(application, "Application", hg_application_fields, FIELDS(MAYBE("webhookUrl", URL)));
SHAPE(endpoint, "Endpoint", hg_endpoint_fields);
SHAPE(secret, "Secret",
      FIELDS(SURE("key", TEXT), SURE("keys", LIST), SURE("singleSignature", BOOLEAN)));
SHAPE(new_key, "Rotation", FIELDS(SURE("key", TEXT)));
SHAPE(rotation, "Rotation", hg_rotation_fields);
SHAPE(headers, "Headers", FIELDS(SURE("headers", TEXT_MAP), SURE("sensitive", TEXTS)));
SHAPE(new_headers, "Headers", hg_headers_put_fields);
SHAPE(changed_headers, "Headers", hg_headers_patch_fields);
SHAPE(stats, "Stats",
      FIELDS(SURE("success", INTEGER), SURE("pending", INTEGER), SURE("sending", INTEGER),
             SURE("fail", INTEGER), SURE("canceled", INTEGER)));
SHAPE(event_type, "EventType", hg_event_type_fields, FIELDS(MAYBE("schemas", OBJECT)));
SHAPE(example, "Example", hg_example_fields);
SHAPE(new_message, "Message", hg_message_fields);
SHAPE(message, "Message", hg_message_fields, message_fields);
SHAPE(found_message, "FoundMessage", hg_message_fields, message_fields,
      FIELDS(SURE("appId", TEXT)));
SHAPE(content, "Content", FIELDS(MAYBE("text", TEXT), MAYBE("expiresAt", TIME)));
SHAPE(batch, "Batch", hg_batch_fields);
SHAPE(results, "Batch",
      FIELDS({"results", HG_FIELD_LIST, HG_FIELD_REQUIRED, .members = result_fields}));
SHAPE(endpoint_message, "EndpointMessage", hg_message_fields, message_fields, progress_fields);
SHAPE(message_endpoint, "MessageEndpoint", hg_endpoint_fields, progress_fields);
SHAPE(delivery, "Delivery",
      FIELDS(SURE("endpointId", TEXT), MAYBE("url", URL), SURE("msg", OBJECT)), progress_fields);
SHAPE(attempt, "Attempt", attempt_fields);
SHAPE(period, "Period", hg_period_fields);
SHAPE(bulk_replay, "BulkReplay", hg_bulk_replay_fields);
SHAPE(task, "BackgroundTask", hg_background_fields);
SHAPE(new_access, "Access", hg_token_fields);
SHAPE(granted_access, "Access", FIELDS(SURE("url", TEXT), SURE("token", TEXT)));
SHAPE(expiry, "Expiry", hg_token_expiry_fields);
SHAPE(caller, "Caller",
      FIELDS(SURE("role", TEXT), MAYBE("app", OBJECT), SURE("capabilities", TEXTS),
             MAYBE("featureFlags", TEXTS), MAYBE("sessionId", TEXT), MAYBE("expiresAt", TIME),
             SURE("version", TEXT)));
SHAPE(rejected, "RejectedEvent",
      FIELDS(SURE("id", TEXT), SURE("reason", TEXT), SURE("timestamp", TIME),
             MAYBE("msgId", TEXT)));
SHAPE(traffic, "Traffic",
      FIELDS(SURE("scope", TEXT), SURE("sharedQueue", BOOLEAN), SURE("stepMs", INTEGER),
             {"total", HG_FIELD_OBJECT, HG_FIELD_REQUIRED, .members = period_fields},
             {"steps", HG_FIELD_LIST, HG_FIELD_REQUIRED, .members = period_fields}));
SHAPE(trouble, "Trouble", FIELDS(SURE("application", OBJECT), SURE("endpoint", OBJECT)));
SHAPE(profile, "Profile",
      FIELDS(SURE("name", TEXT), SURE("default", BOOLEAN), SURE("signer", OBJECT),
             SURE("retry", OBJECT), SURE("envelope", TEXTS), SURE("timeoutMs", INTEGER)));
SHAPE(plugin, "Plugin",
      FIELDS(SURE("kind", TEXT), SURE("name", TEXT), MAYBE("summary", TEXT), SURE("abi", TEXT),
             SURE("profiles", TEXTS)));

#define GIVES(status, shape) .statuses = {status}, .reply = &(shape)
#define UPSERTS(shape) .statuses = {200, 201}, .reply = &(shape), .body = &(shape)
#define LISTS(shape) GIVES(200, shape), .paged = true
#define ANSWERS(status) .statuses = {status}
#define BY(...) .query = {__VA_ARGS__}

static const struct hg_operation operations[] = {
    {hg_applications_list, "List applications", LISTS(application), BY(by_order, by_application)},
    {hg_applications_create, "Create an application", UPSERTS(application),
     BY(FIELDS(MAYBE("get_if_exists", BOOLEAN)))},
    {hg_applications_get, "Get an application", GIVES(200, application)},
    {hg_applications_put, "Create or replace an application", UPSERTS(application)},
    {hg_applications_patch, "Change an application", GIVES(200, application), .body = &application},
    {hg_applications_delete, "Delete an application", ANSWERS(204)},

    {hg_endpoints_list, "List endpoints", LISTS(endpoint), BY(by_order)},
    {hg_endpoints_get, "Get an endpoint", GIVES(200, endpoint)},
    {hg_endpoints_put, "Create an endpoint, or with PUT replace one", UPSERTS(endpoint)},
    {hg_endpoints_patch, "Change an endpoint", GIVES(200, endpoint), .body = &endpoint},
    {hg_endpoints_delete, "Delete an endpoint", ANSWERS(204)},
    {hg_secrets_get, "Get an endpoint's secret", GIVES(200, secret)},
    {hg_secrets_post_rotation, "Rotate an endpoint's secret", GIVES(200, new_key),
     .body = &rotation},
    {hg_headers_get, "Get an endpoint's headers", GIVES(200, headers)},
    {hg_headers_put, "Replace an endpoint's headers", ANSWERS(204), .body = &new_headers},
    {hg_headers_patch, "Change an endpoint's headers", ANSWERS(204), .body = &changed_headers},
    {hg_stats_get, "Count an endpoint's deliveries by status", GIVES(200, stats),
     BY(FIELDS(MAYBE("since", TIME), MAYBE("until", TIME)))},
    {hg_examples_send, "Send a test event", GIVES(202, message), .body = &example},

    {hg_event_types_get_all, "List event types", LISTS(event_type),
     BY(by_order, with_content, FIELDS(MAYBE("include_archived", BOOLEAN)))},
    {hg_event_types_create, "Create an event type", GIVES(201, event_type), .body = &event_type},
    {hg_event_types_get, "Get an event type", GIVES(200, event_type)},
    {hg_event_types_put, "Create or replace an event type", UPSERTS(event_type)},
    {hg_event_types_patch, "Change an event type", GIVES(200, event_type), .body = &event_type},
    {hg_event_types_delete, "Archive or remove an event type", ANSWERS(204),
     BY(FIELDS(MAYBE("expunge", BOOLEAN)))},

    {hg_messages_create, "Publish an event", GIVES(202, message), .body = &new_message,
     BY(with_content)},
    {hg_batch_create,
     "Publish many events: each is a message, with its \"app\"",
     {202, 207},
     &results,
     .body = &batch},
    {hg_messages_list, "List messages, newest first", LISTS(message), BY(by_message)},
    {hg_feed_get, "Poll for messages, oldest first", LISTS(message), BY(with_content)},
    {hg_messages_get, "Get a message", GIVES(200, message), BY(with_content)},
    {hg_lookup_message, "Find a message in any application", GIVES(200, found_message),
     BY(with_content)},
    {hg_lookup_content, "Get a payload as text", GIVES(200, content)},
    {hg_deliveries_expunge, "Erase a message's payload and responses", ANSWERS(204)},

    {hg_deliveries_list, "List deliveries", LISTS(delivery),
     BY(by_message, by_status, FIELDS(MAYBE("endpoint_id", TEXT)))},
    {hg_deliveries_of_endpoint, "List an endpoint's messages", LISTS(endpoint_message),
     BY(by_message, by_status, expanded)},
    {hg_deliveries_of_message, "List a message's endpoints", LISTS(message_endpoint), BY(expanded)},
    {hg_deliveries_resend, "Resend a message to an endpoint", ANSWERS(202)},
    {hg_attempts_list, "List attempts", LISTS(attempt), BY(by_message, by_status, by_attempt)},
    {hg_attempts_get, "Get an attempt", GIVES(200, attempt),
     BY(with_content, FIELDS(MAYBE("with_msg", BOOLEAN)))},
    {hg_attempts_expunge, "Erase an attempt's response", ANSWERS(204)},

    {hg_background_recover, "Resend what failed", GIVES(202, task), .body = &period},
    {hg_background_replay_missing, "Send what was never sent", GIVES(202, task), .body = &period},
    {hg_background_bulk_replay, "Resend by filter", GIVES(202, task), .body = &bulk_replay},
    {hg_background_expunge, "Erase all of an application's content", GIVES(202, task)},
    {hg_background_list, "List background tasks", LISTS(task),
     BY(by_order, FIELDS(MAYBE("status", TEXT), MAYBE("task", TEXT)))},
    {hg_background_get, "Get a background task", GIVES(200, task)},

    {hg_tokens_create, "Make a token for one application", GIVES(200, granted_access),
     .body = &new_access},
    {hg_tokens_expire_all, "Expire an application's tokens", ANSWERS(204), .body = &expiry},
    {hg_tokens_log_out, "End the caller's token", ANSWERS(204)},
    {hg_tokens_get_own, "Describe the caller's token", GIVES(200, caller)},

    {hg_rejected_list, "List the events from SQL that were rejected", LISTS(rejected)},
    {hg_rejected_get, "Get a rejected event", GIVES(200, rejected)},
    {hg_rejected_retry, "Take a rejected event in again", ANSWERS(202)},
    {hg_rejected_delete, "Discard a rejected event", ANSWERS(204)},

    {hg_profiles_list, "List the profiles, on one page", LISTS(profile)},
    {hg_plugins_list, "List the loaded plugins, on one page", LISTS(plugin)},
    {hg_health_get, "Readiness", ANSWERS(200)},
    {hg_health_ping, "Liveness", ANSWERS(204)},
    {hg_metrics_get, "Metrics, in Prometheus's text format", ANSWERS(200)},
    {hg_overview_traffic, "This node's recent traffic", GIVES(200, traffic),
     BY(FIELDS(MAYBE("window", TEXT)))},
    {hg_overview_trouble, "List the endpoints in trouble", LISTS(trouble), BY(by_order)},
    {hg_openapi_get, "This document", ANSWERS(200)},
};

const struct hg_operation *hg_operation_find(hg_handler *handle)
{
    for (size_t i = 0; i < HG_COUNT(operations); i++)
        if (operations[i].handle == handle)
            return &operations[i];
    return NULL;
}
