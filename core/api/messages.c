#include "api/messages.h"

#include "api/applications.h"
#include "api/history.h"
#include "base/clock.h"
#include "base/id.h"
#include "dispatch/message.h"

/* An idempotency record remembers only the id. The rest of the reply follows from the same body. */
void hg_messages_publish(struct hg_api_call *call, struct hg_publication publication)
{
    bool with_content = hg_history_wants_content(call);

    publication.application = call->application;
    publication.subjects = &call->subjects;
    publication.id = hg_id_make(hg_clock_now());
    hg_idempotency_keep_id(&call->idempotency, &publication.id);
    publication.created_ms = hg_id_time(publication.id);

    struct hg_write *write =
        call->refusal.status ? NULL : hg_publish(call->view, &publication, &call->refusal);

    /* The application is as it was found, before any wait for the reader. */
    if (write)
        write->group.catalog_version = call->catalog_version;
    hg_call_commit(call, write, 202,
                   write ? hg_message_show(write->group.message, with_content) : NULL);
}

static void publish(struct hg_api_call *call)
{
    hg_messages_publish(call, (struct hg_publication){.body = call->body});
}

void hg_messages_create(struct hg_api_call *call)
{
    if (!hg_applications_require(call, hg_message_fields))
        return;
    hg_subjects_clear(&call->subjects);
    hg_subjects_want(&call->subjects, call->application->entry.id, call->body);
    hg_call_read_subjects(call, publish);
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
