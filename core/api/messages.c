#include "api/history.h"
#include "base/clock.h"
#include "base/id.h"
#include "dispatch/message.h"
#include "dispatch/publish.h"

#include <string.h>

/* An idempotency record remembers only the id. The rest of the reply follows from the same body. */
void hg_messages_create(struct hg_api_call *call)
{
    struct hg_idempotency *idempotency = &call->idempotency;
    bool replayed = idempotency->status != 0 && idempotency->memo.size == sizeof(struct hg_id);
    bool with_content = hg_history_wants_content(call);
    struct hg_publication publication = {.application = call->application, .body = call->body};
    struct hg_write *write = hg_call_write(call);

    if (replayed)
        memcpy(&publication.id, idempotency->memo.data, sizeof publication.id);
    else
        publication.id = hg_id_make(hg_clock_now());
    publication.created_ms = hg_id_time(publication.id);

    if (call->refusal.status || !hg_publish(call->view, &publication, write, &call->refusal)) {
        hg_shared_drop(write);
        hg_call_refuse(call);
        return;
    }

    const struct hg_message *message = write->group.message;
    cJSON *shown = hg_message_show(message, with_content);
    if (replayed) {
        hg_shared_drop(write);
        hg_call_reply(call, 202, shown);
    } else {
        idempotency->memo = (struct hg_bytes){&message->id, sizeof message->id};
        hg_call_commit(call, write, 202, shown);
    }
}

static cJSON *show(struct hg_api_call *call, const struct hg_row *row)
{
    return hg_message_show(row->message, hg_history_wants_content(call));
}

void hg_messages_list(struct hg_api_call *call)
{
    struct hg_query query = {.with_payloads = hg_history_wants_content(call)};

    hg_history_reply(call, &query, show);
}

void hg_messages_get(struct hg_api_call *call)
{
    bool with_content = hg_history_wants_content(call);

    if (call->refusal.status)
        hg_call_refuse(call);
    else
        hg_call_reply(call, 200, hg_message_show(call->message, with_content));
}
