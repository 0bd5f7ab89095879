#include "api/applications.h"

#include "api/page.h"

#include <string.h>

static cJSON *show(struct hg_api_call *call, const struct hg_entry *entry)
{
    return hg_application_show(call->view, entry);
}

struct filter {
    const char *search;
    bool needs_any, needs_enabled, needs_real; /* of its endpoints */
};

static bool matches(const struct hg_application *application, const char *search)
{
    const struct hg_entry *entry = &application->entry;

    return !search || strcasestr(application->name, search) || strcasestr(entry->id, search) ||
           (entry->uid && strcasestr(entry->uid, search));
}

/* The last two leave out only an application that has endpoints, and none of another sort. */
static bool has_wanted_endpoints(const struct hg_catalog *catalog, const char *id,
                                 const struct filter *filter)
{
    struct hg_entries endpoints = hg_catalog_list(catalog, HG_KIND_ENDPOINT, id);
    bool any = false, enabled = false, real = false;

    for (size_t i = 0; i < endpoints.count; i++) {
        const struct hg_endpoint *endpoint = (const struct hg_endpoint *)endpoints.items[i];

        if (!endpoint->url)
            continue;
        any = true;
        enabled = enabled || !endpoint->disabled;
        real = real || !hg_text_after(endpoint->url, "https://play.svix.com/");
    }
    if (!any)
        return !filter->needs_any;
    return (enabled || !filter->needs_enabled) && (real || !filter->needs_real);
}

static cJSON *show_listed(struct hg_api_call *call, const struct hg_entry *entry)
{
    const struct hg_application *application = (const struct hg_application *)entry;
    const struct filter *filter = call->context;
    bool listed = !application->operational && matches(application, filter->search) &&
                  has_wanted_endpoints(call->view->catalog, entry->id, filter);

    return listed ? show(call, entry) : NULL;
}

void hg_applications_list(struct hg_api_call *call)
{
    struct filter filter = {
        hg_query_words(&call->query, "search"),
        hg_query_flag(&call->query, "exclude_apps_with_no_endpoints", false),
        hg_query_flag(&call->query, "exclude_apps_with_disabled_endpoints", false),
        hg_query_flag(&call->query, "exclude_apps_with_svix_play_endpoints", false),
    };

    call->context = &filter;
    hg_page_reply_entries(call, hg_catalog_list(call->view->catalog, HG_KIND_APPLICATION, NULL),
                          false, show_listed);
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
