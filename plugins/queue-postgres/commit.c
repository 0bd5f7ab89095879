/*
 * Turns groups inside out for commit_groups(): where a group has some writes of each kind, a round
 * has one array for each kind, holding those of all its groups.
 */
#include "queue-postgres/commit.h"

#include "common/allocate.h"
#include "queue-postgres/rounds.h"
#include "queue-postgres/session.h"

#include <string.h>

/* As take_turn() has them. */
enum turn { TO_ADD = 1, TO_FINISH = 2, FOR_ANYTHING = 3 };

/* Writes a group's elements of one of a round's arrays. */
typedef void part_writer(struct hg_wire *wire, const struct hg_group *group, struct hg_owner owner);

static void write_premise(struct hg_wire *wire, const struct hg_group *group, struct hg_owner owner)
{
    if (group->catalog_version == HG_NEVER && group->lease == 0)
        return;
    struct hg_nest outer = hg_shape_open(wire, owner);
    hg_wire_bigint(wire, group->catalog_version);
    hg_wire_bigint(wire, group->lease);
    hg_wire_close(wire, outer);
}

/* `checked` is a sequence that need not be mentioned again. */
static void mention(struct hg_wire *wire, struct hg_owner owner, int64_t sequence, int64_t *checked)
{
    if (sequence == *checked)
        return;
    struct hg_nest outer = hg_shape_open(wire, owner);
    hg_wire_bigint(wire, *checked = sequence);
    hg_wire_close(wire, outer);
}

static void write_mentions(struct hg_wire *wire, const struct hg_group *group,
                           struct hg_owner owner)
{
    if (group->message)
        return;
    int64_t checked = HG_NEVER;
    if (group->job_count > 0 && group->jobs[0]->revision != 0)
        checked = group->jobs[0]->name.sequence;
    for (size_t i = 0; i < group->job_count; i++)
        mention(wire, owner, group->jobs[i]->name.sequence, &checked);
    for (size_t i = 0; i < group->delivery_count; i++)
        mention(wire, owner, group->deliveries[i]->sequence, &checked);
    for (size_t i = 0; i < group->attempt_count; i++)
        mention(wire, owner, group->attempts[i]->sequence, &checked);
}

static void write_message(struct hg_wire *wire, const struct hg_group *group, struct hg_owner owner)
{
    if (group->message)
        hg_shape_write(wire, &hg_message_shape, owner, group->message);
}

static void write_first_deliveries(struct hg_wire *wire, const struct hg_group *group,
                                   struct hg_owner owner)
{
    for (size_t i = 0; group->message && i < group->delivery_count; i++)
        hg_shape_write(wire, &hg_delivery_shape, owner, group->deliveries[i]);
}

static void write_later_deliveries(struct hg_wire *wire, const struct hg_group *group,
                                   struct hg_owner owner)
{
    for (size_t i = 0; !group->message && i < group->delivery_count; i++)
        hg_shape_write(wire, &hg_delivery_shape, owner, group->deliveries[i]);
}

static void write_replaced_jobs(struct hg_wire *wire, const struct hg_group *group,
                                struct hg_owner owner)
{
    for (size_t i = 0; i < group->job_count; i++)
        if (group->jobs[i]->revision != 0)
            hg_shape_write(wire, &hg_job_shape, owner, group->jobs[i]);
}

static void write_written_jobs(struct hg_wire *wire, const struct hg_group *group,
                               struct hg_owner owner)
{
    for (size_t i = 0; i < group->job_count; i++)
        if (group->jobs[i]->revision == 0 || group->jobs[i]->due_ms != HG_NEVER)
            hg_shape_write(wire, &hg_job_shape, owner, group->jobs[i]);
}

static void write_attempts(struct hg_wire *wire, const struct hg_group *group,
                           struct hg_owner owner)
{
    for (size_t i = 0; i < group->attempt_count; i++)
        hg_shape_write(wire, &hg_attempt_shape, owner, group->attempts[i]);
}

static void write_records(struct hg_wire *wire, const struct hg_group *group, struct hg_owner owner)
{
    for (size_t i = 0; i < group->record_count; i++)
        hg_shape_write(wire, &hg_record_shape, owner, group->records[i]);
}

static void write_keys(struct hg_wire *wire, const struct hg_group *group, struct hg_owner owner)
{
    for (size_t i = 0; i < group->key_count; i++)
        hg_shape_write(wire, &hg_key_shape, owner, group->keys[i]);
}

static void write_erasures(struct hg_wire *wire, const struct hg_group *group,
                           struct hg_owner owner)
{
    for (size_t i = 0; i < group->erasure_count; i++)
        hg_shape_write(wire, &hg_erasure_shape, owner, group->erasures[i]);
}

static void write_intake_move(struct hg_wire *wire, const struct hg_group *group,
                              struct hg_owner owner)
{
    if (group->intake_action == HG_INTAKE_NONE)
        return;
    const char *reason = group->intake_action == HG_INTAKE_REJECT ? group->intake->rejection : "";
    struct hg_nest outer = hg_shape_open(wire, owner);
    hg_wire_integer(wire, (int32_t)group->intake_action);
    hg_wire_bigint(wire, group->intake->number);
    hg_wire_bytes(wire, HG_PG_BYTEA, reason, strlen(reason));
    hg_wire_close(wire, outer);
}

static void write_round(struct hg_wire *wire, struct hg_group *const *groups, size_t first,
                        size_t end)
{
    /* In the order of the members of the type `round`. */
    static part_writer *const parts[] = {
        write_premise,          write_mentions,      write_message,      write_first_deliveries,
        write_later_deliveries, write_replaced_jobs, write_written_jobs, write_attempts,
        write_records,          write_keys,          write_erasures,     write_intake_move,
    };
    struct hg_nest rounds = hg_wire_open_composite(wire);
    for (size_t part = 0; part < HG_COUNT(parts); part++) {
        struct hg_nest round = hg_wire_open_array(wire, HG_PG_OWN);
        for (size_t i = first; i < end; i++) {
            struct hg_owner owner = {(int32_t)i + 1, groups[i]->scope, groups[i]->message != NULL};
            parts[part](wire, groups[i], owner);
        }
        hg_wire_close(wire, round);
    }
    hg_wire_close(wire, rounds);
}

static void write_groups(struct hg_wire *wire, struct hg_group *const *groups, size_t count)
{
    struct hg_nest outer = hg_wire_open_array(wire, HG_PG_INTEGER);
    for (size_t i = 0; i < count; i++)
        hg_wire_integer(wire, groups[i]->slot);
    hg_wire_close(wire, outer);

    outer = hg_wire_open_array(wire, HG_PG_BIGINT);
    for (size_t i = 0; i < count; i++)
        hg_wire_bigint(wire, groups[i]->message ? groups[i]->message->created_ms : 0);
    hg_wire_close(wire, outer);

    outer = hg_wire_open_array(wire, HG_PG_TEXT);
    for (size_t i = 0; i < count; i++)
        hg_wire_text(wire, groups[i]->message ? groups[i]->message->event_type : "");
    hg_wire_close(wire, outer);

    outer = hg_wire_open_array(wire, HG_PG_OWN);
    for (size_t first = 0, end; first < count; first = end) {
        end = first + hg_round_length(groups + first, count - first);
        write_round(wire, groups, first, end);
    }
    hg_wire_close(wire, outer);
}

static bool commit(struct hg_pg_session *session, struct hg_call *call,
                   struct hg_group *const *groups, size_t count, enum turn turn)
{
    enum { CATALOG, BASE, VERDICTS };
    struct hg_wire *wire = &session->arguments;
    hg_wire_id(wire, &session->node->id);
    hg_wire_text(wire, session->node->pgmq);
    hg_wire_bigint(wire, call->now_ms);
    hg_wire_bigint(wire, call->timeout_ms);
    hg_wire_integer(wire, (int32_t)turn);
    write_groups(wire, groups, count);

    int64_t *numbers = hg_allocate((VERDICTS + count) * sizeof *numbers);
    bool committed = hg_pg_call(session, call, "commit_groups", numbers, VERDICTS + count);
    call->catalog_version = numbers[CATALOG];
    for (size_t i = 0; committed && i < count; i++) {
        groups[i]->status = (enum hg_group_status)numbers[VERDICTS + i];
        if (groups[i]->message && groups[i]->status == HG_GROUP_STORED)
            groups[i]->message->sequence = numbers[BASE] + (int64_t)i + 1;
    }
    free(numbers);
    return committed;
}

bool hg_pg_commit(void *opened, struct hg_call *call, struct hg_group *const *groups, size_t count)
{
    enum turn turn = TO_ADD;
    for (size_t i = 0; i < count; i++)
        if (!groups[i]->message || groups[i]->erasure_count > 0)
            turn = FOR_ANYTHING;
    return commit(opened, call, groups, count, turn);
}

bool hg_pg_finish(void *opened, struct hg_call *call, struct hg_group *const *groups, size_t count)
{
    return commit(opened, call, groups, count, TO_FINISH);
}
