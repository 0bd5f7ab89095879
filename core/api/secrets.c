#include "api/endpoints.h"

void hg_secrets_get(struct hg_api_call *call)
{
    struct hg_secrets secrets = call->endpoint->secrets;
    const struct hg_profile *profile = hg_endpoints_profile(call);
    cJSON *body = cJSON_CreateObject();

    if (profile && hg_secret_show(body, "key", &secrets.items[secrets.count - 1], profile->signer,
                                  &call->refusal))
        hg_call_reply(call, 200, body);
    else
        cJSON_Delete(body);
}
