#include "api/history.h"
#include "dispatch/expunge.h"
#include "dispatch/message.h"
#include "dispatch/route.h"
#include "store/census.h"

#include <string.h>

static bool knows_canceled(struct hg_api_call *call)
{
    return hg_query_flag(&call->query, "expanded_statuses", false);
}

static cJSON *add_progress(struct hg_api_call *call, cJSON *shown,
                           const struct hg_delivery *delivery)
{
    hg_history_set_status(shown, hg_history_status(delivery->status, knows_canceled(call)));
    hg_json_set_time(shown, "nextAttempt", delivery->next_ms);
    return shown;
}

static cJSON *show_message(struct hg_api_call *call, const struct hg_row *row)
{
    return add_progress(call, hg_message_show(row->message, hg_history_wants_content(call)),
                        row->delivery);
}

void hg_deliveries_of_endpoint(struct hg_api_call *call)
{
    int64_t wanted = hg_query_integer(&call->query, "status", 0, HG_STATUS_CANCELED, -1);
    struct hg_query query = {.subject = HG_SUBJECT_DELIVERIES,
                             .with_payloads = hg_history_wants_content(call)};

    query.delivery_statuses = hg_history_statuses(wanted, knows_canceled(call));
    hg_history_reply(call, &query, show_message);
}

static cJSON *show_delivery(struct hg_api_call *call, const struct hg_row *row)
{
    const struct hg_endpoint *endpoint =
        hg_endpoint_find(call->view->catalog, row->message->application, row->delivery->endpoint);
    cJSON *message = hg_message_show(row->message, false);
    cJSON *document = endpoint ? hg_endpoint_show(call->view, &endpoint->entry) : NULL;
    cJSON *shown = cJSON_CreateObject();

    hg_json_set_text(shown, "url",
                     hg_route_is_own_url(row->delivery->lane) ? hg_json_text(message, "webhookUrl")
                                                              : hg_json_text(document, "url"));
    hg_json_set_text(shown, "endpointId", row->delivery->endpoint);
    hg_json_set(shown, "msg", message);
    hg_history_set_status(shown, hg_history_status(row->delivery->status, true));
    hg_json_set_time(shown, "nextAttempt", row->delivery->next_ms);
    cJSON_Delete(document);
    return shown;
}

void hg_deliveries_list(struct hg_api_call *call)
{
    int64_t wanted = hg_query_integer(&call->query, "status", 0, HG_STATUS_CANCELED, -1);
    struct hg_query query = {.subject = HG_SUBJECT_DELIVERIES,
                             .endpoint = hg_history_wanted_endpoint(call),
                             .delivery_statuses = hg_history_statuses(wanted, true)};

    hg_history_reply(call, &query, show_delivery);
}

/* The history of a deleted endpoint stays, under its id. */
static cJSON *show_deleted(const struct hg_row *row)
{
    cJSON *document = cJSON_CreateObject();

    hg_json_set_text(document, "id", row->delivery->endpoint);
    hg_json_set_text(document, "description", "deleted");
    hg_json_set(document, "disabled", cJSON_CreateTrue());
    hg_json_set_time(document, "createdAt", row->message->created_ms);
    hg_json_set_time(document, "updatedAt", row->message->created_ms);

    cJSON *shown = hg_fields_show(hg_endpoint_fields, document);
    cJSON_Delete(document);
    return shown;
}

static cJSON *show_endpoint(struct hg_api_call *call, const struct hg_row *row)
{
    const struct hg_endpoint *endpoint =
        hg_endpoint_find(call->view->catalog, row->message->application, row->delivery->endpoint);
    cJSON *shown = endpoint ? hg_endpoint_show(call->view, &endpoint->entry) : show_deleted(row);

    if (hg_route_is_own_url(row->delivery->lane)) {
        cJSON *message = hg_message_show(row->message, false);

        hg_json_set_text(shown, "url", hg_json_text(message, "webhookUrl"));
        hg_json_set(shown, "lane", cJSON_CreateNull());
        cJSON_Delete(message);
    }
    return add_progress(call, shown, row->delivery);
}

static void show_endpoints(struct hg_api_call *call)
{
    const struct hg_rows *rows = &call->task.rows;
    struct hg_page page = hg_page_start(call, false);
    size_t beyond = 0;

    if (call->refusal.status) {
        hg_call_refuse(call);
        return;
    }
    for (size_t i = 0; i < rows->count; i++) {
        const struct hg_row *row = &rows->items[page.descending ? rows->count - 1 - i : i];
        const char *id = row->delivery->endpoint;
        int order = page.after ? strcmp(id, page.after) : 1;

        if ((page.descending ? order < 0 : order > 0) && beyond++ < page.limit)
            hg_page_add(call, &page, id, show_endpoint(call, row));
    }
    hg_page_reply(call, &page, beyond <= page.limit);
}

void hg_deliveries_of_message(struct hg_api_call *call)
{
    struct hg_query query = {.subject = HG_SUBJECT_DELIVERIES, .limit = HG_DELIVERY_LIMIT};

    hg_history_read(call, &query, show_endpoints);
}

static bool add_resend(struct hg_api_call *call, struct hg_write *write, const char *own_url)
{
    const struct hg_endpoint *endpoint = call->endpoint;
    struct hg_refusal *refusal = &call->refusal;

    /* It is due before all else in its lane: somebody is waiting to see it. */
    struct hg_route route = {call->application, endpoint, own_url, .due_ms = HG_DUE_FIRST,
                             .manual = true};

    if (!call->message->payload.data)
        return hg_refuse(refusal, 400, "missing_payload",
                         "the message's payload is no longer kept");
    if (own_url && !hg_endpoint_is_default(endpoint))
        return hg_refuse(refusal, 400, "generic_error",
                         "the message has a webhookUrl, and is resent only through \"default\"");
    if (!own_url && !hg_endpoint_is_reachable(endpoint, refusal))
        return false;
    if (call->task.rows.count == 0)
        return hg_route_add(call->view, call->message, &route, write, refusal);
    hg_route_again(call->task.rows.items[0].delivery, route.due_ms, write);
    return true;
}

static void resend(struct hg_api_call *call)
{
    cJSON *attributes = hg_message_attributes(call->message);
    struct hg_write *write = hg_call_write(call);

    if (!add_resend(call, write, hg_json_text(attributes, "webhookUrl"))) {
        hg_shared_drop(write);
        write = NULL;
    }
    cJSON_Delete(attributes);
    hg_call_commit(call, write, 202, cJSON_CreateObject());
}

void hg_deliveries_resend(struct hg_api_call *call)
{
    hg_history_read(call, &(struct hg_query){.subject = HG_SUBJECT_DELIVERIES, .limit = 1}, resend);
}

static void expunge(struct hg_api_call *call)
{
    struct hg_write *write = hg_call_write(call);

    hg_write_add_erasure(
        write, &(struct hg_erasure){HG_ERASE_CONTENT, .sequence = call->message->sequence});
    for (size_t i = 0; i < call->task.rows.count; i++)
        hg_expunge_job(&call->task.rows.items[i], write);
    hg_call_commit(call, write, 204, NULL);
}

void hg_deliveries_expunge(struct hg_api_call *call)
{
    struct hg_query query = {.subject = HG_SUBJECT_JOBS, .limit = HG_EXPUNGE_JOBS};

    hg_history_read(call, &query, expunge);
}
