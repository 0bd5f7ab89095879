#include "api/endpoints.h"

void hg_secrets_get(struct hg_api_call *call)
{
    const struct hg_profile *profile = hg_endpoints_profile(call);
    cJSON *shown =
        profile ? hg_secrets_show(call->endpoint->secrets, profile->signer, &call->refusal) : NULL;

    if (shown)
        hg_call_reply(call, 200, shown);
    else
        hg_call_refuse(call);
}

void hg_secrets_post_rotation(struct hg_api_call *call)
{
    const struct hg_profile *profile = hg_endpoints_profile(call);
    cJSON *document = hg_fields_begin(&call->endpoint->entry, NULL);

    if (profile && hg_fields_edit(call->view, hg_rotation_fields, NULL, call->body, HG_EDIT_CREATE,
                                  &call->refusal))
        hg_secrets_rotate(document, profile->signer, call->body, &call->refusal);
    hg_endpoints_save(call, document);
}
