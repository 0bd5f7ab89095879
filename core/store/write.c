#include "store/write.h"

#define APPEND(arena, items, count, item)                                         \
    do {                                                                          \
        const void **grown = hg_arena_extend(arena, items, count, sizeof *grown); \
        grown[(count)++] = (item);                                                \
        (items) = (void *)grown;                                                  \
    } while (0)

struct hg_write *hg_write_new(const char *scope, int64_t catalog_version)
{
    struct hg_write *write = hg_shared_new(sizeof *write);

    write->group.scope = hg_arena_text(&write->shared.arena, scope);
    write->group.catalog_version = catalog_version;
    write->group.slot = hg_write_slot(scope);
    return write;
}

/* FNV-1a, folded so that every bit of the hash counts. */
int32_t hg_write_slot(const char *scope)
{
    uint32_t hash = 2166136261U;

    for (; *scope; scope++)
        hash = (hash ^ (unsigned char)*scope) * 16777619U;
    return (int32_t)((hash ^ hash >> 16) % HG_SLOTS);
}

void hg_write_add(struct hg_write *write, const struct hg_row *row)
{
    struct hg_arena *arena = &write->shared.arena;
    struct hg_group *group = &write->group;
    struct hg_row copy = hg_row_copy(arena, row);

    if (copy.message)
        group->message = (struct hg_message *)copy.message;
    if (copy.delivery)
        APPEND(arena, group->deliveries, group->delivery_count, copy.delivery);
    if (copy.job)
        APPEND(arena, group->jobs, group->job_count, copy.job);
    if (copy.attempt)
        APPEND(arena, group->attempts, group->attempt_count, copy.attempt);
    if (copy.record)
        APPEND(arena, group->records, group->record_count, copy.record);
    if (copy.key)
        APPEND(arena, group->keys, group->key_count, copy.key);
    if (copy.intake)
        group->intake = copy.intake;
}

void hg_write_add_erasure(struct hg_write *write, const struct hg_erasure *erasure)
{
    struct hg_arena *arena = &write->shared.arena;

    APPEND(arena, write->group.erasures, write->group.erasure_count,
           hg_arena_copy(arena, erasure, sizeof *erasure));
}

size_t hg_write_size(const struct hg_write *write)
{
    enum { ROW = 256 };
    const struct hg_group *group = &write->group;
    size_t size = ROW * (1 + group->job_count + group->record_count + group->erasure_count);

    for (size_t i = 0; i < group->attempt_count; i++)
        size += group->attempts[i]->response.size;
    return size + (group->message ? group->message->payload.size : 0);
}
