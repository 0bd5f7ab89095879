#include "catalog/secret.h"

#include "base/clock.h"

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

bool hg_secret_show(cJSON *reply, const char *member, const struct hg_secret *secret,
                    struct hg_signer *signer, struct hg_refusal *refusal)
{
    char text[HG_SECRET_SIZE];
    struct hg_error error = {0};
    bool known = hg_signer_receivers_key(signer, secret->text, text, &error);

    if (known)
        hg_json_set_text(reply, member, text);
    else
        hg_refuse(refusal, 500, "signer_failed", "the signer cannot use the secret: %s",
                  error.text);
    hg_error_clear(&error);
    return known;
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
