#include "queue-model.h"

#include "base/id.h"

#include <string.h>

enum { GROUPS_A_ROUND = 900, QUESTIONS_A_ROUND = 60, KEYS = 20000 };

static const char *const applications[] = {"x", "x", "x", "y"};
static const char *const endpoints[] = {"a", "a", "b", "c"};
static const char *const event_types[] = {"paid", "paid", "paid", "failed", "refunded"};
static const char *const labels[] = {"common", "rare", "rarer"};

#define PICK(array) (array)[rig_draw((int)HG_COUNT(array))]
#define ONE_IN(count) (rig_draw(count) == 0)

struct model {
    struct rig *subject, *memory;
    const struct model_plan *plan;
    int64_t now_ms;
    int published, attempts;
    struct {
        const char *application;
        struct hg_id id;
    } messages[MODEL_ROUNDS * GROUPS_A_ROUND + 1]; /* by sequence */
    struct hg_id attempt_ids[MODEL_ROUNDS * GROUPS_A_ROUND];
};

/* Mostly about now, and seldom long ago, as for an event that waited elsewhere. */
static int64_t draw_time(struct model *model)
{
    return model->now_ms - rig_draw(ONE_IN(8000) ? 30000 : 1000);
}

static int64_t draw_past(struct model *model)
{
    return RIG_NOW + rig_draw((int)(model->now_ms - RIG_NOW));
}

static int draw_sequence(struct model *model)
{
    return model->published -
           rig_draw(ONE_IN(2) ? HG_MIN(model->published, 500) : model->published);
}

static void add_delivery(struct rig *rig, struct hg_group *group, int sequence,
                         const char *endpoint)
{
    const char *lane = hg_arena_format(&rig->arena, "%s/%s", group->scope, endpoint);
    struct hg_delivery *delivery =
        RIG_NEW(rig, hg_delivery, sequence, endpoint, lane, "",
                (enum hg_delivery_status)rig_draw(HG_DELIVERY_STATUSES), rig_draw(9));
    struct hg_job *job = RIG_NEW(rig, hg_job, lane, {sequence, ONE_IN(9)}, endpoint,
                                 .due_ms = RIG_NOW + rig_draw(60000));

    if (sequence && ONE_IN(2)) {
        job->revision = 1;
        job->due_ms = ONE_IN(4) ? job->due_ms : HG_NEVER;
    }
    group->deliveries = RIG_ONE(rig, delivery);
    group->delivery_count = 1;
    group->jobs = RIG_ONE(rig, job);
    group->job_count = ONE_IN(3);
}

static struct hg_group *draw_publish(struct model *model)
{
    struct rig *rig = model->subject;
    struct hg_group *group = RIG_NEW(rig, hg_group, .scope = PICK(applications));
    struct hg_key *key =
        RIG_NEW(rig, hg_key, rig_hash(rig_draw(KEYS)), {"v", 1}, model->now_ms + rig_draw(20000),
                ONE_IN(9) ? (enum hg_key_action)rig_draw(3) : HG_KEY_CLAIM);
    int64_t created_ms = draw_time(model);

    group->message =
        RIG_NEW(rig, hg_message, .id = hg_id_make(created_ms), .application = group->scope,
                .created_ms = created_ms, .event_type = PICK(event_types), .labels = labels,
                .label_count = ONE_IN(50) ? (size_t)rig_draw(4) : !ONE_IN(9), .attributes = {"", 0},
                .payload = {"{}", 2}, .payload_expires_ms = created_ms + rig_draw(60000),
                .history_expires_ms = ONE_IN(4) ? created_ms + rig_draw(40000) : HG_NEVER);
    group->keys = RIG_ONE(rig, key);
    group->key_count = 1;
    add_delivery(rig, group, 0, PICK(endpoints));
    return group;
}

static struct hg_group *draw_change(struct model *model)
{
    struct rig *rig = model->subject;
    int sequence = draw_sequence(model);
    const char *endpoint = PICK(endpoints);
    struct hg_group *group =
        RIG_NEW(rig, hg_group,
                .scope = ONE_IN(50) ? PICK(applications) : model->messages[sequence].application);
    int64_t started_ms = draw_time(model);
    struct hg_id id = model->attempt_ids[model->attempts++] = hg_id_make(started_ms);
    struct hg_attempt *attempt = RIG_NEW(rig, hg_attempt, id, sequence, endpoint, started_ms, 1,
                                         (enum hg_outcome)rig_draw(3), rig_draw(600), false, "url",
                                         "", {"ok", (size_t)rig_draw(3)});
    struct hg_erasure *erasure =
        RIG_NEW(rig, hg_erasure, (enum hg_erasure_extent)rig_draw(3), sequence, id);

    add_delivery(rig, group, sequence, endpoint);
    if (group->deliveries[0]->status != HG_DELIVERY_SUCCEEDED &&
        attempt->outcome == HG_OUTCOME_SUCCESS)
        attempt->outcome = HG_OUTCOME_STATUS;
    group->attempts = RIG_ONE(rig, attempt);
    group->attempt_count = 1;
    group->erasures = RIG_ONE(rig, erasure);
    group->erasure_count = ONE_IN(20);
    return group;
}

/* Calls an operation on both queues, which must emit the same rows. */
#define BOTH(model, ...)                                                          \
    (RIG_DO((model)->subject, __VA_ARGS__), RIG_DO((model)->memory, __VA_ARGS__), \
     assert_string_equal((model)->subject->rows.data, (model)->memory->rows.data))

static void write_round(struct model *model)
{
    struct hg_group *groups[GROUPS_A_ROUND], expected[GROUPS_A_ROUND];

    for (size_t i = 0; i < GROUPS_A_ROUND; i++)
        groups[i] = model->published == 0 || ONE_IN(2) ? draw_publish(model) : draw_change(model);
    RIG_DO(model->memory, writer, commit, groups, GROUPS_A_ROUND);
    for (size_t i = 0; i < GROUPS_A_ROUND; i++)
        expected[i] = *groups[i];
    model->plan->commit(model->subject, model->memory, groups, GROUPS_A_ROUND);
    for (size_t i = 0; i < GROUPS_A_ROUND; i++) {
        assert_int_equal(groups[i]->status, expected[i].status);
        if (groups[i]->message && groups[i]->status == HG_GROUP_STORED) {
            model->messages[++model->published].application = groups[i]->scope;
            model->messages[model->published].id = groups[i]->message->id;
        }
    }
    hg_arena_clear(&model->subject->arena);
}

static const struct hg_id *draw_attempt(struct model *model, int rarity)
{
    return model->attempts && ONE_IN(rarity) ? &model->attempt_ids[rig_draw(model->attempts)]
                                             : NULL;
}

static void compare_list(struct model *model)
{
    struct hg_query query = {
        .subject = (enum hg_subject)rig_draw(HG_SUBJECT_ATTEMPTS + 1),
        .application = PICK(applications),
        .descending = ONE_IN(2),
        .limit = 1 + (size_t)rig_draw(40),
        .with_payloads = ONE_IN(2),
        .with_responses = ONE_IN(2),
        .message_id = ONE_IN(15) ? &model->messages[draw_sequence(model)].id : NULL,
        .after_sequence = ONE_IN(3) ? rig_draw(model->published) : 0,
        .before_sequence = ONE_IN(3) ? draw_sequence(model) : 0,
        .event_types = &event_types[rig_draw(4)],
        .event_type_count = ONE_IN(2) ? (size_t)rig_draw(3) : 0,
        .labels = &labels[rig_draw(2)],
        .label_count = ONE_IN(2) ? (size_t)rig_draw(3) : 0,
        .since_ms = ONE_IN(4) ? draw_past(model) : 0,
        .until_ms = ONE_IN(4) ? draw_past(model) : 0,
    };

    if (query.subject != HG_SUBJECT_MESSAGES && ONE_IN(2))
        query.endpoint = PICK(endpoints);
    if (query.subject == HG_SUBJECT_ATTEMPTS) {
        query.attempt_id = draw_attempt(model, 9);
        query.after_attempt = draw_attempt(model, 3);
        query.before_attempt = draw_attempt(model, 3);
        query.outcomes = (uint32_t)rig_draw(8);
        query.status_classes = (uint32_t)rig_draw(64);
    } else if (query.subject != HG_SUBJECT_MESSAGES) {
        query.delivery_statuses = (uint32_t)rig_draw(1 << HG_DELIVERY_STATUSES);
    }
    BOTH(model, reader, list, &query);
}

static void compare_count(struct model *model)
{
    int64_t found[HG_DELIVERY_STATUSES], expected[HG_DELIVERY_STATUSES];
    struct hg_query query = {.application = PICK(applications),
                             .endpoint = PICK(endpoints),
                             .since_ms = ONE_IN(2) ? draw_past(model) : 0,
                             .until_ms = ONE_IN(2) ? draw_past(model) : 0};

    RIG_DO(model->subject, reader, count, &query, found);
    RIG_DO(model->memory, reader, count, &query, expected);
    assert_memory_equal(found, expected, sizeof found);
}

static void compare_work(struct model *model)
{
    struct hg_fetch fetch = {.lane = "x/a", .in_order = ONE_IN(2), .max_jobs = 20, .max_bytes = 99};
    struct hg_id hash = rig_hash(rig_draw(KEYS));
    struct hg_totals found, expected;

    BOTH(model, writer, fetch, &(struct hg_fetch *){&fetch}, 1, 99);
    BOTH(model, writer, scan, "", 9);
    BOTH(model, reader, page_keys, &hash, 200);
    RIG_DO(model->subject, reader, totals, &found);
    RIG_DO(model->memory, reader, totals, &expected);
    assert_memory_equal(&found, &expected, sizeof found);
}

void run_model(struct rig *subject, const struct model_plan *plan)
{
    struct model *model = hg_allocate(sizeof *model);

    model->plan = plan;
    rig_open(model->subject = subject);
    rig_open(model->memory = rig_memory("1GiB"));
    for (int round = 1; round <= plan->rounds; round++) {
        subject->call.now_ms = model->memory->call.now_ms = model->now_ms = RIG_NOW + round * 1000L;
        write_round(model);
        plan->tend(subject, model->memory);
        for (int i = 0; i < QUESTIONS_A_ROUND; i++)
            compare_list(model);
        for (int i = 0; i < QUESTIONS_A_ROUND / 10; i++)
            compare_count(model);
        compare_work(model);
    }
    rig_free(subject);
    rig_free(model->memory);
    free(model);
}
