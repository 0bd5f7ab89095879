#include "catalog/secret.h"

#include "base/clock.h"

enum { USUAL_GRACE = 24 * 3600, LONGEST_GRACE = 7 * 24 * 3600 }; /* s */

const struct hg_field hg_rotation_fields[] = {
    {"key", HG_FIELD_TEXT, .minimum = 1, .maximum = HG_SECRET_SIZE - 1},
    {"gracePeriodSeconds", HG_FIELD_INTEGER, .maximum = LONGEST_GRACE},
    {0},
};

struct hg_secrets hg_secrets_decode(struct hg_entry *entry, const cJSON *document)
{
    const cJSON *list = hg_json_get(document, "secrets");
    struct hg_secret *items = NULL;
    size_t count = 0;

    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        items = hg_arena_extend(&entry->shared.arena, items, count, sizeof *items);
        items[count++] = (struct hg_secret){
            hg_entry_text(entry, item, "key"),
            hg_json_time(item, "expiresAt", HG_NEVER),
        };
    }
    return (struct hg_secrets){items, count};
}

static bool is_usable(const char *secret, struct hg_signer *signer, struct hg_error *error)
{
    void *key = hg_signer_open_key(signer, secret, error);

    if (key)
        hg_signer_close_key(signer, key);
    return key;
}

bool hg_secrets_suit(struct hg_secrets secrets, struct hg_signer *signer, struct hg_error *error)
{
    int64_t now = hg_clock_now();

    for (size_t i = 0; i < secrets.count; i++)
        if (secrets.items[i].expires_ms > now && !is_usable(secrets.items[i].text, signer, error))
            return false;
    return true;
}

/* A private key is never shown. */
static bool show_key(cJSON *shown, const struct hg_secret *secret, struct hg_signer *signer,
                     struct hg_refusal *refusal)
{
    char text[HG_SECRET_SIZE];
    struct hg_error error = {0};
    bool known = hg_signer_receivers_key(signer, secret->text, text, &error);

    if (known)
        hg_json_set_text(shown, "key", text);
    else
        hg_refuse(refusal, 500, "signer_failed", "the signer cannot use the secret: %s",
                  error.text);
    hg_error_clear(&error);
    return known;
}

cJSON *hg_secrets_show(struct hg_secrets secrets, struct hg_signer *signer,
                       struct hg_refusal *refusal)
{
    bool single = hg_signer_traits(signer)->single_signature;
    int64_t now = hg_clock_now();
    cJSON *shown = cJSON_CreateObject();
    bool known = show_key(shown, &secrets.items[secrets.count - 1], signer, refusal);
    cJSON *keys = cJSON_AddArrayToObject(shown, "keys");

    for (size_t i = 0; known && i < secrets.count; i++) {
        if (secrets.items[i].expires_ms <= now)
            continue;

        cJSON *key = cJSON_CreateObject();
        known = show_key(key, &secrets.items[i], signer, refusal);
        hg_json_set(key, "signs", cJSON_CreateBool(!single || !keys->child));
        hg_json_set_time(key, "expiresAt", secrets.items[i].expires_ms);
        cJSON_AddItemToArray(keys, key);
    }
    hg_json_set(shown, "singleSignature", cJSON_CreateBool(single));
    if (known)
        return shown;
    cJSON_Delete(shown);
    return NULL;
}

bool hg_secrets_add(cJSON *document, struct hg_signer *signer, const cJSON *body, const char *field,
                    struct hg_refusal *refusal)
{
    const char *given = hg_json_text(body, field);
    char made[HG_SECRET_SIZE];
    struct hg_error error = {0};
    bool usable =
        given ? is_usable(given, signer, &error) : hg_signer_make_secret(signer, made, &error);

    if (usable) {
        cJSON *secret = cJSON_CreateObject();

        if (!hg_json_get(document, "secrets"))
            hg_json_set(document, "secrets", cJSON_CreateArray());
        hg_json_set_text(secret, "key", given ? given : made);
        cJSON_AddItemToArray(hg_json_get(document, "secrets"), secret);
    } else if (given) {
        hg_refuse_field(refusal, field, "is refused by the signer: %s", error.text);
    } else {
        hg_refuse(refusal, 500, "signer_failed", "the signer made no secret: %s", error.text);
    }
    hg_error_clear(&error);
    return usable;
}

bool hg_secrets_rotate(cJSON *document, struct hg_signer *signer, const cJSON *body,
                       struct hg_refusal *refusal)
{
    if (hg_signer_traits(signer)->single_signature && !hg_json_get(body, "gracePeriodSeconds"))
        return hg_refuse_field(
            refusal, "gracePeriodSeconds",
            "is required, as this endpoint's requests have one signature: the old secret signs "
            "until the period ends, and then the new one. Give the receiver time to accept both; "
            "or pause the endpoint, give 0 to switch at once, and resume when it has the new one");

    int64_t now = hg_clock_now();
    int64_t end = now + hg_json_integer(body, "gracePeriodSeconds", USUAL_GRACE) * HG_SECOND;
    cJSON *list = hg_json_get(document, "secrets");

    for (cJSON *secret = list->child, *next; secret; secret = next) {
        int64_t expires_ms = HG_MIN(hg_json_time(secret, "expiresAt", HG_NEVER), end);

        next = secret->next;
        if (expires_ms > now)
            hg_json_set_time(secret, "expiresAt", expires_ms);
        else
            cJSON_Delete(cJSON_DetachItemViaPointer(list, secret));
    }
    if (cJSON_GetArraySize(list) >= HG_SECRET_LIMIT)
        return hg_refuse(refusal, 400, "limit_reached",
                         "at most %d old secrets can be live: wait for one to expire, or revoke "
                         "them with a gracePeriodSeconds of 0",
                         HG_SECRET_LIMIT - 1);
    return hg_secrets_add(document, signer, body, "key", refusal);
}
