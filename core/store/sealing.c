#include "store/sealing.h"

#include "base/log.h"
#include "store/write.h"

#include <string.h>

enum { COMMIT_RECORDS = 2000 }; /* and the rest of the last one's scope */

bool hg_sealing_open(struct hg_keyring *keyring, struct hg_rows *records, struct hg_error *error)
{
    return hg_keyring_follow(keyring, records, error) && hg_keyring_unseal(keyring, records, error);
}

bool hg_sealing_commit(struct hg_keyring *keyring, struct hg_session *session, struct hg_call *call,
                       struct hg_group *const *groups, size_t count)
{
    struct swap {
        struct hg_group *group;
        const struct hg_record *const *plain;
    } *swaps = NULL;
    size_t swap_count = 0;
    struct hg_arena arena = {0};

    for (size_t i = 0; i < count; i++) {
        struct hg_group *group = groups[i];

        if (group->record_count == 0)
            continue;

        const struct hg_record **sealed =
            hg_arena_allocate(&arena, group->record_count * sizeof(void *));
        for (size_t j = 0; j < group->record_count; j++)
            sealed[j] = hg_keyring_seal(keyring, group->records[j], &arena);
        swaps = hg_arena_extend(&arena, swaps, swap_count, sizeof *swaps);
        swaps[swap_count++] = (struct swap){group, group->records};
        group->records = sealed;
    }

    bool committed = hg_session_commit(session, call, groups, count);

    for (size_t i = 0; i < swap_count; i++)
        swaps[i].group->records = swaps[i].plain;
    hg_arena_clear(&arena);
    return committed;
}

static int compare_scopes(const void *a, const void *b)
{
    return strcmp(((const struct hg_row *)a)->record->scope,
                  ((const struct hg_row *)b)->record->scope);
}

/*
 * Stores plain records, but not those of a scope that has changed since `version`. A scope goes in
 * one group, since its first would make a second stale.
 */
static bool reseal(struct hg_keyring *keyring, struct hg_session *session, struct hg_rows *records,
                   int64_t version, struct hg_error *error)
{
    const struct hg_row *rows = records->items;
    bool stored = true;

    qsort(records->items, records->count, sizeof *rows, compare_scopes);
    for (size_t at = 0; stored && at < records->count;) {
        struct hg_group *groups[COMMIT_RECORDS];
        struct hg_task task = {0};
        size_t count = 0;

        for (size_t end = HG_MIN(at + COMMIT_RECORDS, records->count); at < end;) {
            struct hg_write *write = hg_write_new(rows[at].record->scope, version);

            do
                hg_write_add(write, &rows[at++]);
            while (at < records->count && compare_scopes(&rows[at - 1], &rows[at]) == 0);
            write->group.scrub = at == records->count;
            groups[count++] = &write->group;
        }
        hg_task_begin(&task);
        stored = hg_sealing_commit(keyring, session, &task.call, groups, count) ||
                 hg_fail(error, "cannot write the catalogue: %s", hg_session_error(session));
        for (size_t i = 0; i < count; i++) {
            if (stored && groups[i]->status == HG_GROUP_FULL)
                stored = hg_fail(error, "cannot write the catalogue: the queue is full");
            hg_shared_drop(HG_CONTAINER(groups[i], struct hg_write, group));
        }
    }
    return stored;
}

/* Sets `stored`, unless another node's ring came first. */
static bool store_ring(struct hg_session *session, struct hg_task *task,
                       const struct hg_record *ring, bool *stored, struct hg_error *error)
{
    struct hg_write *write = hg_write_new(ring->scope, task->call.catalog_version);

    hg_write_add(write, &(struct hg_row){.record = ring});
    write->group.scrub = task->rows.count == 0; /* else reseal() will, if there is need */

    bool committed =
        hg_session_commit(session, &task->call, &(struct hg_group *){&write->group}, 1);
    bool full = write->group.status == HG_GROUP_FULL;

    *stored = committed && write->group.status == HG_GROUP_STORED;
    hg_shared_drop(write);
    if (!committed || full)
        return hg_fail(error, "cannot store the encryption keys: %s",
                       committed ? "the queue is full" : hg_session_error(session));
    if (*stored)
        hg_log(HG_LOG_INFO, "the queue now opens with each encryption_key given, and no other");
    return true;
}

/* If any record is not current, leaves only those, and returns true. */
static bool select_outdated(const struct hg_keyring *keyring, struct hg_rows *records)
{
    size_t count = 0;

    for (size_t i = 0; i < records->count; i++)
        if (!hg_keyring_is_current(keyring, records->items[i].record))
            records->items[count++] = records->items[i];
    if (count > 0)
        records->count = count;
    return count > 0;
}

/* The ring is stored only once, or two nodes with different keys could take turns for ever. */
bool hg_sealing_settle(struct hg_keyring *keyring, struct hg_session *session, struct hg_task *task,
                       struct hg_error *error)
{
    struct hg_rows *records = &task->rows;

    for (bool ring_stored = false;; hg_rows_clear(records)) {
        hg_task_begin(task);
        if (!hg_session_read_records(session, &task->call, 0))
            return hg_fail(error, "cannot read the catalogue: %s", hg_session_error(session));
        if (!hg_keyring_follow(keyring, records, error))
            return false;

        const struct hg_record *ring =
            ring_stored ? NULL : hg_keyring_revise(keyring, &records->arena);
        if (ring) {
            if (!store_ring(session, task, ring, &ring_stored, error))
                return false;
            continue;
        }

        bool outdated = select_outdated(keyring, records);
        if (!hg_keyring_unseal(keyring, records, error))
            return false;
        if (!outdated)
            return true;
        hg_log(HG_LOG_INFO, "encrypting %zu records under a new key", records->count);
        if (!reseal(keyring, session, records, task->call.catalog_version, error))
            return false;
    }
}
