/* What commit() keeps, how it numbers messages, and how groups stand or fall alone. */
#include "kit/rules.h"

#include <pthread.h>
#include <stdatomic.h>

#define AWKWARD "caf\xc3\xa9 \xf0\x9f\x92\xb3 'a' \"b\" \\ {c,d} %_ NULL\t"

static struct hg_bytes every_byte(struct hg_trial *trial, size_t size)
{
    unsigned char *data = hg_arena_allocate(&trial->arena, size);
    for (size_t i = 0; i < size; i++)
        data[i] = (unsigned char)(i * 7 + i / 256);
    return (struct hg_bytes){data, size};
}

static void keeps_every_member(struct hg_trial *trial)
{
    static const char *const labels[] = {"z", AWKWARD, "a"};
    struct hg_publish sent = hg_draft_publish(trial, "a", HG_TRIAL_NOW - 1);
    sent.message->event_type = sent.delivery->envelope = AWKWARD;
    sent.message->labels = labels;
    sent.message->label_count = HG_COUNT(labels);
    sent.message->attributes = every_byte(trial, 300);
    sent.message->payload = every_byte(trial, 1 << 20);
    sent.message->payload_expires_ms = HG_TRIAL_NOW + 5;
    sent.message->history_expires_ms = HG_TRIAL_NOW + 6;
    sent.delivery->status = HG_DELIVERY_RETRYING;
    sent.job->attempts = 3;
    sent.job->name.resend = INT64_MAX - 1;
    struct hg_attempt *attempt = hg_draft_attempt(trial, sent.group, 0, "a");
    attempt->outcome = HG_OUTCOME_STATUS;
    attempt->status = 503;
    attempt->manual = true;
    attempt->note = AWKWARD "\n";
    attempt->response = every_byte(trial, 4096);
    hg_trial_store(trial, sent.group);

    struct hg_row row = {.message = sent.message};
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m1");
    hg_expect_row(trial, 0, row);
    hg_expect_stored(trial, HG_SUBJECT_ATTEMPTS, "t1");
    hg_expect_row(trial, 0, (struct hg_row){.message = sent.message, .attempt = attempt});
    row.delivery = sent.delivery;
    hg_expect_stored(trial, HG_SUBJECT_DELIVERIES, "m1/a");
    hg_expect_row(trial, 0, row);
    row.job = sent.job;
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "m1/a+9223372036854775806");
    hg_expect_row(trial, 0, row);
    struct hg_fetch fetch = {.lane = sent.job->lane, .max_jobs = 1, .max_bytes = SIZE_MAX};
    HG_CALL(trial, writer, fetch, (struct hg_fetch *[]){&fetch}, 1, SIZE_MAX);
    hg_expect_row(trial, 0, row);
}

static void tells_empty_from_absent(struct hg_trial *trial)
{
    const struct hg_bytes cases[] = {{"", 0}, {NULL, 0}};
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_publish sent = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
        struct hg_attempt *attempt = hg_draft_attempt(trial, sent.group, 0, "a");
        sent.message->payload = attempt->response = cases[i];
        hg_trial_store(trial, sent.group);
        hg_expect_stored(trial, HG_SUBJECT_ATTEMPTS, i == 0 ? "t1" : "t1 t2");
        hg_expect_row(trial, i, (struct hg_row){.message = sent.message, .attempt = attempt});
    }
}

static void numbers_messages_in_order(struct hg_trial *trial)
{
    struct hg_publish drafted_first = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    struct hg_publish second = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    struct hg_publish third = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    HG_COMMIT(trial, third.group, second.group);
    hg_trial_store(trial, drafted_first.group);
    HG_EXPECT(trial, third.message->sequence > 0, "a sequence is not positive");
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m3 m2 m1");

    struct hg_group *erase = hg_draft_group(trial);
    hg_draft_erasure(trial, erase, HG_ERASE_MESSAGE, third.message->sequence);
    hg_draft_erasure(trial, erase, HG_ERASE_MESSAGE, second.message->sequence);
    hg_draft_erasure(trial, erase, HG_ERASE_MESSAGE, drafted_first.message->sequence);
    hg_trial_store(trial, erase);
    struct hg_publish later = hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    HG_EXPECT(trial, later.message->sequence > drafted_first.message->sequence,
              "the sequence of an erased message was used again");
}

static void updates_deliveries(struct hg_trial *trial)
{
    static const struct {
        enum hg_delivery_status status;
        bool takes_effect;
    } writes[] = {
        {HG_DELIVERY_RETRYING, true},  {HG_DELIVERY_FAILED, true},  {HG_DELIVERY_CANCELED, true},
        {HG_DELIVERY_SUCCEEDED, true}, {HG_DELIVERY_FAILED, false}, {HG_DELIVERY_SUCCEEDED, false},
    };
    struct hg_publish sent = hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    struct hg_delivery expected = *sent.delivery;
    for (size_t i = 0; i < HG_COUNT(writes); i++) {
        struct hg_group *group = hg_draft_group(trial);
        struct hg_delivery *write = hg_draft_delivery(trial, group, expected.sequence, "a");
        write->envelope = "another";
        write->status = writes[i].status;
        write->next_ms = HG_NEVER - (int64_t)i;
        hg_trial_store(trial, group);
        if (writes[i].takes_effect) {
            expected.status = write->status;
            expected.next_ms = write->next_ms;
        }
        hg_expect_stored(trial, HG_SUBJECT_DELIVERIES, "m1/a");
        hg_expect_row(trial, 0, (struct hg_row){.message = sent.message, .delivery = &expected});
    }

    struct hg_group *replay = hg_draft_group(trial);
    hg_draft_delivery(trial, replay, expected.sequence, "b");
    hg_draft_job(trial, replay, expected.sequence, "b");
    hg_trial_store(trial, replay);
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "m1/a+0 m1/b+0");
}

static void refuses_a_group_whole(struct hg_trial *trial)
{
    struct hg_publish before = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    struct hg_publish refused = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    struct hg_publish after = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    struct hg_key *taken = hg_draft_key(trial, before.group, NULL);
    struct hg_key *spare = hg_draft_key(trial, refused.group, NULL);
    hg_draft_key(trial, refused.group, taken);
    hg_draft_attempt(trial, refused.group, 0, "a");
    hg_draft_record(trial, refused.group, "r", "1");
    hg_draft_key(trial, after.group, spare);
    HG_COMMIT(trial, before.group, refused.group, after.group);

    hg_expect_status(trial, "the second claim in a commit", refused.group, HG_GROUP_CONFLICT);
    hg_expect_row(trial, 0, (struct hg_row){.index = 1, .key = taken});
    hg_expect_status(trial, "a claim on a refused group's key", after.group, HG_GROUP_STORED);
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "m1/a+0 m3/a+0");
    hg_expect_stored(trial, HG_SUBJECT_ATTEMPTS, "");
    HG_CALL(trial, writer, read_records, 0);
    hg_expect_rows(trial, "read_records()", "");
}

static void applies_groups_in_order(struct hg_trial *trial)
{
    struct hg_publish sent = hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    int64_t sequence = sent.message->sequence;
    struct hg_group *groups[5];
    for (size_t i = 0; i < HG_COUNT(groups); i++)
        groups[i] = hg_draft_group(trial);
    struct hg_job *first = hg_draft_revision(trial, groups[0], sent.job, HG_TRIAL_NOW + 1);
    hg_draft_revision(trial, groups[1], sent.job, HG_TRIAL_NOW + 2);
    struct hg_job *second = hg_draft_revision(trial, groups[2], first, HG_TRIAL_NOW + 3);
    struct hg_delivery *won = hg_draft_delivery(trial, groups[3], sequence, "a");
    won->status = HG_DELIVERY_SUCCEEDED;
    hg_draft_delivery(trial, groups[4], sequence, "a")->status = HG_DELIVERY_FAILED;
    hg_trial_commit(trial, groups, HG_COUNT(groups));
    hg_expect_status(trial, "a result repeated in one commit", groups[1], HG_GROUP_SUPERSEDED);
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "m1/a+0");
    hg_expect_row(trial, 0,
                  (struct hg_row){.message = sent.message, .delivery = won, .job = second});

    struct hg_group *erase = hg_draft_group(trial), *resend = hg_draft_group(trial);
    hg_draft_erasure(trial, erase, HG_ERASE_MESSAGE, sequence);
    hg_draft_job(trial, resend, sequence, "a")->name.resend = 1;
    HG_COMMIT(trial, erase, resend);
    hg_expect_status(trial, "a resend that follows the erasure", resend, HG_GROUP_SUPERSEDED);
}

static void gives_the_first_status(struct hg_trial *trial)
{
    struct hg_publish sent = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    struct hg_key *key = hg_draft_key(trial, sent.group, NULL);
    hg_draft_record(trial, sent.group, "r", "1");
    hg_trial_store(trial, sent.group);

    struct hg_group *group = hg_draft_group(trial);
    hg_draft_key(trial, group, key);
    hg_draft_revision(trial, group, sent.job, HG_NEVER)->revision = 5;
    hg_expect_commit(trial, "a superseded group with a taken key", group, HG_GROUP_SUPERSEDED);
    hg_expect_rows(trial, "a commit with no conflict", "");
    group->catalog_version = 0;
    hg_expect_commit(trial, "a stale and superseded group", group, HG_GROUP_STALE);
}

static void takes_thousands_at_once(struct hg_trial *trial)
{
    enum { MANY = 3000 };
    struct hg_publish *sent = hg_arena_allocate(&trial->arena, MANY * sizeof *sent);
    struct hg_group **groups = hg_arena_allocate(&trial->arena, MANY * sizeof(struct hg_group *));
    for (size_t i = 0; i < MANY; i++) {
        sent[i] = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
        sent[i].message->payload = every_byte(trial, 1 + i % 1500);
        sent[i].message->history_expires_ms = sent[i].message->payload_expires_ms = HG_TRIAL_NOW;
        hg_draft_key(trial, groups[i] = sent[i].group, NULL);
    }
    hg_trial_commit(trial, groups, MANY);

    struct hg_fetch fetch = {.lane = sent->job->lane, .max_jobs = MANY + 1, .max_bytes = SIZE_MAX};
    HG_CALL(trial, writer, fetch, (struct hg_fetch *[]){&fetch}, 1, SIZE_MAX);
    for (size_t i = 0; i < MANY; i++) {
        hg_expect_row(trial, i,
                      (struct hg_row){.message = sent[i].message,
                                      .delivery = sent[i].delivery,
                                      .job = sent[i].job});
        groups[i] = hg_draft_group(trial);
        hg_draft_revision(trial, groups[i], sent[i].job, HG_NEVER);
        hg_draft_attempt(trial, groups[i], sent[i].message->sequence, "a");
        hg_draft_delivery(trial, groups[i], sent[i].message->sequence, "a")->status =
            i == 0 ? HG_DELIVERY_FAILED : HG_DELIVERY_SUCCEEDED;
    }
    hg_trial_commit(trial, groups, MANY);
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "");
    hg_trial_list(trial, (struct hg_query){.subject = HG_SUBJECT_ATTEMPTS});
    hg_expect_number(trial, "the number of attempts", (int64_t)trial->row_count, MANY);
    hg_trial_list(trial, (struct hg_query){.subject = HG_SUBJECT_DELIVERIES,
                                           .descending = true,
                                           .limit = 1,
                                           .delivery_statuses = 1 << HG_DELIVERY_FAILED});
    hg_expect_rows(trial, "looking past thousands for the failed delivery", "m1/a");

    hg_trial_sweep(trial, HG_TRIAL_NOW + 1);
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "");
}

enum { RACED_GROUPS = 60 };

struct race {
    struct hg_session *writer;
    struct hg_call call;
    struct hg_group *groups[RACED_GROUPS];
    atomic_size_t committed;
    atomic_bool over;
};

static void ignore_row(struct hg_call *call, const struct hg_row *row)
{
    (void)call;
    (void)row;
}

static void *commit_one_by_one(void *argument)
{
    struct race *race = argument;
    while (race->committed < RACED_GROUPS &&
           hg_session_commit(race->writer, &race->call, &race->groups[race->committed], 1))
        race->committed++;
    race->over = true;
    return NULL;
}

static void shows_whole_groups(struct hg_trial *trial)
{
    struct race race = {.writer = trial->node->writer, .call = trial->call};
    for (size_t i = 0; i < RACED_GROUPS; i++) {
        race.groups[i] = hg_draft_publish(trial, "a", HG_TRIAL_NOW).group;
        hg_draft_delivery(trial, race.groups[i], 0, "b");
    }
    race.call.emit = ignore_row;
    pthread_t thread;
    HG_EXPECT(trial, pthread_create(&thread, NULL, commit_one_by_one, &race) == 0,
              "the kit could not start a thread");

    /* The trial must not end while the thread runs. */
    struct hg_query query = {
        .subject = HG_SUBJECT_DELIVERIES, .application = trial->application, .limit = 1000};
    const char *fault = NULL;
    while (!race.over && !fault) {
        size_t committed = race.committed;
        if (!hg_session_list(trial->node->reader, hg_trial_call(trial), &query))
            fault = hg_session_error(trial->node->reader);
        else if (trial->row_count % 2 != 0)
            fault = "it saw half a group";
        else if (trial->row_count < 2 * committed)
            fault = "it missed a commit that had returned";
    }
    pthread_join(thread, NULL);
    HG_EXPECT(trial, !fault, "list() beside commit(): %s", fault);
    HG_EXPECT(trial, race.committed == RACED_GROUPS, "commit() beside list(): %s",
              hg_session_error(race.writer));
}

static void survives_closing(struct hg_trial *trial)
{
    struct hg_publish kept = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    hg_draft_record(trial, kept.group, "r", "1");
    struct hg_key *key = hg_draft_key(trial, kept.group, NULL);
    hg_trial_store(trial, kept.group);
    int64_t version = trial->call.catalog_version;
    struct hg_publish erased = hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    struct hg_group *group = hg_draft_group(trial);
    hg_draft_erasure(trial, group, HG_ERASE_MESSAGE, erased.message->sequence);
    hg_trial_store(trial, group);

    hg_trial_close_node(trial->node);
    hg_trial_use_node(trial, 0);
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "m1/a+0");
    HG_CALL(trial, writer, read_records, 0);
    hg_expect_rows(trial, "read_records()", "r");
    hg_expect_number(trial, "the catalogue's version", trial->call.catalog_version, version);
    HG_CALL(trial, reader, read_keys, &key->hash, 1);
    hg_expect_rows(trial, "read_keys()", "k1");
    HG_EXPECT(trial,
              hg_trial_publish(trial, "a", HG_TRIAL_NOW).message->sequence >
                  erased.message->sequence,
              "a sequence was used again after opening");
}

const struct hg_rule hg_commit_rules[] = {
    {"every member and every byte is read back as it was written", keeps_every_member, 0},
    {"empty bytes stay empty, and absent ones absent", tells_empty_from_absent, 0},
    {"sequences grow in commit order, and none is used twice", numbers_messages_in_order, 0},
    {"a delivery changes only its status and next time, until it succeeds", updates_deliveries, 0},
    {"a refused group leaves nothing, and disturbs no other", refuses_a_group_whole, 0},
    {"each group of a commit sees those before it", applies_groups_in_order, 0},
    {"where several statuses apply, the first is given", gives_the_first_status, 0},
    {"thousands of messages are stored, fetched, settled and swept", takes_thousands_at_once, 0},
    {"a read sees every finished commit, and never half a group", shows_whole_groups, 0},
    {"what was stored is there when the queue opens again", survives_closing, HG_NEEDS_DURABILITY},
    {0},
};
