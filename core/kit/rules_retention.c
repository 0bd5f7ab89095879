/* Erasures, sweep() and maintain(). */
#include "kit/rules.h"

/* A message with an attempt. */
struct tried {
    struct hg_publish sent;
    struct hg_attempt *attempt;
};

static struct tried write_tried(struct hg_trial *trial, int64_t payload_expires_ms,
                                int64_t history_expires_ms, bool has_job)
{
    struct tried tried = {.sent = hg_draft_publish(trial, "a", HG_TRIAL_NOW)};
    tried.sent.message->payload_expires_ms = payload_expires_ms;
    tried.sent.message->history_expires_ms = history_expires_ms;
    tried.sent.group->job_count = has_job;
    tried.attempt = hg_draft_attempt(trial, tried.sent.group, 0, "a");
    hg_trial_store(trial, tried.sent.group);
    return tried;
}

static void expect_content(struct hg_trial *trial, struct tried tried, bool payload, bool response)
{
    struct hg_message message = *tried.sent.message;
    struct hg_attempt attempt = *tried.attempt;
    if (!payload)
        message.payload = (struct hg_bytes){0};
    if (!response)
        attempt.response = (struct hg_bytes){0};
    hg_trial_list(trial, (struct hg_query){.subject = HG_SUBJECT_ATTEMPTS,
                                           .attempt_id = &attempt.id,
                                           .with_payloads = true,
                                           .with_responses = true});
    hg_expect_row(trial, 0, (struct hg_row){.message = &message, .attempt = &attempt});
}

static void erase(struct hg_trial *trial, enum hg_erasure_extent extent, struct tried tried)
{
    struct hg_group *group = hg_draft_group(trial);
    struct hg_erasure *erasure = hg_draft_erasure(trial, group, extent, tried.attempt->sequence);
    if (extent == HG_ERASE_RESPONSE)
        erasure->attempt = tried.attempt->id;
    hg_trial_store(trial, group);
}

static void erases_content(struct hg_trial *trial)
{
    struct tried first = write_tried(trial, HG_NEVER, HG_NEVER, true), second = first;
    struct tried other = write_tried(trial, HG_NEVER, HG_NEVER, false);
    struct hg_group *group = hg_draft_group(trial);
    second.attempt = hg_draft_attempt(trial, group, first.attempt->sequence, "a");
    hg_trial_store(trial, group);

    erase(trial, HG_ERASE_RESPONSE, first);
    expect_content(trial, first, true, false);
    expect_content(trial, second, true, true);
    erase(trial, HG_ERASE_CONTENT, first);
    expect_content(trial, second, false, false);
    expect_content(trial, other, true, true);

    struct hg_fetch fetch = {.lane = first.sent.job->lane, .max_jobs = 1, .max_bytes = 1};
    HG_CALL(trial, writer, fetch, (struct hg_fetch *[]){&fetch}, 1, 1);
    hg_expect_rows(trial, "fetching a job whose payload is erased", "m1/a+0");
}

static void erases_messages(struct hg_trial *trial)
{
    struct tried gone = write_tried(trial, HG_NEVER, HG_NEVER, true);
    write_tried(trial, HG_NEVER, HG_NEVER, false);
    hg_trial_use_application(trial, "y");
    erase(trial, HG_ERASE_MESSAGE, gone);
    hg_trial_use_application(trial, "x");
    trial->context = "after an erasure in another application";
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m1 m2");
    trial->context = NULL;

    erase(trial, HG_ERASE_MESSAGE, gone);
    erase(trial, HG_ERASE_MESSAGE, gone);
    erase(trial, HG_ERASE_CONTENT, gone);
    erase(trial, HG_ERASE_RESPONSE, gone);
    int64_t sequence = gone.attempt->sequence;
    struct hg_group *late[] = {hg_draft_group(trial), hg_draft_group(trial), hg_draft_group(trial),
                               hg_draft_group(trial)};
    hg_draft_delivery(trial, late[0], sequence, "a");
    hg_draft_job(trial, late[1], sequence, "a");
    hg_draft_revision(trial, late[2], gone.sent.job, HG_NEVER);
    hg_draft_attempt(trial, late[3], sequence, "a");
    for (size_t i = 0; i < HG_COUNT(late); i++)
        hg_expect_commit(trial, "a write for an erased message", late[i], HG_GROUP_SUPERSEDED);

    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m2");
    hg_expect_stored(trial, HG_SUBJECT_DELIVERIES, "m2/a");
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "");
    hg_expect_stored(trial, HG_SUBJECT_ATTEMPTS, "t2");
    HG_CALL(trial, writer, scan, trial->prefix, 9);
    hg_expect_rows(trial, "scan()", "");
}

static void sweeps_messages(struct hg_trial *trial)
{
    const int64_t now = HG_TRIAL_NOW;
    struct tried kept = write_tried(trial, HG_NEVER, HG_NEVER, false);
    struct tried slow = write_tried(trial, now + 30, now + 40, false);
    struct tried quick = write_tried(trial, now + 10, HG_NEVER, false);
    write_tried(trial, HG_NEVER, now + 20, false);

    hg_trial_sweep(trial, now + 9);
    expect_content(trial, quick, true, true);
    hg_trial_sweep(trial, now + 21);
    expect_content(trial, quick, false, false);
    expect_content(trial, slow, true, true);
    hg_expect_stored(trial, HG_SUBJECT_DELIVERIES, "m1/a m2/a m3/a");
    hg_trial_sweep(trial, now + 31);
    expect_content(trial, slow, false, false);
    hg_trial_sweep(trial, now + 41);
    expect_content(trial, kept, true, true);
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m1 m3");
    hg_expect_stored(trial, HG_SUBJECT_ATTEMPTS, "t1 t3");
}

static void spares_messages_with_jobs(struct hg_trial *trial)
{
    enum { SPARED = 250 }; /* more than a step of the sweep, so that they could block it */
    const int64_t now = HG_TRIAL_NOW, next_day = now + INT64_C(86400000);
    struct tried content = write_tried(trial, now + 1, HG_NEVER, true);
    struct hg_group *groups[SPARED], *done = hg_draft_group(trial);
    hg_draft_revision(trial, done, content.sent.job, HG_NEVER);
    struct hg_job *jobs[SPARED];
    for (size_t i = 0; i < SPARED; i++) {
        struct hg_publish sent = hg_draft_publish(trial, "a", now);
        sent.message->payload_expires_ms = sent.message->history_expires_ms = now + 1;
        groups[i] = sent.group;
        jobs[i] = sent.job;
    }
    hg_trial_commit(trial, groups, SPARED);
    struct tried behind = write_tried(trial, now + 2, HG_NEVER, false);

    hg_trial_sweep(trial, now + 3);
    expect_content(trial, content, true, true);
    expect_content(trial, behind, false, false);
    hg_trial_list(trial, (struct hg_query){.subject = HG_SUBJECT_JOBS});
    hg_expect_number(trial, "the number of jobs", (int64_t)trial->row_count, SPARED + 1);

    /* A queue may put off its next look at a message that it has spared. */
    for (size_t i = 0; i < SPARED; i++)
        hg_draft_revision(trial, done, jobs[i], HG_NEVER);
    hg_trial_store(trial, done);
    hg_trial_sweep(trial, next_day);
    expect_content(trial, content, false, false);
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m1 m252");
}

static void sweeps_keys(struct hg_trial *trial)
{
    struct hg_group *group = hg_draft_group(trial), *renewal = hg_draft_group(trial);
    struct hg_id hashes[3];
    for (size_t i = 0; i < HG_COUNT(hashes); i++) {
        struct hg_key *key = hg_draft_key(trial, group, NULL);
        key->expires_ms = i == 2 ? HG_NEVER : HG_TRIAL_NOW + 10;
        hashes[i] = key->hash;
    }
    hg_draft_key(trial, renewal, group->keys[1])->action = HG_KEY_REPLACE;
    hg_trial_store(trial, group);
    hg_trial_store(trial, renewal);
    hg_trial_sweep(trial, HG_TRIAL_NOW + 11);
    HG_CALL(trial, reader, read_keys, hashes, HG_COUNT(hashes));
    hg_expect_set(trial, "read_keys()", "k2 k3");
}

static void maintains_harmlessly(struct hg_trial *trial)
{
    hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    int64_t wait_ms = -1;
    HG_CALL(trial, upkeep, maintain, &wait_ms);
    HG_EXPECT(trial, wait_ms >= 0, "maintain() did not say how long to wait");
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "m1/a+0");
}

const struct hg_rule hg_retention_rules[] = {
    {"an erasure takes one response, or a message's content, and no more", erases_content, 0},
    {"an erased message takes all that is its, and refuses late writes", erases_messages, 0},
    {"sweep() erases content and history, each at its time", sweeps_messages, 0},
    {"sweep() spares a message until it has no job", spares_messages_with_jobs, 0},
    {"sweep() leaves keys that have not expired", sweeps_keys, 0},
    {"maintain() says when to call again, and loses nothing", maintains_harmlessly, 0},
    {0},
};
