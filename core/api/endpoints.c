#include "api/endpoints.h"

#include "api/page.h"
#include "catalog/notice.h"

/* Until it has a URL or has been used, the default endpoint is no more than a secret. */
static cJSON *show_listed(struct hg_api_call *call, const struct hg_entry *entry)
{
    const bool *default_is_used = call->context;
    bool listed = ((const struct hg_endpoint *)entry)->url || *default_is_used;

    return listed ? hg_endpoint_show(call->view, entry) : NULL;
}

static bool look_for_a_delivery(struct hg_task *task, struct hg_session *session)
{
    struct hg_query query = {
        .subject = HG_SUBJECT_DELIVERIES,
        .application = HG_CALL_OF(task)->application->entry.id,
        .endpoint = HG_DEFAULT_ENDPOINT,
        .limit = 1,
    };

    return hg_session_list(session, &task->call, &query);
}

static void list(struct hg_api_call *call)
{
    const char *scope = call->application->entry.id;
    bool default_is_used = call->task.rows.count > 0;

    call->context = &default_is_used;
    hg_page_reply_entries(call, hg_catalog_list(call->view->catalog, HG_KIND_ENDPOINT, scope), true,
                          show_listed);
}

void hg_endpoints_list(struct hg_api_call *call)
{
    hg_call_read(call, look_for_a_delivery, list, NULL);
}

void hg_endpoints_get(struct hg_api_call *call)
{
    hg_call_reply(call, 200, hg_endpoint_show(call->view, &call->endpoint->entry));
}

void hg_endpoints_commit(struct hg_api_call *call, struct hg_endpoint *endpoint, int status,
                         cJSON *body)
{
    if (call->refusal.status) {
        hg_shared_drop(endpoint);
        hg_call_commit(call, NULL, status, body);
        return;
    }

    struct hg_write *write = hg_call_write(call);

    /* The operational application is stored with its first endpoint. */
    if (call->application->operational &&
        !hg_application_find(call->view->catalog, HG_OPERATIONAL_APPLICATION))
        hg_entry_store(&call->application->entry, write);
    hg_endpoint_store(call->view, call->application, endpoint, write);
    hg_shared_drop(endpoint);
    hg_call_commit(call, write, status, body);
}

static bool changes_profile(const struct hg_endpoint *old, const struct hg_endpoint *endpoint)
{
    return !hg_text_equal(old ? old->profile : NULL, endpoint->profile);
}

static void edit(struct hg_api_call *call, enum hg_edit how)
{
    struct hg_endpoint *endpoint = hg_endpoint_edit(call->view, call->application, call->endpoint,
                                                    call->body, how, &call->refusal);

    if (endpoint && call->token && changes_profile(call->endpoint, endpoint)) {
        hg_refuse_access(&call->refusal, "only the operator's token can choose a profile");
        hg_shared_drop(endpoint);
        endpoint = NULL;
    }
    hg_endpoints_commit(call, endpoint, how == HG_EDIT_CREATE ? 201 : 200,
                        endpoint ? hg_endpoint_show(call->view, &endpoint->entry) : NULL);
}

void hg_endpoints_put(struct hg_api_call *call)
{
    edit(call, call->endpoint ? HG_EDIT_REPLACE : HG_EDIT_CREATE);
}

void hg_endpoints_patch(struct hg_api_call *call)
{
    edit(call, HG_EDIT_PATCH);
}

void hg_endpoints_delete(struct hg_api_call *call)
{
    if (hg_endpoint_is_default(call->endpoint)) {
        hg_refuse(&call->refusal, 400, "generic_error",
                  "the default endpoint cannot be deleted: set its url to null instead");
        hg_call_refuse(call);
        return;
    }

    struct hg_write *write = hg_call_write(call);
    hg_endpoint_delete(call->view, call->endpoint, write);
    hg_notice_add(call->view, "endpoint.deleted", call->application, &call->endpoint->entry, NULL,
                  write);
    hg_call_commit(call, write, 204, NULL);
}

const struct hg_profile *hg_endpoints_profile(struct hg_api_call *call)
{
    return hg_view_profile(call->view, hg_endpoint_profile_name(call->application, call->endpoint),
                           &call->refusal);
}

struct hg_endpoint *hg_endpoints_make(struct hg_api_call *call, cJSON *document)
{
    struct hg_endpoint *endpoint =
        call->refusal.status
            ? NULL
            : hg_endpoint_make(call->view, call->application, document, &call->refusal);

    cJSON_Delete(document);
    return endpoint;
}
