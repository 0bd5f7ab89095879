#include "catalog/endpoint.h"

#include "base/clock.h"
#include "base/header.h"
#include "base/text.h"
#include "catalog/headers.h"
#include "catalog/notice.h"
#include "catalog/standing.h"
#include "catalog/value.h"

#include <string.h>

const struct hg_field hg_endpoint_fields[] = {
    HG_STAMP_FIELDS,
    {"url", HG_FIELD_URL, .fallback = "\"\""},
    {"description", HG_FIELD_TEXT, .maximum = 4096, .fallback = "\"\""},
    {"uid", .type = HG_FIELD_NAME},
    {"disabled", HG_FIELD_BOOLEAN, .fallback = "false"},
    {"disabledReason", HG_FIELD_TEXT, .flags = HG_FIELD_READ_ONLY},
    {"eventTypes", HG_FIELD_PATTERNS, .minimum = 1, .maximum = 1000, .alias = "filterTypes"},
    {"channels", HG_FIELD_NAMES, .minimum = 1, .maximum = 10},
    {"throttleRate", HG_FIELD_INTEGER, .minimum = 1, .maximum = 65535, .alias = "rateLimit"},
    {"metadata", HG_FIELD_TEXT_MAP, .maximum = 4096, .fallback = "{}"},
    {"version", HG_FIELD_INTEGER, .minimum = 1, .maximum = 65535, .fallback = "1"},
    {"secret", HG_FIELD_TEXT, HG_FIELD_AT_CREATION | HG_FIELD_TRANSIENT, .minimum = 1,
     .maximum = HG_SECRET_SIZE - 1},
    {"headers", HG_FIELD_OBJECT, .flags = HG_FIELD_AT_CREATION | HG_FIELD_TRANSIENT},
    {"profile", HG_FIELD_PROFILE, .flags = HG_FIELD_KEPT},
    {"concurrency", HG_FIELD_INTEGER, HG_FIELD_KEPT, .minimum = 1, .maximum = 1024},
    {"ordered", HG_FIELD_BOOLEAN, HG_FIELD_KEPT, .fallback = "false"},
    {"paused", HG_FIELD_BOOLEAN, HG_FIELD_KEPT, .fallback = "false"},
    {"auth", HG_FIELD_OBJECT, HG_FIELD_KEPT, .members = hg_auth_fields},
    {"lane", HG_FIELD_OBJECT, .flags = HG_FIELD_READ_ONLY},
    {0},
};

static void decode(struct hg_entry *entry, const cJSON *document)
{
    struct hg_endpoint *endpoint = (struct hg_endpoint *)entry;

    endpoint->url = hg_entry_text(entry, document, "url");
    endpoint->profile = hg_entry_text(entry, document, "profile");
    endpoint->event_types = hg_entry_texts(entry, document, "eventTypes");
    endpoint->channels = hg_entry_texts(entry, document, "channels");
    endpoint->secrets = hg_secrets_decode(entry, document);
    endpoint->headers = hg_headers_decode(entry, document);
    endpoint->auth = hg_auth_decode(entry, document);
    endpoint->throttle_rate = (int32_t)hg_json_integer(document, "throttleRate", 0);
    endpoint->concurrency = (int32_t)hg_json_integer(document, "concurrency", 0);
    endpoint->disabled = hg_json_is_true(document, "disabled");
    endpoint->paused = hg_json_is_true(document, "paused");
    endpoint->ordered = hg_json_is_true(document, "ordered");
}

const struct hg_kind_rules hg_endpoint_rules = {"endpoint", sizeof(struct hg_endpoint), decode};

const struct hg_endpoint *hg_endpoint_find(const struct hg_catalog *catalog,
                                           const char *application, const char *id)
{
    return (const void *)hg_catalog_find(catalog, HG_KIND_ENDPOINT, application, id);
}

bool hg_endpoint_is_default(const struct hg_endpoint *endpoint)
{
    return strcmp(endpoint->entry.id, HG_DEFAULT_ENDPOINT) == 0;
}

bool hg_endpoint_is_reachable(const struct hg_endpoint *endpoint, struct hg_refusal *refusal)
{
    return (endpoint->url && !endpoint->disabled) ||
           hg_refuse(refusal, 400, "generic_error", "the endpoint %s",
                     endpoint->url ? "is disabled: enable it first" : "has no URL");
}

const char *hg_endpoint_profile_name(const struct hg_application *application,
                                     const struct hg_endpoint *endpoint)
{
    return endpoint->profile ? endpoint->profile : application->profile;
}

static bool uses_oauth(const struct hg_endpoint *endpoint)
{
    return endpoint->auth && endpoint->auth->token_url;
}

bool hg_endpoint_suits(const struct hg_profiles *profiles, const struct hg_application *application,
                       const struct hg_endpoint *endpoint, struct hg_error *error)
{
    const char *name = hg_endpoint_profile_name(application, endpoint);
    const struct hg_profile *profile = hg_profiles_find(profiles, name);

    if (!profile)
        return hg_fail(error, "the configuration has no profile \"%s\"", name);
    if (!hg_secrets_suit(endpoint->secrets, profile->signer, error))
        return hg_fail(error, "the signer of \"%s\" cannot use its secret: %s", name, error->text);
    if (uses_oauth(endpoint) && hg_signer_sets_header(profile->signer, "authorization"))
        return hg_fail(error, "the signer of \"%s\" sets Authorization, as auth.oauth2 does", name);
    return hg_headers_suit(endpoint->headers, profile->signer, error);
}

bool hg_endpoints_suit(const struct hg_profiles *profiles, const struct hg_catalog *catalog,
                       struct hg_error *error)
{
    struct hg_entries applications = hg_catalog_list(catalog, HG_KIND_APPLICATION, NULL);
    struct hg_entries all = hg_catalog_list(catalog, HG_KIND_ENDPOINT, NULL);

    for (size_t i = 0; i < applications.count; i++) {
        const struct hg_application *application = (const void *)applications.items[i];

        if (!hg_profiles_find(profiles, application->profile))
            return hg_fail(error,
                           "the application %s is stored, but the configuration has no profile "
                           "\"%s\"",
                           application->entry.id, application->profile);
    }
    for (size_t i = 0; i < all.count; i++) {
        const struct hg_entry *entry = all.items[i];
        const struct hg_application *application = hg_application_find(catalog, entry->scope);

        if (application && !hg_endpoint_suits(profiles, application, (const void *)entry, error))
            return hg_fail(error, "the endpoint %s of the application %s is stored, but %s",
                           entry->id, entry->scope, error->text);
    }
    return true;
}

static bool check_uid(const struct hg_view *view, const struct hg_entry *entry,
                      struct hg_refusal *refusal)
{
    if (!entry->uid)
        return true;
    if (hg_text_after(entry->uid, HG_ENDPOINT_PREFIX) ||
        strcmp(entry->uid, HG_DEFAULT_ENDPOINT) == 0)
        return hg_refuse_field(refusal, "uid",
                               "must not be \"" HG_DEFAULT_ENDPOINT
                               "\" or begin with " HG_ENDPOINT_PREFIX);

    const struct hg_entry *holder =
        hg_catalog_resolve(view->catalog, HG_KIND_ENDPOINT, entry->scope, entry->uid);
    return !holder || strcmp(holder->id, entry->id) == 0 ||
           hg_refuse(refusal, 409, "conflict", "an endpoint has the uid %s", entry->uid);
}

struct hg_endpoint *hg_endpoint_make(const struct hg_view *view,
                                     const struct hg_application *application,
                                     const cJSON *document, struct hg_refusal *refusal)
{
    struct hg_endpoint *endpoint = (struct hg_endpoint *)hg_entry_new(
        HG_KIND_ENDPOINT, application->entry.id, hg_json_text(document, "id"), document);
    struct hg_error error = {0};
    bool sound = false;

    if (!endpoint->url && !hg_endpoint_is_default(endpoint))
        hg_refuse_field(refusal, "url", "is required");
    else if (uses_oauth(endpoint) && (hg_header_is_among(endpoint->headers, "authorization") ||
                                      hg_value_url_has_credentials(endpoint->url)))
        hg_refuse_field(refusal, "auth.oauth2",
                        "cannot go with an Authorization header, or with credentials in the URL");
    else if (!hg_endpoint_suits(view->profiles, application, endpoint, &error))
        hg_refuse_field(refusal, "profile", "does not suit the endpoint: %s", error.text);
    else
        sound = check_uid(view, &endpoint->entry, refusal);
    hg_error_clear(&error);
    if (sound)
        return endpoint;
    hg_shared_drop(endpoint);
    return NULL;
}

/* What is given only at creation: it is checked against the signer that will use it. */
static bool furnish(const struct hg_view *view, const struct hg_application *application,
                    cJSON *document, const cJSON *body, struct hg_refusal *refusal)
{
    const char *own = hg_json_text(document, "profile");
    const struct hg_profile *profile =
        hg_view_profile(view, own ? own : application->profile, refusal);

    return profile && hg_secrets_add(document, profile->signer, body, "secret", refusal) &&
           hg_headers_merge(document, profile->signer, hg_json_get(body, "headers"), refusal);
}

/* Takes the document over. */
static struct hg_endpoint *edit_document(const struct hg_view *view,
                                         const struct hg_application *application, cJSON *document,
                                         cJSON *body, enum hg_edit edit, struct hg_refusal *refusal)
{
    cJSON *old_auth = cJSON_Duplicate(hg_json_get(document, "auth"), true);
    struct hg_endpoint *endpoint = NULL;

    if (hg_fields_edit(view, hg_endpoint_fields, document, body, edit, refusal) &&
        hg_auth_settle(view, document, old_auth, refusal) &&
        (edit != HG_EDIT_CREATE || furnish(view, application, document, body, refusal))) {
        if (!hg_json_is_true(document, "disabled"))
            hg_json_set(document, "disabledReason", NULL);
        endpoint = hg_endpoint_make(view, application, document, refusal);
    }
    cJSON_Delete(old_auth);
    cJSON_Delete(document);
    return endpoint;
}

struct hg_endpoint *hg_endpoint_edit(const struct hg_view *view,
                                     const struct hg_application *application,
                                     const struct hg_endpoint *old, cJSON *body, enum hg_edit edit,
                                     struct hg_refusal *refusal)
{
    const char *scope = application->entry.id;

    if (!old && hg_catalog_list(view->catalog, HG_KIND_ENDPOINT, scope).count > HG_ENDPOINT_LIMIT) {
        hg_refuse(refusal, 400, "limit_reached", "an application can have at most %d endpoints",
                  HG_ENDPOINT_LIMIT);
        return NULL;
    }

    /* The default endpoint may have no URL, but must not lose it, and its events, by a slip. */
    if (old && edit == HG_EDIT_REPLACE && hg_endpoint_is_default(old) && cJSON_IsObject(body) &&
        !cJSON_GetObjectItemCaseSensitive(body, "url")) {
        hg_refuse_field(refusal, "url", "is required; null clears it");
        return NULL;
    }

    cJSON *document = hg_fields_begin(old ? &old->entry : NULL, HG_ENDPOINT_PREFIX);
    return edit_document(view, application, document, body, edit, refusal);
}

struct hg_endpoint *hg_endpoint_make_default(const struct hg_view *view,
                                             const struct hg_application *application, cJSON *body,
                                             struct hg_refusal *refusal)
{
    cJSON *document = hg_fields_begin(NULL, HG_ENDPOINT_PREFIX);

    hg_json_set_text(document, "id", HG_DEFAULT_ENDPOINT);
    return edit_document(view, application, document, body, HG_EDIT_CREATE, refusal);
}

bool hg_endpoint_is_renewed(const struct hg_endpoint *old, const struct hg_endpoint *endpoint)
{
    return (old->disabled && !endpoint->disabled) || (old->paused && !endpoint->paused) ||
           !hg_text_equal(old->url, endpoint->url) ||
           !hg_text_equal(old->auth ? old->auth->revision : NULL,
                          endpoint->auth ? endpoint->auth->revision : NULL);
}

static void forget_standing(const struct hg_view *view, const struct hg_endpoint *endpoint,
                            struct hg_write *write)
{
    const struct hg_standing *standing = hg_standing_find(view->catalog, &endpoint->entry);

    if (standing)
        hg_entry_delete(&standing->entry, write);
}

void hg_endpoint_store(const struct hg_view *view, const struct hg_application *application,
                       const struct hg_endpoint *endpoint, struct hg_write *write)
{
    const struct hg_entry *entry = &endpoint->entry;
    const struct hg_endpoint *old = hg_endpoint_find(view->catalog, entry->scope, entry->id);

    if (old && hg_endpoint_is_renewed(old, endpoint))
        forget_standing(view, endpoint, write);
    if (old || endpoint->url)
        hg_notice_add(view, old ? "endpoint.updated" : "endpoint.created", application, entry, NULL,
                      write);
    hg_entry_store(entry, write);
}

void hg_endpoint_disable(const struct hg_endpoint *endpoint, const char *reason,
                         struct hg_write *write)
{
    const struct hg_entry *old = &endpoint->entry;
    cJSON *document = hg_fields_begin(old, HG_ENDPOINT_PREFIX);

    hg_json_set(document, "disabled", cJSON_CreateTrue());
    hg_json_set_text(document, "disabledReason", reason);
    hg_entry_store_document(HG_KIND_ENDPOINT, old->scope, old->id, document, write);
    cJSON_Delete(document);
}

void hg_endpoint_delete(const struct hg_view *view, const struct hg_endpoint *endpoint,
                        struct hg_write *write)
{
    forget_standing(view, endpoint, write);
    hg_entry_delete(&endpoint->entry, write);
}

static cJSON *show_lane(const struct hg_view *view, const struct hg_endpoint *endpoint,
                        const cJSON *document)
{
    /* The reply to an edit is made before its commit, which may end the stored standing. */
    const struct hg_entry *entry = &endpoint->entry;
    const struct hg_endpoint *stored = hg_endpoint_find(view->catalog, entry->scope, entry->id);
    bool renewed = stored && hg_endpoint_is_renewed(stored, endpoint);
    cJSON *lane = hg_standing_show(renewed ? NULL : hg_standing_find(view->catalog, entry));

    if (endpoint->disabled || endpoint->paused) {
        const char *reason = hg_json_text(document, "disabledReason");

        hg_json_set_text(lane, "state", endpoint->disabled ? "disabled" : "paused");
        hg_json_set_text(lane, "reason", reason ? reason : "it was set so through the API");
        hg_json_set_time(lane, "resumesAt", HG_NEVER);
    }
    return lane;
}

cJSON *hg_endpoint_show(const struct hg_view *view, const struct hg_entry *entry)
{
    cJSON *document = hg_entry_open(entry);
    cJSON *shown = hg_fields_show(hg_endpoint_fields, document);

    hg_json_set(shown, "lane", show_lane(view, (const void *)entry, document));
    cJSON_Delete(document);
    return shown;
}
