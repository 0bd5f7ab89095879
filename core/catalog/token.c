/*
 * An application counts the times that its tokens were expired, and a token holds that count as it
 * was made: its generation. So no clock decides which tokens a cutoff came after.
 */
#include "catalog/token.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>

#define PREFIX "apptoken_"

enum {
    LONGEST_LIFE = 7 * 24 * 3600, /* s */
    LONGEST_NOTICE = 3 * 24 * 3600,
    CUTOFF_LIMIT = 1000,
};

/* In the order of their bits. */
static const char *const capability_names[] = {
    "ViewBase",       "ViewEndpointSecret", "ManageEndpointSecret", "ManageTransformations",
    "CreateAttempts", "ManageEndpoint",
};

const struct hg_field hg_token_fields[] = {
    {"expiry", HG_FIELD_INTEGER, .minimum = 1, .maximum = LONGEST_LIFE},
    {"capabilities", HG_FIELD_NAMES, .minimum = 1, .maximum = HG_COUNT(capability_names)},
    {"readOnly", .type = HG_FIELD_BOOLEAN},
    {"featureFlags", HG_FIELD_NAMES, .maximum = 64},
    {"sessionId", HG_FIELD_TEXT, .maximum = HG_NAME_LIMIT},
    {"application", HG_FIELD_OBJECT, .members = hg_application_fields},
    {0},
};

const struct hg_field hg_token_expiry_fields[] = {
    {"expiry", HG_FIELD_INTEGER, .maximum = LONGEST_NOTICE},
    {"sessionIds", HG_FIELD_TEXTS, .maximum = 100},
    {0},
};

struct hg_id_text hg_token_text(const struct hg_view *view, struct hg_id seed)
{
    return hg_id_format(
        PREFIX, HG_ID_HASH_TEXTS(PREFIX, hg_id_format(NULL, seed).text, view->settings->api.token));
}

bool hg_token_is_well_formed(const char *text)
{
    return hg_id_parse(PREFIX, text, &(struct hg_id){0});
}

struct hg_id hg_token_hash(const char *text)
{
    return HG_ID_HASH_TEXTS("token", text);
}

cJSON *hg_capabilities_show(unsigned capabilities)
{
    cJSON *names = cJSON_CreateArray();

    for (size_t i = 0; i < HG_COUNT(capability_names); i++)
        if (capabilities & 1U << i)
            cJSON_AddItemToArray(names, cJSON_CreateString(capability_names[i]));
    return names;
}

/* Returns none with a refusal. */
static unsigned read_capabilities(const cJSON *body, struct hg_refusal *refusal)
{
    const cJSON *names = hg_json_get(body, "capabilities");
    unsigned allowed = hg_json_is_true(body, "readOnly") ? HG_MAY_VIEW : HG_MAY_ANYTHING;
    unsigned asked = 0;
    const cJSON *name;

    cJSON_ArrayForEach (name, names) {
        struct hg_nearest nearest = {.word = name->valuestring};
        unsigned bit = 0;

        for (size_t i = 0; i < HG_COUNT(capability_names); i++) {
            hg_nearest_offer(&nearest, capability_names[i]);
            bit |= strcmp(capability_names[i], nearest.word) == 0 ? 1U << i : 0;
        }
        if (!bit)
            return hg_refuse_field(refusal, "capabilities", "has no %s; the nearest is %s",
                                   nearest.word, nearest.best);
        if (!(bit & allowed))
            return hg_refuse_field(refusal, "capabilities", "has %s, which readOnly rules out",
                                   nearest.word);
        asked |= bit;
    }
    return names ? asked : allowed;
}

bool hg_token_store(const struct hg_application *application, const char *text, const cJSON *body,
                    struct hg_write *write, struct hg_refusal *refusal)
{
    unsigned capabilities = read_capabilities(body, refusal);

    if (!capabilities)
        return false;

    cJSON *owner = hg_entry_open(&application->entry);
    cJSON *document = cJSON_CreateObject();

    hg_json_set_text(document, "app", application->entry.id);
    hg_json_set_integer(document, "generation", hg_json_integer(owner, "tokenGeneration", 0));
    hg_json_set_integer(document, "capabilities", capabilities);
    hg_json_set(document, "featureFlags", cJSON_Duplicate(hg_json_get(body, "featureFlags"), true));
    hg_json_set_text(document, "sessionId", hg_json_text(body, "sessionId"));

    struct hg_key key = {
        .hash = hg_token_hash(text),
        .value = hg_json_print(&write->shared.arena, document),
        .expires_ms = hg_clock_now() + hg_json_integer(body, "expiry", LONGEST_LIFE) * HG_SECOND,
        .action = HG_KEY_REPLACE,
    };
    hg_write_add(write, &(struct hg_row){.key = &key});
    cJSON_Delete(document);
    cJSON_Delete(owner);
    return true;
}

/* The earliest time at which a cutoff ends a token of this generation and session. */
static int64_t cut_off_at(const struct hg_application *application, int64_t generation,
                          const char *session)
{
    cJSON *owner = hg_entry_open(&application->entry);
    const cJSON *cutoffs = hg_json_get(owner, "tokenCutoffs");
    const cJSON *cutoff;
    int64_t earliest = HG_NEVER;

    cJSON_ArrayForEach (cutoff, cutoffs) {
        const char *only = hg_json_text(cutoff, "sessionId");

        if (generation < hg_json_integer(cutoff, "generation", 0) &&
            (!only || hg_text_equal(only, session)))
            earliest = HG_MIN(earliest, hg_json_integer(cutoff, "at", 0));
    }
    cJSON_Delete(owner);
    return earliest;
}

const struct hg_token *hg_token_decode(struct hg_arena *arena, const struct hg_catalog *catalog,
                                       const struct hg_key *key)
{
    cJSON *document = cJSON_ParseWithLength(key->value.data, key->value.size);
    struct hg_token *token = hg_arena_allocate(arena, sizeof *token);

    token->hash = key->hash;
    token->application = hg_arena_text(arena, hg_json_text(document, "app"));
    token->capabilities = (unsigned)hg_json_integer(document, "capabilities", 0);
    token->feature_flags = hg_texts_of_json(arena, hg_json_get(document, "featureFlags"));
    token->session = hg_arena_text(arena, hg_json_text(document, "sessionId"));

    const struct hg_application *application =
        token->application ? hg_application_find(catalog, token->application) : NULL;
    if (application) {
        int64_t generation = hg_json_integer(document, "generation", 0);
        int64_t cutoff = cut_off_at(application, generation, token->session);

        token->expires_ms = HG_MIN(key->expires_ms, cutoff);
    }
    cJSON_Delete(document);
    return token->expires_ms > hg_clock_now() ? token : NULL;
}

void hg_token_delete(const struct hg_token *token, struct hg_write *write)
{
    struct hg_key key = {token->hash, {"", 0}, HG_NEVER, HG_KEY_RELEASE};

    hg_write_add(write, &(struct hg_row){.key = &key});
}

static void add_cutoff(cJSON *cutoffs, int64_t generation, int64_t at_ms, const char *session)
{
    cJSON *cutoff = cJSON_CreateObject();

    hg_json_set_integer(cutoff, "generation", generation);
    hg_json_set_integer(cutoff, "at", at_ms);
    hg_json_set_integer(cutoff, "keptUntil", hg_clock_now() + LONGEST_LIFE * HG_SECOND + HG_HOUR);
    hg_json_set_text(cutoff, "sessionId", session);
    cJSON_AddItemToArray(cutoffs, cutoff);
}

/* Those of a document that may still end a token, and the new ones. */
static cJSON *list_cutoffs(const cJSON *document, const cJSON *body, int64_t generation)
{
    int64_t now = hg_clock_now();
    int64_t notice = hg_json_integer(body, "expiry", 0) * HG_SECOND;
    int64_t at_ms = notice > 0 ? now + notice : 0; /* "at once" must not depend on a clock */
    const cJSON *sessions = hg_json_get(body, "sessionIds");
    bool all = cJSON_GetArraySize(sessions) == 0;
    const cJSON *earlier = all && notice == 0 ? NULL : hg_json_get(document, "tokenCutoffs");
    cJSON *cutoffs = cJSON_CreateArray();
    const cJSON *item;

    cJSON_ArrayForEach (item, earlier)
        if (hg_json_integer(item, "keptUntil", 0) > now)
            cJSON_AddItemToArray(cutoffs, cJSON_Duplicate(item, true));
    cJSON_ArrayForEach (item, sessions)
        add_cutoff(cutoffs, generation, at_ms, item->valuestring);
    if (all)
        add_cutoff(cutoffs, generation, at_ms, NULL);
    return cutoffs;
}

struct hg_write *hg_tokens_expire(const struct hg_view *view,
                                  const struct hg_application *application, cJSON *body,
                                  struct hg_refusal *refusal)
{
    if (!hg_fields_edit(view, hg_token_expiry_fields, NULL, body, HG_EDIT_CREATE, refusal))
        return NULL;

    const char *id = application->entry.id;
    cJSON *document = hg_entry_open(&application->entry);
    int64_t generation = hg_json_integer(document, "tokenGeneration", 0) + 1;
    cJSON *cutoffs = list_cutoffs(document, body, generation);
    struct hg_write *write = NULL;

    hg_json_set_integer(document, "tokenGeneration", generation);
    hg_json_set(document, "tokenCutoffs", cutoffs);
    if (cJSON_GetArraySize(cutoffs) <= CUTOFF_LIMIT) {
        write = hg_view_write(view, id);
        hg_entry_store_document(HG_KIND_APPLICATION, id, id, document, write);
    } else {
        hg_refuse(refusal, 400, "limit_reached",
                  "at most %d sessions can be expired in 7 days: expire all tokens at once instead",
                  CUTOFF_LIMIT);
    }
    cJSON_Delete(document);
    return write;
}
