#include "api/event_types.h"

#include "api/page.h"
#include "base/text.h"

struct listing {
    bool with_archived, with_content;
};

cJSON *hg_event_types_open(const struct hg_api_call *call, const char *name)
{
    cJSON *document = hg_event_type_open(call->view, name);

    if (!call->token || hg_event_type_is_for(document, call->token->feature_flags))
        return document;
    cJSON_Delete(document);
    return NULL;
}

static cJSON *show_listed(struct hg_api_call *call, const struct hg_entry *entry)
{
    const struct listing *listing = call->context;
    cJSON *document = hg_event_types_open(call, entry->id);
    bool listed = document && (listing->with_archived || !hg_json_is_true(document, "archived"));
    cJSON *shown = listed ? hg_event_type_show(document, listing->with_content) : NULL;

    cJSON_Delete(document);
    return shown;
}

void hg_event_types_get_all(struct hg_api_call *call)
{
    struct listing listing = {
        hg_query_flag(&call->query, "include_archived", false),
        hg_query_flag(&call->query, "with_content", false),
    };

    call->context = &listing;
    hg_page_reply_entries(call, hg_event_types_list(call->view, &call->arena), false, show_listed);
}

/* The one that the path names; or NULL, and the call has ended. */
static cJSON *open_named(struct hg_api_call *call)
{
    cJSON *document = hg_event_types_open(call, call->names.id);

    if (!document) {
        hg_refuse_missing(&call->refusal, "event type", call->names.id);
        hg_call_refuse(call);
    }
    return document;
}

void hg_event_types_get(struct hg_api_call *call)
{
    cJSON *document = open_named(call);

    if (document)
        hg_call_reply(call, 200, hg_event_type_show(document, true));
    cJSON_Delete(document);
}

static bool is_editable(const cJSON *document, struct hg_refusal *refusal)
{
    return !hg_json_is_true(document, "configured") ||
           hg_refuse(refusal, 409, "conflict",
                     "the event type %s is in the configuration, and can be changed only there",
                     hg_json_text(document, "name"));
}

/* A write of a document, or for NULL of its removal; or NULL if there has been a refusal. */
static struct hg_write *write_of(struct hg_api_call *call, const char *name, const cJSON *document)
{
    if (call->refusal.status)
        return NULL;

    struct hg_write *write = hg_view_write(call->view, HG_EVENT_TYPE_SCOPE);
    hg_entry_store_document(HG_KIND_EVENT_TYPE, HG_EVENT_TYPE_SCOPE, name, document, write);
    return write;
}

static bool check_name(struct hg_api_call *call, const char *name)
{
    const char *given = hg_json_text(call->body, "name");

    if (!name)
        return hg_refuse_field(&call->refusal, "name", "is required");
    if (given && !hg_text_equal(given, name))
        return hg_refuse_field(&call->refusal, "name", "cannot be changed");
    if (hg_text_is_name(name, false))
        return true;
    hg_refuse_field(&call->refusal, "name", "must be " HG_NAME_RULE);
    call->refusal.place = "path";
    return false;
}

/* It takes `old` over, which is NULL for a new one. */
static void edit(struct hg_api_call *call, const char *name, cJSON *old, enum hg_edit how,
                 int status)
{
    cJSON *document = old ? old : hg_fields_begin(NULL, NULL);

    if (is_editable(document, &call->refusal) &&
        hg_event_type_edit(call->view, document, call->body, how, &call->refusal) &&
        check_name(call, name)) {
        hg_json_set_text(document, "id", name);
        hg_json_set_text(document, "name", name);
        hg_fields_touch(document);
    }
    hg_call_commit(call, write_of(call, name, document), status,
                   hg_event_type_show(document, true));
    cJSON_Delete(document);
}

/* An archived name is taken up again. */
void hg_event_types_create(struct hg_api_call *call)
{
    const char *name = hg_json_text(call->body, "name");
    cJSON *old = name ? hg_event_type_open(call->view, name) : NULL;

    if (!old || hg_json_is_true(old, "archived")) {
        edit(call, name, old, HG_EDIT_CREATE, 201);
        return;
    }
    cJSON_Delete(old);
    hg_refuse(&call->refusal, 409, "conflict", "there is already an event type %s", name);
    hg_call_refuse(call);
}

void hg_event_types_put(struct hg_api_call *call)
{
    cJSON *old = hg_event_type_open(call->view, call->names.id);

    edit(call, call->names.id, old, HG_EDIT_REPLACE, old ? 200 : 201);
}

void hg_event_types_patch(struct hg_api_call *call)
{
    cJSON *old = open_named(call);

    if (old)
        edit(call, call->names.id, old, HG_EDIT_PATCH, 200);
}

void hg_event_types_delete(struct hg_api_call *call)
{
    bool expunge = hg_query_flag(&call->query, "expunge", false);
    cJSON *document = open_named(call);

    if (!document)
        return;
    if (is_editable(document, &call->refusal)) {
        hg_json_set(document, "archived", cJSON_CreateTrue());
        hg_fields_touch(document);
    }
    hg_call_commit(call, write_of(call, call->names.id, expunge ? NULL : document), 204, NULL);
    cJSON_Delete(document);
}
