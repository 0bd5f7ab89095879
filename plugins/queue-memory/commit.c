/* A group is checked, room is made for it, and then it is written, which cannot fail. */
#include "queue-memory/operations.h"

#include <string.h>

/* A generous guess at any row, apart from its content. */
enum { ROW_SIZE = 512 };

static bool is_superseded(struct hg_memory *memory, const struct hg_group *group)
{
    struct hg_scope *scope = group->message ? NULL : hg_find_scope(memory, group->scope);

    /* This queue has no intake, so any event that the group names is gone. */
    bool gone = group->intake_action != HG_INTAKE_NONE;

    for (size_t i = 0; i < group->job_count; i++) {
        const struct hg_job *job = group->jobs[i];
        struct hg_stored_job *stored =
            job->revision != 0 && scope ? hg_find_job(memory, job->lane, job->name) : NULL;

        gone |= job->revision != 0 && (!stored || stored->row.revision != job->revision - 1);
    }
    if (group->message)
        return gone;
    for (size_t i = 0; i < group->job_count; i++)
        gone |= !hg_find_message(scope, group->jobs[i]->name.sequence);
    for (size_t i = 0; i < group->delivery_count; i++)
        gone |= !hg_find_message(scope, group->deliveries[i]->sequence);
    for (size_t i = 0; i < group->attempt_count; i++)
        gone |= !hg_find_message(scope, group->attempts[i]->sequence);
    return gone;
}

static struct hg_key *find_taken_key(struct hg_memory *memory, const struct hg_group *group,
                                     int64_t now_ms)
{
    for (size_t i = 0; i < group->key_count; i++) {
        const struct hg_key *key = group->keys[i];
        struct hg_stored_key *stored =
            key->action == HG_KEY_CLAIM ? hg_find_key(memory, &key->hash) : NULL;

        if (stored && stored->row.expires_ms > now_ms)
            return &stored->row;
    }
    return NULL;
}

/* Or 0 for a group that may not be refused. */
static size_t room_needed(const struct hg_group *group)
{
    const struct hg_message *message = group->message;
    size_t size = 0;

    if (message)
        size += ROW_SIZE * (2 + group->delivery_count + group->job_count) + message->payload.size +
                message->attributes.size;
    for (size_t i = 0; message && i < message->label_count; i++)
        size += sizeof(char *) + strlen(message->labels[i]) + 1;
    for (size_t i = 0; i < group->record_count; i++)
        if (group->records[i]->document.data)
            size += ROW_SIZE + group->records[i]->document.size;
    for (size_t i = 0; i < group->key_count; i++)
        if (group->keys[i]->action != HG_KEY_RELEASE)
            size += ROW_SIZE + group->keys[i]->value.size;
    return size;
}

static void warn_of_fullness(struct hg_memory *memory)
{
    memory->host->log(memory->host, HG_LOG_WARNING,
                      "the memory queue is full of pending work, and refuses more: raise "
                      "queue.max_size, now %zu bytes",
                      memory->max_size);
}

static void write_group(struct hg_memory *memory, const struct hg_group *group)
{
    struct hg_stored_message *own =
        group->message ? hg_write_message(memory, group->scope, group->message) : NULL;
    struct hg_scope *scope = own ? own->scope : hg_find_scope(memory, group->scope);

    if (own)
        group->message->sequence = own->row.sequence;
    for (size_t i = 0; i < group->delivery_count; i++)
        hg_write_delivery(memory,
                          own ? own : hg_find_message(scope, group->deliveries[i]->sequence),
                          group->deliveries[i]);
    for (size_t i = 0; i < group->job_count; i++)
        hg_write_job(memory, own ? own : hg_find_message(scope, group->jobs[i]->name.sequence),
                     group->jobs[i]);
    for (size_t i = 0; i < group->attempt_count; i++)
        hg_write_attempt(memory, own ? own : hg_find_message(scope, group->attempts[i]->sequence),
                         group->attempts[i]);
    memory->catalog_version += group->record_count > 0;
    for (size_t i = 0; i < group->record_count; i++)
        hg_write_record(memory, group->records[i]);
    for (size_t i = 0; i < group->key_count; i++)
        hg_write_key(memory, own, group->keys[i]);

    /* An erasure may take the scope with it, so each looks afresh. */
    for (size_t i = 0; i < group->erasure_count; i++) {
        const struct hg_erasure *erasure = group->erasures[i];
        struct hg_stored_message *message =
            hg_find_message(hg_find_scope(memory, group->scope),
                            own ? group->message->sequence : erasure->sequence);

        if (message)
            hg_erase(memory, message, erasure->extent, &erasure->attempt);
    }
}

static bool is_stale(struct hg_memory *memory, const struct hg_group *group)
{
    struct hg_scope *scope = group->catalog_version < memory->catalog_version
                                 ? hg_find_scope(memory, group->scope)
                                 : NULL;

    return scope && scope->catalog_version > group->catalog_version;
}

static enum hg_group_status apply(struct hg_memory *memory, struct hg_call *call,
                                  const struct hg_group *group, size_t index)
{
    if (is_stale(memory, group))
        return HG_GROUP_STALE;
    if (is_superseded(memory, group))
        return HG_GROUP_SUPERSEDED;

    struct hg_key *taken = find_taken_key(memory, group, call->now_ms);
    size_t needed = room_needed(group);

    if (taken) {
        call->emit(call, &(struct hg_row){.index = index, .key = taken});
        return HG_GROUP_CONFLICT;
    }
    if (needed > 0 && !hg_make_room(memory, needed)) {
        warn_of_fullness(memory);
        return HG_GROUP_FULL;
    }

    /* Making room may have forgotten a message that the group refers to. */
    if (needed > 0 && is_superseded(memory, group))
        return HG_GROUP_SUPERSEDED;
    write_group(memory, group);
    hg_make_room(memory, 0);
    return HG_GROUP_STORED;
}

bool hg_memory_commit(void *session, struct hg_call *call, struct hg_group *const *groups,
                      size_t count)
{
    struct hg_memory *memory = hg_memory_enter(session);

    for (size_t i = 0; i < count; i++)
        groups[i]->status = apply(memory, call, groups[i], i);
    return hg_memory_leave(memory, call);
}
