#include "catalog/notice.h"

#include "base/random.h"

#include <assert.h>

static bool is_heard(const struct hg_view *view, const struct hg_application *application)
{
    return application && !application->operational &&
           hg_catalog_list(view->catalog, HG_KIND_ENDPOINT, HG_OPERATIONAL_APPLICATION).count > 0;
}

void hg_notice_add(const struct hg_view *view, const char *event_type,
                   const struct hg_application *application, const struct hg_entry *endpoint,
                   cJSON *details, struct hg_write *write)
{
    assert(!write->notice);
    if (!is_heard(view, application)) {
        cJSON_Delete(details);
        return;
    }

    struct hg_notice *notice = hg_arena_allocate(&write->shared.arena, sizeof *notice);
    cJSON *payload = details ? details : cJSON_CreateObject();
    cJSON *body = cJSON_CreateObject();

    hg_json_set_text(payload, "appId", application->entry.id);
    hg_json_set_text(payload, "appUid", application->entry.uid);
    hg_json_set_text(payload, "endpointId", endpoint->id);
    hg_json_set_text(payload, "endpointUid", endpoint->uid);
    hg_json_set_text(body, "eventType", event_type);
    hg_json_set(body, "payload", payload);
    notice->body = hg_json_print(&write->shared.arena, body);
    cJSON_Delete(body);

    hg_random_secret(&notice->guard, sizeof notice->guard);
    struct hg_key release = {notice->guard, {"", 0}, HG_NEVER, HG_KEY_RELEASE};
    hg_write_add(write, &(struct hg_row){.key = &release});
    write->notice = notice;
}
