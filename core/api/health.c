#include "api/call.h"

/* Ready: to get here the call has read from the queue, and no commit has just failed. */
void hg_health_get(struct hg_api_call *call)
{
    if (hg_store_is_failing(call->view->store)) {
        hg_refuse(&call->refusal, 503, "unavailable", "the queue cannot be written");
        hg_call_refuse(call);
        return;
    }

    cJSON *body = cJSON_CreateObject();
    hg_json_set_text(body, "status", "ok");
    hg_call_reply(call, 200, body);
}

/* Alive: the loop answers. */
void hg_health_ping(struct hg_api_call *call)
{
    hg_call_reply(call, 204, NULL);
}
