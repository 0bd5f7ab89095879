/* What only some queues have: leases and poll() between two nodes, and an intake. */
#include "kit/rules.h"

#include "base/clock.h"
#include "base/text.h"

static struct hg_leases lease(struct hg_trial *trial, size_t node, struct hg_leases leases)
{
    hg_trial_use_node(trial, node);
    if (leases.duration_ms == 0)
        leases.duration_ms = HG_MINUTE;
    HG_CALL(trial, upkeep, lease, &leases);
    return leases;
}

static struct hg_leases take_all(struct hg_trial *trial, size_t node)
{
    return lease(trial, node, (struct hg_leases){.wanted = HG_SLOTS});
}

static int64_t held(struct hg_leases leases)
{
    int64_t count = 0;
    for (size_t slot = 0; slot < HG_SLOTS; slot++)
        count += leases.tokens[slot] != 0;
    return count;
}

static struct hg_news poll(struct hg_trial *trial, size_t node)
{
    struct hg_news news = {0};
    hg_trial_use_node(trial, node);
    HG_CALL(trial, writer, poll, &news);
    return news;
}

static void shares_slots(struct hg_trial *trial)
{
    struct hg_leases first = lease(trial, 0, (struct hg_leases){.wanted = 40});
    hg_expect_number(trial, "the number of slots taken", held(first), 40);
    struct hg_leases second = take_all(trial, 1);
    hg_expect_number(trial, "the number of nodes", second.nodes, first.nodes + 1);
    struct hg_leases renewed = lease(trial, 0, (struct hg_leases){.wanted = 1});
    for (size_t slot = 0; slot < HG_SLOTS; slot++) {
        HG_EXPECT(trial, !first.tokens[slot] != !second.tokens[slot],
                  "slot %zu is not held by exactly one node", slot);
        hg_expect_number(trial, "a renewed token", renewed.tokens[slot], first.tokens[slot]);
    }

    struct hg_leases left =
        lease(trial, 0, (struct hg_leases){.release = UINT64_MAX, .leaving = true});
    hg_expect_number(trial, "the number of slots held after releasing all", held(left), 0);
    second = take_all(trial, 1);
    hg_expect_number(trial, "the number of slots taken over", held(second), HG_SLOTS);
    hg_expect_number(trial, "the number of nodes after one left", second.nodes, first.nodes);
    for (size_t slot = 0; slot < HG_SLOTS; slot++)
        HG_EXPECT(trial, second.tokens[slot] != first.tokens[slot], "a token was used again");

    second = lease(trial, 1, (struct hg_leases){.release = UINT64_C(1) << 63, .leaving = true});
    HG_EXPECT(trial, held(second) == HG_SLOTS - 1 && second.tokens[63] == 0,
              "a leaving node must keep all but the slots that it releases");
    hg_expect_number(trial, "the number of slots free", held(take_all(trial, 0)), 1);
}

static void fences_old_tokens(struct hg_trial *trial)
{
    struct hg_leases old =
        lease(trial, 0, (struct hg_leases){.wanted = HG_SLOTS, .duration_ms = 50});
    struct hg_group *group = hg_draft_group(trial);
    group->lease = old.tokens[HG_DRAFT_SLOT];
    hg_draft_record(trial, group, "r", "1");
    hg_expect_commit(trial, "a group with the slot's token", group, HG_GROUP_STORED);

    int64_t give_up_ms = hg_clock_monotonic() + 10 * HG_SECOND;
    struct hg_leases taken;
    while (held(taken = take_all(trial, 1)) < HG_SLOTS)
        HG_EXPECT(trial, hg_clock_monotonic() < give_up_ms, "a lease of 50 ms did not expire");
    hg_expect_number(trial, "the number of nodes after one expired", taken.nodes, old.nodes);

    trial->call.now_ms = hg_clock_now() + HG_DAY;
    hg_expect_number(trial, "the number of slots taken by a node whose clock is fast",
                     held(take_all(trial, 0)), 0);
    group->catalog_version = 0;
    hg_expect_commit(trial, "a stale group with an old token", group, HG_GROUP_FENCED);
}

static void polls_for_work(struct hg_trial *trial)
{
    take_all(trial, 0);
    poll(trial, 0);
    hg_trial_use_node(trial, 1);
    struct hg_publish sent = hg_draft_publish(trial, "a", HG_TRIAL_NOW + 5);
    hg_draft_record(trial, sent.group, "r", "1");
    hg_trial_store(trial, sent.group);
    int64_t version = trial->call.catalog_version;
    poll(trial, 1);
    hg_expect_rows(trial, "poll() on a node with no slot", "");

    HG_EXPECT(trial, poll(trial, 0).clock_ms > HG_TRIAL_NOW, "poll() does not give its own clock");
    hg_expect_rows(trial, "poll() after another node's publish", "a");
    struct hg_lane_summary lane = {sent.job->lane, trial->application, "a", 0};
    hg_expect_row(trial, 0, (struct hg_row){.lane = &lane});
    HG_EXPECT(trial, trial->rows[0].number <= sent.job->due_ms, "a lane is due after its job");
    hg_expect_number(trial, "the version after poll()", trial->call.catalog_version, version);
    hg_trial_publish(trial, "b", HG_TRIAL_NOW);
    poll(trial, 0);
    hg_expect_rows(trial, "poll() after the node's own publish", "");

    hg_trial_use_node(trial, 1);
    struct hg_group *resend = hg_draft_group(trial);
    hg_draft_job(trial, resend, sent.message->sequence, "a")->name.resend = 1;
    hg_trial_store(trial, resend);
    poll(trial, 0);
    hg_expect_rows(trial, "poll() after another node's resend", "a");
    hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m1 m2 m3");
}

static struct hg_group *draft_intake(struct hg_trial *trial, enum hg_intake_action action,
                                     int64_t number)
{
    struct hg_intake intake = {.number = number};
    if (action == HG_INTAKE_REJECT)
        intake.rejection = "it is on trial";
    struct hg_group *group = hg_draft_group(trial);
    group->intake_action = action;
    group->intake = hg_arena_copy(&trial->arena, &intake, sizeof intake);
    return group;
}

static void supersedes_unknown_events(struct hg_trial *trial)
{
    for (enum hg_intake_action action = HG_INTAKE_ACCEPT; action <= HG_INTAKE_DISCARD; action++)
        hg_expect_commit(trial, "a group for an event that is not there",
                         draft_intake(trial, action, INT64_MAX), HG_GROUP_SUPERSEDED);
}

static void expect_events(struct hg_trial *trial, const char *waiting, const char *rejected)
{
    enum { PLENTY = 1000 };
    HG_CALL(trial, reader, read_intake, HG_INTAKE_REJECTED, 0, PLENTY, SIZE_MAX);
    hg_expect_rows(trial, "reading rejected events", rejected);
    HG_CALL(trial, writer, read_intake, HG_INTAKE_WAITING, 0, PLENTY, SIZE_MAX);
    hg_expect_rows(trial, "reading waiting events", waiting);
}

/* Makes e1, e2 and e3 wait, and gives their numbers. */
static void produce_events(struct hg_trial *trial, int64_t numbers[3])
{
    bool shared = hg_queue_is_shared(trial->node->queue);
    if (shared)
        take_all(trial, 0);
    for (int i = 1; i <= 3; i++)
        HG_EXPECT(
            trial,
            trial->subject->produce(hg_arena_format(&trial->arena, "%se%d", trial->prefix, i)),
            "the producer failed");
    HG_EXPECT(trial, !shared || poll(trial, 0).intake, "poll() does not tell of waiting events");
    expect_events(trial, "e1 e2 e3", "");
    for (size_t i = 0; i < 3; i++)
        numbers[i] = trial->rows[i].number;
}

static void accepts_events(struct hg_trial *trial)
{
    int64_t numbers[3];
    produce_events(trial, numbers);
    HG_CALL(trial, writer, read_intake, HG_INTAKE_WAITING, 0, 2, SIZE_MAX);
    hg_expect_number(trial, "the number of events within a limit", (int64_t)trial->emitted, 2);
    HG_CALL(trial, writer, read_intake, HG_INTAKE_WAITING, 0, 2, 1);
    hg_expect_number(trial, "the number of events within a byte", (int64_t)trial->emitted, 1);

    struct hg_group *groups[4];
    for (size_t i = 0; i < HG_COUNT(groups); i++)
        hg_draft_message(trial, groups[i] = draft_intake(trial, HG_INTAKE_ACCEPT, numbers[i % 3]));
    hg_draft_key(trial, groups[1], hg_draft_key(trial, groups[0], NULL));
    hg_trial_commit(trial, groups, HG_COUNT(groups));
    hg_expect_status(trial, "an event accepted twice", groups[3], HG_GROUP_SUPERSEDED);
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m1 m3");
    expect_events(trial, "e2", "");
    hg_trial_store(trial, draft_intake(trial, HG_INTAKE_ACCEPT, numbers[1]));
    expect_events(trial, "", "");
}

static void keeps_rejected_events(struct hg_trial *trial)
{
    int64_t numbers[3];
    struct hg_totals before, totals;
    HG_CALL(trial, reader, totals, &before);
    produce_events(trial, numbers);
    const char *waiting = trial->rows[0].description;
    hg_expect_commit(trial, "discarding a waiting event",
                     draft_intake(trial, HG_INTAKE_DISCARD, numbers[0]), HG_GROUP_SUPERSEDED);
    HG_COMMIT(trial, draft_intake(trial, HG_INTAKE_REJECT, numbers[0]),
              draft_intake(trial, HG_INTAKE_REJECT, numbers[1]),
              draft_intake(trial, HG_INTAKE_ACCEPT, numbers[2]));
    expect_events(trial, "", "e1 e2");
    HG_CALL(trial, reader, totals, &totals);
    hg_expect_number(trial, "the number rejected", totals.rejected, before.rejected + 2);

    HG_CALL(trial, reader, read_intake, HG_INTAKE_REJECTED, numbers[0] - 1, 1, SIZE_MAX);
    hg_expect_rows(trial, "reading one rejected event", "e1");
    const char *expected = hg_arena_format(&trial->arena, "%s, rejected: it is on trial", waiting);
    HG_EXPECT(trial, hg_text_equal(trial->rows[0].description, expected),
              "a rejected event is %s\nbut should be %s", trial->rows[0].description, expected);
    HG_CALL(trial, reader, read_intake, HG_INTAKE_REJECTED, numbers[0], 1, SIZE_MAX);
    hg_expect_rows(trial, "reading the rejected event after it", "e2");
    HG_CALL(trial, reader, read_intake, HG_INTAKE_REJECTED_DESCENDING, numbers[1] + 1, 2, SIZE_MAX);
    hg_expect_rows(trial, "reading rejected events downward", "e2 e1");

    hg_expect_commit(trial, "accepting a rejected event",
                     draft_intake(trial, HG_INTAKE_ACCEPT, numbers[0]), HG_GROUP_SUPERSEDED);
    HG_COMMIT(trial, draft_intake(trial, HG_INTAKE_RETRY, numbers[0]),
              draft_intake(trial, HG_INTAKE_DISCARD, numbers[1]));
    expect_events(trial, "e1", "");
    hg_trial_store(trial, draft_intake(trial, HG_INTAKE_ACCEPT, trial->rows[0].number));
}

const struct hg_rule hg_sharing_rules[] = {
    {"a slot has one holder, who renews it or hands it over", shares_slots, HG_NEEDS_SHARING},
    {"a lease expires by the queue's clock, and its token is then fenced", fences_old_tokens,
     HG_NEEDS_SHARING},
    {"poll() tells a slot's holder, once, of other nodes' jobs", polls_for_work, HG_NEEDS_SHARING},
    {"a group for an unknown event is superseded", supersedes_unknown_events, HG_NEEDS_INTAKE},
    {"events wait, oldest first, until a stored group accepts them", accepts_events,
     HG_NEEDS_INTAKE | HG_NEEDS_PRODUCER},
    {"a rejected event is kept until it is retried or discarded", keeps_rejected_events,
     HG_NEEDS_INTAKE | HG_NEEDS_PRODUCER},
    {0},
};
