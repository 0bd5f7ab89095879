#include "api/history.h"
#include "base/id.h"
#include "dispatch/message.h"

#include <string.h>

/* With no reply, Svix's clients look in `response` for the cause. */
static cJSON *show_response(const struct hg_attempt *attempt, bool with_content)
{
    if (!with_content)
        return cJSON_CreateString("{}");
    if (attempt->status == 0)
        return hg_json_mended((struct hg_bytes){attempt->note, strlen(attempt->note)});
    return attempt->response.data ? hg_json_mended(attempt->response)
                                  : cJSON_CreateString("EXPUNGED");
}

static bool wants_message(struct hg_api_call *call)
{
    return hg_query_flag(&call->query, "with_msg", false);
}

static cJSON *show(struct hg_api_call *call, const struct hg_row *row)
{
    const struct hg_attempt *attempt = row->attempt;
    bool succeeded = attempt->outcome == HG_OUTCOME_SUCCESS;
    cJSON *shown = cJSON_CreateObject();

    hg_json_set_text(shown, "id", hg_id_format(HG_ATTEMPT_PREFIX, attempt->id).text);
    hg_json_set_text(shown, "msgId", hg_id_format(NULL, row->message->id).text);
    hg_json_set_text(shown, "endpointId", attempt->endpoint);
    hg_json_set_text(shown, "url", attempt->url);
    hg_json_set_time(shown, "timestamp", attempt->started_ms);
    hg_history_set_status(shown, succeeded ? HG_STATUS_SUCCESS : HG_STATUS_FAIL);
    hg_json_set_integer(shown, "triggerType", attempt->manual);
    hg_json_set_text(shown, "outcome", hg_outcome_names[attempt->outcome]);
    hg_json_set(shown, "note",
                hg_json_mended((struct hg_bytes){attempt->note, strlen(attempt->note)}));
    hg_json_set_integer(shown, "responseStatusCode", attempt->status);
    hg_json_set_integer(shown, "responseDurationMs", attempt->duration_ms);
    hg_json_set(shown, "response", show_response(attempt, hg_history_wants_content(call)));
    if (wants_message(call))
        hg_json_set(shown, "msg", hg_message_show(row->message, hg_history_wants_content(call)));
    return shown;
}

static uint32_t outcomes_of(int64_t status)
{
    const uint32_t success = 1U << HG_OUTCOME_SUCCESS;

    if (status == HG_STATUS_SUCCESS)
        return success;
    return status == HG_STATUS_FAIL ? ((1U << HG_COUNT(hg_outcome_names)) - 1) & ~success : 0;
}

void hg_attempts_list(struct hg_api_call *call)
{
    int64_t status = hg_query_integer(&call->query, "status", 0, HG_STATUS_CANCELED, -1);
    int64_t class = hg_query_integer(&call->query, "status_code_class", 0, 500, -1);
    struct hg_query query = {
        .subject = HG_SUBJECT_ATTEMPTS,
        .with_payloads = wants_message(call) && hg_history_wants_content(call),
        .with_responses = hg_history_wants_content(call),
        .endpoint = hg_history_wanted_endpoint(call),
        .outcomes = outcomes_of(status),
    };

    if (!hg_history_class(class, &query))
        hg_query_refuse(&call->query, "status_code_class", HG_CLASS_RULE);

    /* An attempt is stored when it ends, so none has any other status. */
    if (status >= 0 && query.outcomes == 0 && !call->refusal.status)
        hg_page_reply(call, &(struct hg_page){0}, true);
    else
        hg_history_reply(call, &query, show);
}

/* The attempt that the path names; or NULL, and the call has ended. */
static const struct hg_row *take_one(struct hg_api_call *call)
{
    if (call->task.rows.count > 0)
        return call->task.rows.items;
    hg_refuse(&call->refusal, 404, "not_found", "the message has no such attempt");
    hg_call_refuse(call);
    return NULL;
}

static void read_one(struct hg_api_call *call, hg_handler *then)
{
    struct hg_id *id = hg_arena_allocate(&call->arena, sizeof *id);
    struct hg_query query = {.subject = HG_SUBJECT_ATTEMPTS,
                             .limit = 1,
                             .with_payloads = wants_message(call),
                             .with_responses = true,
                             .attempt_id = id};

    /* No attempt has the id of all zeroes. */
    if (!hg_id_parse(HG_ATTEMPT_PREFIX, call->names.id, id))
        *id = (struct hg_id){0};
    hg_history_read(call, &query, then);
}

static void show_one(struct hg_api_call *call)
{
    const struct hg_row *row = take_one(call);

    if (row)
        hg_call_reply(call, 200, show(call, row));
}

void hg_attempts_get(struct hg_api_call *call)
{
    read_one(call, show_one);
}

static void expunge(struct hg_api_call *call)
{
    const struct hg_row *row = take_one(call);

    if (!row)
        return;

    struct hg_write *write = hg_call_write(call);
    hg_write_add_erasure(
        write, &(struct hg_erasure){HG_ERASE_RESPONSE, row->attempt->sequence, row->attempt->id});
    hg_call_commit(call, write, 204, NULL);
}

void hg_attempts_expunge(struct hg_api_call *call)
{
    read_one(call, expunge);
}
