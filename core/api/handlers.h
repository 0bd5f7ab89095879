/*
 * The handlers of the routes, by the file that has them, and the tables that check their bodies.
 * call.h says what a handler must do. Each has a row in routes.c, and one in operations.c.
 */
#ifndef HG_API_HANDLERS_H
#define HG_API_HANDLERS_H

#include "catalog/field.h"

struct hg_api_call;
typedef void hg_handler(struct hg_api_call *call);

hg_handler hg_applications_list, hg_applications_create, hg_applications_get, hg_applications_put,
    hg_applications_patch, hg_applications_delete;

hg_handler hg_endpoints_list, hg_endpoints_get, hg_endpoints_put, hg_endpoints_patch,
    hg_endpoints_delete;

hg_handler hg_secrets_get, hg_secrets_post_rotation;

hg_handler hg_event_types_get_all, hg_event_types_create, hg_event_types_get, hg_event_types_put,
    hg_event_types_patch, hg_event_types_delete;

hg_handler hg_examples_send;
extern const struct hg_field hg_example_fields[];

hg_handler hg_profiles_list, hg_plugins_list;

hg_handler hg_headers_get, hg_headers_put, hg_headers_patch;
extern const struct hg_field hg_headers_put_fields[], hg_headers_patch_fields[];

hg_handler hg_messages_create, hg_messages_list, hg_messages_get;

hg_handler hg_lookup_message, hg_lookup_content;

hg_handler hg_deliveries_list, hg_deliveries_of_endpoint, hg_deliveries_of_message,
    hg_deliveries_resend, hg_deliveries_expunge;

hg_handler hg_batch_create;
extern const struct hg_field hg_batch_fields[];

hg_handler hg_feed_get;

hg_handler hg_attempts_list, hg_attempts_get, hg_attempts_expunge;

hg_handler hg_stats_get;

hg_handler hg_background_recover, hg_background_replay_missing, hg_background_bulk_replay,
    hg_background_expunge, hg_background_list, hg_background_get;
extern const struct hg_field hg_period_fields[], hg_bulk_replay_fields[];

hg_handler hg_rejected_list, hg_rejected_get, hg_rejected_retry, hg_rejected_delete;

hg_handler hg_tokens_create, hg_tokens_log_out, hg_tokens_expire_all, hg_tokens_get_own;

hg_handler hg_health_get, hg_health_ping;

hg_handler hg_metrics_get;

hg_handler hg_openapi_get;

hg_handler hg_overview_traffic, hg_overview_trouble;

#endif
