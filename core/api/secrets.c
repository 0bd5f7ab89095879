#include "api/endpoints.h"

void hg_secrets_get(struct hg_api_call *call)
{
    struct hg_secrets secrets = call->endpoint->secrets;
    cJSON *body = cJSON_CreateObject();

    hg_json_set_text(body, "key", secrets.items[secrets.count - 1].text);
    hg_call_reply(call, 200, body);
}
