/*
 * Test events. An application has a fixed number of tickets for them, each a key that a test event
 * claims for a minute in its own commit, so the limit is exact across nodes and restarts.
 */
#include "api/event_types.h"
#include "api/messages.h"
#include "base/clock.h"
#include "base/scanner.h"

#include <string.h>

/* Every Svix server has this one. */
#define PING "svix.ping"

enum { TICKETS = 60, TICKET_LIFE = HG_MINUTE };

const struct hg_field hg_example_fields[] = {
    {"eventType", HG_FIELD_NAME, .flags = HG_FIELD_REQUIRED},
    {"exampleIndex", HG_FIELD_INTEGER, .maximum = INT32_MAX},
    {0},
};

static struct hg_id ticket_key(const struct hg_api_call *call, uint8_t number)
{
    const char *id = call->application->entry.id;
    struct hg_bytes parts[] = {{"test", strlen("test")}, {id, strlen(id)}, {&number, 1}};

    return hg_id_hash(parts, HG_COUNT(parts));
}

static bool read_tickets(struct hg_task *task, struct hg_session *session)
{
    struct hg_id keys[TICKETS];

    for (size_t i = 0; i < TICKETS; i++)
        keys[i] = ticket_key(HG_CALL_OF(task), (uint8_t)i);
    return hg_session_read_keys(session, &task->call, keys, TICKETS);
}

static bool take_ticket(struct hg_api_call *call, struct hg_key *ticket)
{
    bool taken[TICKETS] = {0};

    for (size_t i = 0; i < call->task.rows.count; i++)
        taken[call->task.rows.items[i].index] = true;
    for (size_t i = 0; i < TICKETS; i++) {
        if (!taken[i]) {
            *ticket = (struct hg_key){
                ticket_key(call, (uint8_t)i), {"", 0}, hg_clock_now() + TICKET_LIFE, HG_KEY_CLAIM};
            return true;
        }
    }
    return hg_refuse(&call->refusal, 429, "limit_reached",
                     "an application can send at most %d test events a minute", TICKETS);
}

/* Or NULL. */
static const char *find_example(struct hg_api_call *call, const char *name)
{
    int index = (int)hg_json_integer(call->body, "exampleIndex", 0);
    cJSON *document = hg_event_types_open(call, name);
    const char *example = hg_event_type_example(document, index, &call->arena);

    if (!document && strcmp(name, PING) == 0)
        example = "{\"success\":true}";
    else if (!document)
        hg_refuse_missing(&call->refusal, "event type", name);
    else if (!example)
        hg_refuse(&call->refusal, 400, "invalid_scheme",
                  "the schema of %s has no object at examples[%d]", name, index);
    cJSON_Delete(document);
    return example;
}

static void publish(struct hg_api_call *call)
{
    const char *name = hg_json_text(call->body, "eventType");
    const char *example = find_example(call, name);
    bool repeated = call->idempotency.status != 0;
    struct hg_key ticket;

    if (!example || !hg_endpoint_is_reachable(call->endpoint, &call->refusal) ||
        !(repeated || take_ticket(call, &ticket))) {
        hg_call_refuse(call);
        return;
    }

    const char *text =
        hg_arena_format(&call->arena, "{\"eventType\":\"%s\",\"payload\":%s}", name, example);
    struct hg_scan_fault fault;
    cJSON *body = hg_must(hg_scan((struct hg_bytes){text, strlen(text)}, 1, &fault));

    hg_messages_publish(call, (struct hg_publication){.body = body,
                                                      .claim = repeated ? NULL : &ticket,
                                                      .tested = call->endpoint});
    cJSON_Delete(body);
}

void hg_examples_send(struct hg_api_call *call)
{
    if (hg_fields_edit(call->view, hg_example_fields, NULL, call->body, HG_EDIT_CREATE,
                       &call->refusal))
        hg_call_read(call, read_tickets, publish, NULL);
    else
        hg_call_refuse(call);
}
