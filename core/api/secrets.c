#include "api/endpoints.h"

static void reply(struct hg_api_call *call, cJSON *shown)
{
    if (shown)
        hg_call_reply(call, 200, shown);
    else
        hg_call_refuse(call);
}

void hg_secrets_get(struct hg_api_call *call)
{
    const struct hg_profile *profile = hg_endpoints_profile(call);

    reply(call, profile ? hg_secrets_show(call->endpoint->secrets, profile->signer, &call->refusal)
                        : NULL);
}

/* Only the newest key: a token may be allowed to rotate, and not to read the older ones. */
static cJSON *show_newest(struct hg_api_call *call, const struct hg_endpoint *endpoint,
                          const struct hg_profile *profile)
{
    cJSON *all = hg_secrets_show(endpoint->secrets, profile->signer, &call->refusal);
    cJSON *shown = all ? cJSON_CreateObject() : NULL;

    if (shown)
        hg_json_set_text(shown, "key", hg_json_text(all, "key"));
    cJSON_Delete(all);
    return shown;
}

static void rotate(struct hg_api_call *call, const struct hg_profile *profile)
{
    cJSON *document = hg_fields_begin(&call->endpoint->entry, NULL);

    if (hg_fields_edit(call->view, hg_rotation_fields, NULL, call->body, HG_EDIT_CREATE,
                       &call->refusal))
        hg_secrets_rotate(document, profile->signer, call->body, &call->refusal);

    struct hg_endpoint *endpoint = hg_endpoints_make(call, document);
    hg_endpoints_commit(call, endpoint, 200,
                        endpoint ? show_newest(call, endpoint, profile) : NULL);
}

/* An idempotency record must not hold the key, so a repeat is given the newest there is. */
void hg_secrets_post_rotation(struct hg_api_call *call)
{
    const struct hg_profile *profile = hg_endpoints_profile(call);

    hg_idempotency_keep_id(&call->idempotency, &(struct hg_id){0});
    if (!profile)
        hg_call_refuse(call);
    else if (call->idempotency.status != 0)
        reply(call, show_newest(call, call->endpoint, profile));
    else
        rotate(call, profile);
}
