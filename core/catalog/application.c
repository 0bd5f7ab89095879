#include "catalog/application.h"

#include "base/id.h"
#include "base/text.h"
#include "catalog/endpoint.h"
#include "catalog/value.h"

#include <string.h>

/* `webhookUrl` and `secret` belong to the default endpoint, and are stored there. */
const struct hg_field hg_application_fields[] = {
    HG_STAMP_FIELDS,
    {"name", HG_FIELD_TEXT, HG_FIELD_REQUIRED, .minimum = 1, .maximum = 1024},
    {"uid", .type = HG_FIELD_NAME},
    {"throttleRate", HG_FIELD_INTEGER, .minimum = 1, .maximum = 65535, .alias = "rateLimit"},
    {"metadata", HG_FIELD_TEXT_MAP, .maximum = 4096, .fallback = "{}"},
    {"profile", HG_FIELD_PROFILE, .flags = HG_FIELD_KEPT},
    {"webhookUrl", HG_FIELD_TEXT, HG_FIELD_KEPT | HG_FIELD_TRANSIENT, .maximum = HG_URL_LIMIT},
    {"secret", HG_FIELD_TEXT, HG_FIELD_AT_CREATION | HG_FIELD_TRANSIENT, .minimum = 1,
     .maximum = HG_SECRET_SIZE - 1},
    {0},
};

static void decode(struct hg_entry *entry, const cJSON *document)
{
    struct hg_application *application = (struct hg_application *)entry;

    application->name = hg_entry_text(entry, document, "name");
    application->operational = strcmp(entry->id, HG_OPERATIONAL_APPLICATION) == 0;
    application->profile = hg_entry_text(entry, document, "profile");
    application->throttle_rate = (int32_t)hg_json_integer(document, "throttleRate", 0);
}

const struct hg_kind_rules hg_application_rules = {"app", sizeof(struct hg_application), decode};

const struct hg_application *hg_application_find(const struct hg_catalog *catalog, const char *name)
{
    return (const void *)hg_catalog_resolve(catalog, HG_KIND_APPLICATION, NULL, name);
}

const struct hg_application *hg_application_operational(const struct hg_view *view)
{
    const char *id = HG_OPERATIONAL_APPLICATION;
    const struct hg_application *stored = hg_application_find(view->catalog, id);

    if (stored) {
        hg_shared_keep(stored);
        return stored;
    }

    cJSON *document = hg_fields_begin(NULL, HG_APPLICATION_PREFIX);
    hg_json_set_text(document, "id", id);
    hg_json_set_text(document, "name", "Operational webhooks");
    hg_json_set_text(document, "profile", view->profiles->standard->settings->name);

    struct hg_entry *entry = hg_entry_new(HG_KIND_APPLICATION, id, id, document);
    cJSON_Delete(document);
    return (struct hg_application *)entry;
}

static cJSON *show(const struct hg_entry *entry, const struct hg_endpoint *standard)
{
    cJSON *document = hg_entry_open(entry);
    cJSON *shown = hg_fields_show(hg_application_fields, document);
    char *url = standard && standard->url ? hg_value_shown_url(standard->url) : NULL;

    hg_json_set_text(shown, "webhookUrl", url);
    free(url);
    cJSON_Delete(document);
    return shown;
}

cJSON *hg_application_show(const struct hg_view *view, const struct hg_entry *entry)
{
    return show(entry, hg_endpoint_find(view->catalog, entry->id, HG_DEFAULT_ENDPOINT));
}

/* Applications are in scopes of their own, so it takes a key to keep two from one uid. */
static void add_uid_key(struct hg_write *write, const char *uid, enum hg_key_action action)
{
    if (!uid)
        return;

    struct hg_key key = {HG_ID_HASH_TEXTS("application uid", uid), {"", 0}, HG_NEVER, action};
    hg_write_add(write, &(struct hg_row){.key = &key});
}

static bool check_uid(const struct hg_view *view, const struct hg_entry *entry,
                      struct hg_refusal *refusal)
{
    if (!entry->uid)
        return true;
    if (hg_text_after(entry->uid, HG_APPLICATION_PREFIX))
        return hg_refuse_field(refusal, "uid", "must not begin with " HG_APPLICATION_PREFIX);

    const struct hg_application *holder = hg_application_find(view->catalog, entry->uid);
    return !holder || strcmp(holder->entry.id, entry->id) == 0 ||
           hg_refuse(refusal, 409, "conflict", "an application has the uid %s", entry->uid);
}

static bool check_endpoints(const struct hg_view *view, const struct hg_application *application,
                            struct hg_refusal *refusal)
{
    struct hg_entries all = hg_catalog_list(view->catalog, HG_KIND_ENDPOINT, application->entry.id);
    struct hg_error error = {0};
    bool suited = true;

    for (size_t i = 0; suited && i < all.count; i++)
        suited =
            hg_endpoint_suits(view->profiles, application, (const void *)all.items[i], &error) ||
            hg_refuse_field(refusal, "profile", "does not suit the endpoint %s: %s",
                            all.items[i]->id, error.text);
    hg_error_clear(&error);
    return suited;
}

/* The default endpoint as the body leaves it, with a reference for the caller; or NULL. */
static const struct hg_endpoint *edit_default(const struct hg_view *view,
                                              const struct hg_application *application,
                                              const cJSON *body, struct hg_write *write,
                                              struct hg_refusal *refusal)
{
    const struct hg_endpoint *old =
        hg_endpoint_find(view->catalog, application->entry.id, HG_DEFAULT_ENDPOINT);
    const cJSON *url = cJSON_GetObjectItemCaseSensitive(body, "webhookUrl");

    if (old && !url) {
        hg_shared_keep(old);
        return old;
    }

    cJSON *changes = cJSON_CreateObject();
    hg_json_set(changes, "url", cJSON_Duplicate(url, false));
    hg_json_set(changes, "secret", cJSON_Duplicate(hg_json_get(body, "secret"), false));

    const struct hg_endpoint *endpoint =
        old ? hg_endpoint_edit(view, application, old, changes, HG_EDIT_PATCH, refusal)
            : hg_endpoint_make_default(view, application, changes, refusal);
    cJSON_Delete(changes);
    if (endpoint) {
        hg_endpoint_store(view, application, endpoint, write);
    } else if (hg_text_equal(refusal->field, "url")) {
        free(refusal->field);
        refusal->field = hg_copy_text("webhookUrl");
    }
    return endpoint;
}

static struct hg_application *edit_document(const struct hg_view *view,
                                            const struct hg_application *old, cJSON *body,
                                            enum hg_edit edit, struct hg_refusal *refusal)
{
    cJSON *document = hg_fields_begin(old ? &old->entry : NULL, HG_APPLICATION_PREFIX);
    struct hg_entry *entry = NULL;

    if (hg_fields_edit(view, hg_application_fields, document, body, edit, refusal)) {
        const char *id = hg_json_text(document, "id");

        /* It is written down, so that a later `default_profile` changes no customer's signatures.
         */
        if (!hg_json_get(document, "profile"))
            hg_json_set_text(document, "profile", view->profiles->standard->settings->name);
        entry = hg_entry_new(HG_KIND_APPLICATION, id, id, document);
    }
    cJSON_Delete(document);
    return (struct hg_application *)entry;
}

struct hg_write *hg_application_edit(const struct hg_view *view, const struct hg_application *old,
                                     cJSON *body, enum hg_edit edit, cJSON **shown,
                                     struct hg_refusal *refusal)
{
    struct hg_application *application = edit_document(view, old, body, edit, refusal);

    if (!application)
        return NULL;

    const struct hg_entry *entry = &application->entry;
    const char *old_uid = old ? old->entry.uid : NULL;
    bool same_profile = !old || strcmp(old->profile, application->profile) == 0;
    struct hg_write *write = hg_view_write(view, entry->id);
    const struct hg_endpoint *standard = NULL;

    if (check_uid(view, entry, refusal) &&
        (same_profile || check_endpoints(view, application, refusal)))
        standard = edit_default(view, application, body, write, refusal);
    if (standard) {
        hg_entry_store(entry, write);
        if (!hg_text_equal(old_uid, entry->uid)) {
            add_uid_key(write, old_uid, HG_KEY_RELEASE);
            add_uid_key(write, entry->uid, HG_KEY_CLAIM);
        }
        *shown = show(entry, standard);
    } else {
        hg_shared_drop(write);
        write = NULL;
    }
    hg_shared_drop(standard);
    hg_shared_drop(application);
    return write;
}

struct hg_write *hg_application_supply(const struct hg_view *view, const char *name,
                                       const struct hg_field *body_fields, cJSON *body,
                                       struct hg_refusal *refusal)
{
    cJSON *fields = hg_json_get(body, "application");
    const char *uid = hg_json_text(fields, "uid");
    struct hg_write *write = NULL;
    cJSON *shown = NULL;

    if (fields && !hg_fields_edit(view, body_fields, NULL, body, HG_EDIT_CREATE, refusal))
        return NULL;
    if (!fields) {
        hg_refuse_missing(refusal, "application", name);
    } else if (!hg_text_equal(uid, name)) {
        hg_refuse_field(refusal, "application.uid", "must be \"%.256s\", as the request names it",
                        name);
        refusal->code = uid ? "application_uid_mismatch" : "application_uid_missing";
    } else {
        write = hg_application_edit(view, NULL, fields, HG_EDIT_CREATE, &shown, refusal);
        if (!write && refusal->place)
            hg_refusal_within(refusal, "application");
    }
    cJSON_Delete(shown);
    return write;
}

struct hg_write *hg_application_delete(const struct hg_view *view,
                                       const struct hg_application *application)
{
    const struct hg_entry *entry = &application->entry;
    struct hg_entries endpoints = hg_catalog_list(view->catalog, HG_KIND_ENDPOINT, entry->id);
    struct hg_write *write = hg_view_write(view, entry->id);

    for (size_t i = 0; i < endpoints.count; i++)
        hg_endpoint_delete(view, (const void *)endpoints.items[i], write);
    hg_entry_delete(entry, write);
    add_uid_key(write, entry->uid, HG_KEY_RELEASE);
    return write;
}
