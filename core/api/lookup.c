/* For a person who is looking into one message: whose it is, and exactly what it says. */
#include "api/history.h"
#include "base/id.h"
#include "dispatch/message.h"

static bool read_by_id(struct hg_task *task, struct hg_session *session)
{
    struct hg_api_call *call = HG_CALL_OF(task);
    struct hg_id id;
    struct hg_query query = {.limit = 1, .message_id = &id, .with_payloads = true};

    return !hg_id_parse(NULL, call->names.id, &id) || hg_session_list(session, &task->call, &query);
}

static void show_found(struct hg_api_call *call)
{
    const struct hg_rows *rows = &call->task.rows;
    const struct hg_message *message = rows->count > 0 ? rows->items[0].message : NULL;
    bool with_content = hg_history_wants_content(call);

    if (!message || !hg_application_find(call->view->catalog, message->application))
        hg_refuse(&call->refusal, 404, "not_found", "there is no message \"%.256s\"",
                  call->names.id);
    if (!message || call->refusal.status) {
        hg_call_refuse(call);
        return;
    }

    cJSON *shown = hg_message_show(message, with_content);
    hg_json_set_text(shown, "appId", message->application);
    hg_call_reply(call, 200, shown);
}

void hg_lookup_message(struct hg_api_call *call)
{
    hg_call_read(call, read_by_id, show_found, NULL);
}

void hg_lookup_content(struct hg_api_call *call)
{
    const char *payload = call->message->payload.data;
    cJSON *shown = cJSON_CreateObject();

    hg_json_set_text(shown, "text", payload);
    hg_json_set_time(shown, "expiresAt", payload ? call->message->payload_expires_ms : HG_NEVER);
    hg_call_reply(call, 200, shown);
}
