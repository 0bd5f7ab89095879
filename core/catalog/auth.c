#include "catalog/auth.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/text.h"
#include "catalog/value.h"

#define BASIC "client_secret_basic"
#define POST "client_secret_post"

enum { TEXT_LIMIT = 4096, PEM_LIMIT = 32768 };

static const struct hg_field oauth_fields[] = {
    {"tokenUrl", HG_FIELD_URL, .flags = HG_FIELD_REQUIRED},
    {"clientId", HG_FIELD_TEXT, HG_FIELD_REQUIRED, .minimum = 1, .maximum = TEXT_LIMIT},
    {"clientSecret", HG_FIELD_TEXT, HG_FIELD_HIDDEN, .minimum = 1, .maximum = TEXT_LIMIT},
    {"authMethod", HG_FIELD_NAME, .fallback = "\"" BASIC "\""},
    {"scope", HG_FIELD_TEXT, .minimum = 1, .maximum = TEXT_LIMIT},
    {"audience", HG_FIELD_TEXT, .minimum = 1, .maximum = TEXT_LIMIT},
    {0},
};

static const struct hg_field certificate_fields[] = {
    {"certificate", HG_FIELD_TEXT, HG_FIELD_REQUIRED, .minimum = 1, .maximum = PEM_LIMIT},
    {"privateKey", HG_FIELD_TEXT, HG_FIELD_HIDDEN, .minimum = 1, .maximum = PEM_LIMIT},
    {"expiresAt", HG_FIELD_TIME, .flags = HG_FIELD_READ_ONLY},
    {0},
};

const struct hg_field hg_auth_fields[] = {
    {"oauth2", HG_FIELD_OBJECT, .members = oauth_fields},
    {"clientCertificate", HG_FIELD_OBJECT, .members = certificate_fields},
    {"caCertificates", HG_FIELD_TEXT, .minimum = 1, .maximum = PEM_LIMIT},
    {0},
};

static struct hg_auth read_auth(struct hg_arena *arena, const cJSON *auth)
{
    const cJSON *oauth = hg_json_get(auth, "oauth2");
    const cJSON *client = hg_json_get(auth, "clientCertificate");

    return (struct hg_auth){
        .revision = hg_arena_text(arena, hg_json_text(auth, "revision")),
        .token_url = hg_arena_text(arena, hg_json_text(oauth, "tokenUrl")),
        .oauth = {.id = hg_arena_text(arena, hg_json_text(oauth, "clientId")),
                  .secret = hg_arena_text(arena, hg_json_text(oauth, "clientSecret")),
                  .scope = hg_arena_text(arena, hg_json_text(oauth, "scope")),
                  .audience = hg_arena_text(arena, hg_json_text(oauth, "audience")),
                  .in_body = hg_text_equal(hg_json_text(oauth, "authMethod"), POST)},
        .certificate = hg_arena_text(arena, hg_json_text(client, "certificate")),
        .private_key = hg_arena_text(arena, hg_json_text(client, "privateKey")),
        .authorities = hg_arena_text(arena, hg_json_text(auth, "caCertificates")),
    };
}

const struct hg_auth *hg_auth_decode(struct hg_entry *entry, const cJSON *document)
{
    const cJSON *stored = hg_json_get(document, "auth");

    if (!stored)
        return NULL;

    struct hg_auth auth = read_auth(&entry->shared.arena, stored);
    return hg_arena_copy(&entry->shared.arena, &auth, sizeof auth);
}

bool hg_auth_open_identity(const struct hg_auth *auth, struct hg_identity *identity,
                           struct hg_refusal *refusal)
{
    struct hg_error error = {0};
    const char *field = NULL;

    if (auth->certificate && !hg_identity_read_chain(identity, auth->certificate, &error))
        field = "clientCertificate.certificate";
    else if (auth->certificate && !hg_identity_read_key(identity, auth->private_key, &error))
        field = "clientCertificate.privateKey";
    else if (auth->certificate && !hg_identity_is_usable(identity, &error))
        field = "clientCertificate";
    else if (auth->authorities &&
             !hg_identity_read_authorities(identity, auth->authorities, &error))
        field = "caCertificates";
    if (field)
        hg_refuse_field(refusal, field, "%s", error.text);
    hg_error_clear(&error);
    return !field;
}

static bool agree(const cJSON *a, const cJSON *b, const char *name)
{
    return hg_text_equal(hg_json_text(a, name), hg_json_text(b, name));
}

/* Returns whether it now has the member. */
static bool inherit(cJSON *kind, const cJSON *old, const char *name)
{
    if (!hg_json_get(kind, name))
        hg_json_set(kind, name, cJSON_Duplicate(hg_json_get(old, name), false));
    return hg_json_get(kind, name);
}

/* A secret is never kept for another token URL: whoever may edit could have it sent to them. */
static bool settle_oauth(cJSON *oauth, const cJSON *old, struct hg_refusal *refusal)
{
    if (!hg_json_get(oauth, "authMethod"))
        hg_json_set_text(oauth, "authMethod", BASIC);

    const char *method = hg_json_text(oauth, "authMethod");
    bool same_client = agree(oauth, old, "tokenUrl") && agree(oauth, old, "clientId");

    if (!hg_text_equal(method, BASIC) && !hg_text_equal(method, POST))
        return hg_refuse_field(refusal, "oauth2.authMethod", "must be " BASIC " or " POST);
    if (hg_value_url_has_credentials(hg_json_text(oauth, "tokenUrl")))
        return hg_refuse_field(refusal, "oauth2.tokenUrl",
                               "must have no user name or password: use clientId and clientSecret");
    return inherit(oauth, same_client ? old : NULL, "clientSecret") ||
           hg_refuse_field(refusal, "oauth2.clientSecret",
                           "is required with a new tokenUrl or clientId");
}

/* A certificate that has expired since it was saved does not stand in the way of other edits. */
static bool check_identity(cJSON *auth, const cJSON *old_client, struct hg_refusal *refusal)
{
    cJSON *client = hg_json_get(auth, "clientCertificate");
    struct hg_arena arena = {0};
    struct hg_auth parts = read_auth(&arena, auth);
    struct hg_identity identity = {0};
    bool sound = hg_auth_open_identity(&parts, &identity, refusal);

    if (sound && client) {
        int64_t expiry = hg_identity_expiry(&identity);

        hg_json_set_time(client, "expiresAt", expiry);
        if (expiry <= hg_clock_now() && !agree(client, old_client, "certificate"))
            sound = hg_refuse_field(refusal, "clientCertificate.certificate", "expired at %s",
                                    hg_clock_format(expiry).text);
    }
    hg_identity_clear(&identity);
    hg_arena_clear(&arena);
    return sound;
}

/* `auth` has the old kinds, and gets those that are given, with only their known members. */
static bool merge(const struct hg_view *view, cJSON *auth, cJSON *given, const cJSON *old,
                  struct hg_refusal *refusal)
{
    for (const struct hg_field *kind = hg_auth_fields; kind->name; kind++) {
        cJSON *value = hg_json_get(given, kind->name);

        if (value && kind->members) {
            hg_json_set(auth, kind->name, cJSON_CreateObject());
            hg_fields_edit(view, kind->members, hg_json_get(auth, kind->name), value,
                           HG_EDIT_CREATE, refusal);
        } else if (cJSON_GetObjectItemCaseSensitive(given, kind->name)) {
            hg_json_set(auth, kind->name, cJSON_Duplicate(value, false));
        }
    }

    cJSON *oauth = hg_json_get(auth, "oauth2");
    cJSON *client = hg_json_get(auth, "clientCertificate");
    const cJSON *old_client = hg_json_get(old, "clientCertificate");

    if (oauth && !settle_oauth(oauth, hg_json_get(old, "oauth2"), refusal))
        return false;
    if (client && !inherit(client, old_client, "privateKey"))
        return hg_refuse_field(refusal, "clientCertificate.privateKey", "is required");
    return check_identity(auth, old_client, refusal);
}

bool hg_auth_settle(const struct hg_view *view, cJSON *document, const cJSON *old,
                    struct hg_refusal *refusal)
{
    cJSON *given = hg_json_get(document, "auth");

    if (!given || cJSON_Compare(given, old, true))
        return true;

    cJSON *auth = old ? cJSON_Duplicate(old, true) : cJSON_CreateObject();
    bool sound = merge(view, auth, given, old, refusal);

    if (!cJSON_Compare(auth, old, true))
        hg_json_set_text(auth, "revision", hg_id_format(NULL, hg_id_make(hg_clock_now())).text);
    hg_json_set(document, "auth", auth);

    /* With its last kind gone, only the revision is left. */
    if (cJSON_GetArraySize(auth) == 1)
        hg_json_set(document, "auth", NULL);
    return sound || hg_refusal_within(refusal, "auth");
}
