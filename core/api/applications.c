#include "api/applications.h"

#include "api/page.h"

static cJSON *show(struct hg_api_call *call, const struct hg_entry *entry)
{
    return hg_application_show(call->view, entry);
}

void hg_applications_list(struct hg_api_call *call)
{
    hg_page_reply_entries(call, hg_catalog_list(call->view->catalog, HG_KIND_APPLICATION, NULL),
                          false, show);
}

void hg_applications_get(struct hg_api_call *call)
{
    hg_call_reply(call, 200, show(call, &call->application->entry));
}

static void edit(struct hg_api_call *call, enum hg_edit how)
{
    cJSON *shown = NULL;
    struct hg_write *write =
        hg_application_edit(call->view, call->application, call->body, how, &shown, &call->refusal);

    hg_call_commit(call, write, how == HG_EDIT_CREATE ? 201 : 200, shown);
}

void hg_applications_create(struct hg_api_call *call)
{
    bool get_if_exists = hg_query_flag(&call->query, "get_if_exists", false);
    const char *uid = hg_json_text(call->body, "uid");
    const struct hg_application *holder =
        get_if_exists && uid ? hg_application_find(call->view->catalog, uid) : NULL;

    if (call->refusal.status)
        hg_call_refuse(call);
    else if (holder)
        hg_call_reply(call, 200, show(call, &holder->entry));
    else
        edit(call, HG_EDIT_CREATE);
}

void hg_applications_put(struct hg_api_call *call)
{
    edit(call, call->application ? HG_EDIT_REPLACE : HG_EDIT_CREATE);
}

void hg_applications_patch(struct hg_api_call *call)
{
    edit(call, HG_EDIT_PATCH);
}

void hg_applications_delete(struct hg_api_call *call)
{
    hg_call_commit(call, hg_application_delete(call->view, call->application), 204, NULL);
}

bool hg_applications_require(struct hg_api_call *call, const struct hg_field *fields)
{
    if (call->application)
        return true;
    hg_call_prepare(call, hg_application_supply(call->view, call->names.app, fields, call->body,
                                                &call->refusal));
    return false;
}
