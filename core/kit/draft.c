/* Drafts live in the trial's arena, and the trial remembers each group so that it can be undone. */
#include "kit/draft.h"

#include "base/clock.h"
#include "base/id.h"
#include "kit/describe.h"

#include <string.h>

/* Returns a copy of an array of pointers, with `item` at its end. */
static const void *append(struct hg_trial *trial, const void *array, size_t *count, void *item)
{
    void **longer = hg_arena_allocate(&trial->arena, (*count + 1) * sizeof item);
    if (*count > 0)
        memcpy(longer, array, *count * sizeof item);
    longer[(*count)++] = item;
    return longer;
}

/* Adds a copy of `draft` to one of a group's arrays, and yields it. */
#define ADD(trial, array, count, draft)                                                           \
    ((array) =                                                                                    \
         append(trial, array, &(count), hg_arena_copy(&(trial)->arena, &(draft), sizeof(draft))), \
     (void *)(array)[(count)-1])

const char *hg_draft_lane(struct hg_trial *trial, const char *endpoint)
{
    return hg_arena_format(&trial->arena, "%s/%s", trial->application, endpoint);
}

struct hg_group *hg_draft_group(struct hg_trial *trial)
{
    struct hg_group *group = hg_arena_allocate(&trial->arena, sizeof *group);
    group->scope = trial->application;
    group->catalog_version = HG_NEVER;
    group->slot = HG_DRAFT_SLOT;
    hg_buffer_add(&trial->groups, &group, sizeof(struct hg_group *));
    return group;
}

struct hg_message *hg_draft_message(struct hg_trial *trial, struct hg_group *group)
{
    struct hg_message message = {
        .id = hg_trial_name(trial, 'm', hg_id_make(trial->call.now_ms)),
        .application = group->scope,
        .created_ms = trial->call.now_ms,
        .event_type = "kit.tried",
        .payload = HG_TEXT_BYTES("{\"n\":1234}"),
        .payload_expires_ms = HG_NEVER,
        .history_expires_ms = HG_NEVER,
    };
    return group->message = hg_arena_copy(&trial->arena, &message, sizeof message);
}

struct hg_delivery *hg_draft_delivery(struct hg_trial *trial, struct hg_group *group,
                                      int64_t sequence, const char *endpoint)
{
    struct hg_delivery delivery = {
        .sequence = sequence,
        .endpoint = endpoint,
        .lane = hg_draft_lane(trial, endpoint),
        .envelope = "",
        .next_ms = trial->call.now_ms,
    };
    return ADD(trial, group->deliveries, group->delivery_count, delivery);
}

struct hg_job *hg_draft_job(struct hg_trial *trial, struct hg_group *group, int64_t sequence,
                            const char *endpoint)
{
    struct hg_job job = {
        .lane = hg_draft_lane(trial, endpoint),
        .name.sequence = sequence,
        .endpoint = endpoint,
        .due_ms = trial->call.now_ms,
    };
    return ADD(trial, group->jobs, group->job_count, job);
}

struct hg_attempt *hg_draft_attempt(struct hg_trial *trial, struct hg_group *group,
                                    int64_t sequence, const char *endpoint)
{
    struct hg_attempt attempt = {
        .id = hg_trial_name(trial, 't', hg_id_make(trial->call.now_ms)),
        .sequence = sequence,
        .endpoint = endpoint,
        .started_ms = trial->call.now_ms,
        .duration_ms = 12,
        .status = 200,
        .url = "https://receiver.example/",
        .note = "",
        .response = HG_TEXT_BYTES("ok"),
    };
    return ADD(trial, group->attempts, group->attempt_count, attempt);
}

struct hg_record *hg_draft_record(struct hg_trial *trial, struct hg_group *group, const char *name,
                                  const char *document)
{
    struct hg_record record = {group->scope, name, {document, document ? strlen(document) : 0}};
    return ADD(trial, group->records, group->record_count, record);
}

struct hg_key *hg_draft_key(struct hg_trial *trial, struct hg_group *group,
                            const struct hg_key *same)
{
    const char *value = hg_arena_text(&trial->arena, hg_id_format("", hg_id_make(0)).text);
    struct hg_key key = {
        .hash = same ? same->hash : hg_trial_name(trial, 'k', HG_ID_HASH_TEXTS(value)),
        .value = {value, strlen(value)},
        .expires_ms = trial->call.now_ms + HG_HOUR,
    };
    return ADD(trial, group->keys, group->key_count, key);
}

struct hg_erasure *hg_draft_erasure(struct hg_trial *trial, struct hg_group *group,
                                    enum hg_erasure_extent extent, int64_t sequence)
{
    struct hg_erasure erasure = {.extent = extent, .sequence = sequence};
    return ADD(trial, group->erasures, group->erasure_count, erasure);
}

struct hg_job *hg_draft_revision(struct hg_trial *trial, struct hg_group *group,
                                 const struct hg_job *job, int64_t due_ms)
{
    struct hg_job next = *job;
    next.revision++;
    next.attempts++;
    next.due_ms = due_ms;
    return ADD(trial, group->jobs, group->job_count, next);
}

struct hg_publish hg_draft_publish(struct hg_trial *trial, const char *endpoint, int64_t due_ms)
{
    struct hg_publish publish = {.group = hg_draft_group(trial)};
    publish.message = hg_draft_message(trial, publish.group);
    publish.delivery = hg_draft_delivery(trial, publish.group, 0, endpoint);
    publish.job = hg_draft_job(trial, publish.group, 0, endpoint);
    publish.delivery->next_ms = publish.job->due_ms = due_ms;
    return publish;
}

struct hg_publish hg_trial_publish(struct hg_trial *trial, const char *endpoint, int64_t due_ms)
{
    struct hg_publish publish = hg_draft_publish(trial, endpoint, due_ms);
    hg_trial_store(trial, publish.group);
    return publish;
}

/* The writes are the trial's own, and constant only to the queue. */
static void spread_sequence(const struct hg_group *group)
{
    int64_t sequence = group->message->sequence;
    for (size_t i = 0; i < group->delivery_count; i++)
        ((struct hg_delivery *)group->deliveries[i])->sequence = sequence;
    for (size_t i = 0; i < group->job_count; i++)
        ((struct hg_job *)group->jobs[i])->name.sequence = sequence;
    for (size_t i = 0; i < group->attempt_count; i++)
        ((struct hg_attempt *)group->attempts[i])->sequence = sequence;
}

void hg_trial_commit(struct hg_trial *trial, struct hg_group *const *groups, size_t count)
{
    HG_CALL(trial, writer, commit, groups, count);
    for (size_t i = 0; i < count; i++)
        if (groups[i]->message && groups[i]->status == HG_GROUP_STORED)
            spread_sequence(groups[i]);
}

void hg_expect_status(struct hg_trial *trial, const char *what, const struct hg_group *group,
                      enum hg_group_status status)
{
    HG_EXPECT(trial, group->status == status, "%s was %s, and should be %s", what,
              hg_describe_status(group->status), hg_describe_status(status));
}

void hg_expect_commit(struct hg_trial *trial, const char *what, struct hg_group *group,
                      enum hg_group_status status)
{
    group->status = 0;
    if (hg_queue_can_finish(trial->node->queue, group))
        HG_CALL(trial, finisher, commit, &group, 1);
    else
        hg_trial_commit(trial, &group, 1);
    hg_expect_status(trial, what, group, status);
}

void hg_trial_store(struct hg_trial *trial, struct hg_group *group)
{
    hg_expect_commit(trial, "a sound group", group, HG_GROUP_STORED);
}

static struct hg_group *draft_undoing(struct hg_trial *trial, const struct hg_group *done)
{
    trial->application = done->scope;
    struct hg_group *group = hg_draft_group(trial);
    if (done->message)
        hg_draft_erasure(trial, group, HG_ERASE_MESSAGE, done->message->sequence);
    for (size_t i = 0; i < done->record_count; i++)
        hg_draft_record(trial, group, done->records[i]->name, NULL)->scope =
            done->records[i]->scope;
    for (size_t i = 0; i < done->key_count; i++)
        hg_draft_key(trial, group, done->keys[i])->action = HG_KEY_RELEASE;
    return group;
}

void hg_draft_undo_all(struct hg_trial *trial)
{
    size_t count = trial->groups.size / sizeof(struct hg_group *);
    if (count > 0 && trial->nodes[0].writer) {
        struct hg_group **groups =
            hg_arena_copy(&trial->arena, trial->groups.data, trial->groups.size);
        for (size_t i = 0; i < count; i++)
            groups[i] = draft_undoing(trial, groups[i]);
        hg_session_commit(trial->nodes[0].writer, hg_trial_call(trial), groups, count);
    }
    for (size_t i = 0; i < HG_COUNT(trial->nodes); i++) {
        struct hg_trial_node *node = &trial->nodes[i];
        struct hg_leases leases = {.release = UINT64_MAX, .leaving = true};
        if (node->upkeep && hg_queue_is_shared(node->queue))
            hg_session_lease(node->upkeep, hg_trial_call(trial), &leases);
    }
}
