/*
 * POST /batch. Each entry is a write of its own, and they leave together, so one commit takes them
 * all and a refusal disturbs no other. Some need a further round: those found stale, those that
 * first had to create their application, and the rest of a batch that routing has made very large.
 *
 * Under an idempotency key, the call's record holds only the body's hash, and each entry claims a
 * key of its own that holds its id. A repeat then stores just what the first call did not.
 */
#include "dispatch/batch.h"

#include "api/call.h"
#include "api/reply.h"
#include "base/clock.h"
#include "dispatch/operational.h"

#include <string.h>

enum { ENTRY_LIMIT = 1000, ROUND_BYTES = 20 << 20, ROUND_LIMIT = 2 * ENTRY_LIMIT };

const struct hg_field hg_batch_fields[] = {
    {"messages", HG_FIELD_LIST, HG_FIELD_REQUIRED, .minimum = 1, .maximum = ENTRY_LIMIT},
    {0},
};

struct entry {
    struct batch *batch;
    cJSON *body;
    struct hg_id id;
    struct hg_key claim;
    bool stored;
    struct hg_refusal refusal;
};

struct batch {
    struct hg_api_call *call;
    size_t unanswered;
    unsigned rounds;
    size_t count;
    struct entry entries[];
};

static void begin_round(struct batch *batch);

static bool is_settled(const struct entry *entry)
{
    return entry->stored || entry->refusal.status;
}

static void on_answer(struct batch *batch)
{
    if (--batch->unanswered == 0)
        begin_round(batch);
}

static void settle_conflict(struct entry *entry, const struct hg_write *write)
{
    const struct hg_key *taken = write->conflict;

    entry->stored = memcmp(&taken->hash, &entry->claim.hash, sizeof taken->hash) == 0 &&
                    taken->value.size == sizeof entry->id;
    if (entry->stored)
        memcpy(&entry->id, taken->value.data, sizeof entry->id);
    else
        hg_publish_refuse_repeat(write, &entry->refusal);
}

static void on_entry_committed(struct hg_write *write)
{
    struct entry *entry = write->context;

    if (write->group.status == HG_GROUP_STORED)
        entry->stored = write->group.message;
    else if (write->group.status == HG_GROUP_CONFLICT)
        settle_conflict(entry, write);
    else if (write->group.status != HG_GROUP_STALE)
        hg_refuse_unstored(&entry->refusal, write);
    hg_shared_drop(write);
    on_answer(entry->batch);
}

static void on_record_committed(struct hg_write *write)
{
    struct batch *batch = write->context;

    hg_shared_drop(write);
    on_answer(batch);
}

/* Its message; or, if that has yet to be created, its application; or NULL. */
static struct hg_write *make_write(struct hg_api_call *call, struct entry *entry, bool *creating)
{
    struct hg_publication publication = {
        .body = entry->body,
        .id = entry->id,
        .created_ms = hg_id_time(entry->id),
        .subjects = &call->subjects,
        .claim = call->idempotency.asked ? &entry->claim : NULL,
    };
    struct hg_write *write = hg_batch_publish(call->view, publication, &entry->refusal);

    if (entry->refusal.status != 404)
        return write;
    if (hg_json_get(entry->body, "application")) {
        hg_refusal_clear(&entry->refusal);
        write = hg_batch_supply(call->view, entry->body, &entry->refusal);
        *creating = *creating || write;
    } else if (*creating) {
        hg_refusal_clear(&entry->refusal); /* it may be there in the next round */
    }
    return write;
}

static void commit_record(struct batch *batch)
{
    struct hg_api_call *call = batch->call;
    struct hg_write *write = hg_write_new("", HG_NEVER);

    call->idempotency.memo = (struct hg_bytes){"", 0};
    hg_idempotency_claim(&call->idempotency, 202, call->idempotency.memo, write);
    batch->unanswered++;
    hg_link_commit(call->view->link, write, on_record_committed, batch);
}

static void commit_round(struct hg_api_call *call)
{
    struct batch *batch = call->context;
    size_t bytes = 0;
    bool creating = false;

    batch->unanswered = 1; /* so that the round cannot end while it is being made */
    for (size_t i = 0; i < batch->count && bytes < ROUND_BYTES; i++) {
        struct entry *entry = &batch->entries[i];
        struct hg_write *write = is_settled(entry) ? NULL : make_write(call, entry, &creating);

        if (!write)
            continue;
        bytes += hg_write_size(write);
        batch->unanswered++;
        hg_operational_commit(call->view, write, on_entry_committed, entry);
    }
    if (bytes > 0 && call->idempotency.asked && !call->idempotency.memo.data)
        commit_record(batch);
    on_answer(batch);
}

static cJSON *show(const struct entry *entry)
{
    cJSON *result = entry->stored ? cJSON_CreateObject() : hg_reply_show_refusal(&entry->refusal);

    hg_json_set_integer(result, "status", entry->stored ? 202 : entry->refusal.status);
    if (entry->stored) {
        hg_json_set_text(result, "id", hg_id_format(NULL, entry->id).text);
        hg_json_set_time(result, "timestamp", hg_id_time(entry->id));
    }
    return result;
}

/* 202 means stored, so a batch has it only if every entry does. */
static void reply(struct batch *batch)
{
    cJSON *body = cJSON_CreateObject();
    cJSON *results = cJSON_AddArrayToObject(body, "results");
    size_t stored = 0;
    size_t unavailable = 0;

    for (size_t i = 0; i < batch->count; i++) {
        const struct entry *entry = &batch->entries[i];

        stored += entry->stored;
        unavailable += entry->refusal.status == 503;
        cJSON_AddItemToArray(results, show(entry));
    }
    if (unavailable < batch->count) {
        hg_call_reply(batch->call, stored == batch->count ? 202 : 207, body);
        return;
    }
    cJSON_Delete(body);
    hg_refuse(&batch->call->refusal, 503, "unavailable", "%s", batch->entries->refusal.text);
    hg_call_refuse(batch->call);
}

static void begin_round(struct batch *batch)
{
    struct hg_api_call *call = batch->call;
    bool ended = true;

    batch->rounds++;
    hg_subjects_clear(&call->subjects);
    for (size_t i = 0; i < batch->count; i++) {
        struct entry *entry = &batch->entries[i];

        if (!is_settled(entry) && batch->rounds > ROUND_LIMIT)
            hg_refuse(&entry->refusal, 503, "unavailable",
                      "the application is being changed by too many others; try again");
        if (!is_settled(entry))
            hg_batch_want(call->view, entry->body, &call->subjects);
        ended = ended && is_settled(entry);
    }
    if (ended)
        reply(batch);
    else
        hg_call_read_subjects(call, commit_round);
}

static void clear_refusals(struct hg_api_call *call)
{
    struct batch *batch = call->context;

    for (size_t i = 0; i < batch->count; i++)
        hg_refusal_clear(&batch->entries[i].refusal);
}

void hg_batch_create(struct hg_api_call *call)
{
    if (!hg_fields_edit(call->view, hg_batch_fields, NULL, call->body, HG_EDIT_CREATE,
                        &call->refusal)) {
        hg_call_refuse(call);
        return;
    }

    cJSON *list = hg_json_get(call->body, "messages");
    size_t count = (size_t)cJSON_GetArraySize(list);
    struct batch *batch =
        hg_arena_allocate(&call->arena, sizeof *batch + count * sizeof(struct entry));
    int64_t now = hg_clock_now();

    batch->call = call;
    for (cJSON *body = list->child; body; body = body->next, batch->count++) {
        struct entry *entry = &batch->entries[batch->count];

        *entry = (struct entry){.batch = batch, .body = body, .id = hg_id_make(now)};
        if (call->idempotency.asked)
            entry->claim = hg_idempotency_part(&call->idempotency, batch->count, &entry->id);
    }
    call->context = batch;
    call->clear = clear_refusals;
    begin_round(batch);
}
