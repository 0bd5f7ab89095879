/* Jobs: their revisions, fetch(), scan() and totals(). */
#include "kit/rules.h"

/* Limits that are zero are lifted. */
static void expect_fetch(struct hg_trial *trial, const char *what, struct hg_fetch fetch,
                         const char *names, int64_t next_ms)
{
    fetch.lane = hg_draft_lane(trial, "a");
    fetch.max_jobs = fetch.max_jobs ? fetch.max_jobs : 100;
    fetch.max_bytes = fetch.max_bytes ? fetch.max_bytes : SIZE_MAX;
    trial->context = what;
    HG_CALL(trial, writer, fetch, (struct hg_fetch *[]){&fetch}, 1, SIZE_MAX);
    hg_expect_rows(trial, "fetch()", names);
    hg_expect_number(trial, "next_ms", fetch.next_ms, next_ms);
    trial->context = NULL;
}

static void resend(struct hg_trial *trial, const struct hg_job *job, int64_t number)
{
    struct hg_group *group = hg_draft_group(trial);
    struct hg_job *copy = hg_draft_job(trial, group, job->name.sequence, job->endpoint);
    copy->name.resend = number;
    copy->due_ms = job->due_ms;
    hg_trial_store(trial, group);
}

static void revises_jobs(struct hg_trial *trial)
{
    struct hg_publish sent = hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    int64_t sequence = sent.message->sequence;
    struct hg_group *result = hg_draft_group(trial);
    struct hg_job *revised = hg_draft_revision(trial, result, sent.job, HG_TRIAL_NOW + 9);
    hg_draft_attempt(trial, result, sequence, "a");
    hg_trial_store(trial, result);
    hg_expect_commit(trial, "a repeated result", result, HG_GROUP_SUPERSEDED);
    hg_expect_stored(trial, HG_SUBJECT_ATTEMPTS, "t1");

    struct hg_group *again = hg_draft_group(trial);
    hg_draft_job(trial, again, sequence, "a");
    hg_expect_commit(trial, "a new job that is there already", again, HG_GROUP_STORED);
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "m1/a+0");
    hg_expect_row(
        trial, 0,
        (struct hg_row){.message = sent.message, .delivery = sent.delivery, .job = revised});

    struct hg_group *removal = hg_draft_group(trial);
    struct hg_job *last = hg_draft_revision(trial, removal, revised, HG_NEVER);
    last->revision++;
    hg_expect_commit(trial, "a result that skips a revision", removal, HG_GROUP_SUPERSEDED);
    last->revision--;
    hg_trial_store(trial, removal);
    hg_expect_commit(trial, "a repeated removal", removal, HG_GROUP_SUPERSEDED);
    hg_expect_stored(trial, HG_SUBJECT_JOBS, "");
    hg_expect_stored(trial, HG_SUBJECT_DELIVERIES, "m1/a");

    hg_trial_store(trial, again);
    expect_fetch(trial, "a job added anew", (struct hg_fetch){0}, "m1/a+0", HG_NEVER);
}

static void fetches_by_due_time(struct hg_trial *trial)
{
    const int64_t now = HG_TRIAL_NOW;
    expect_fetch(trial, "an empty lane", (struct hg_fetch){0}, "", HG_NEVER);
    struct hg_job *m1 = hg_trial_publish(trial, "a", now).job;
    struct hg_job *m2 = hg_trial_publish(trial, "a", now + 7).job;
    struct hg_job *m3 = hg_trial_publish(trial, "a", now - 5).job;
    hg_trial_publish(trial, "a", now - 5);
    hg_trial_publish(trial, "b", now - 9);
    resend(trial, m3, 2);

    expect_fetch(trial, "no limit", (struct hg_fetch){0}, "m3/a+0 m3/a+2 m4/a+0 m1/a+0", now + 7);
    expect_fetch(trial, "three jobs", (struct hg_fetch){.max_jobs = 3}, "m3/a+0 m3/a+2 m4/a+0",
                 now);
    expect_fetch(trial, "the bytes of one payload", (struct hg_fetch){.max_bytes = 10}, "m3/a+0",
                 now - 5);
    expect_fetch(trial, "a byte more", (struct hg_fetch){.max_bytes = 11}, "m3/a+0 m3/a+2",
                 now - 5);
    const struct hg_job_name held[] = {m3->name, m1->name, m2->name};
    expect_fetch(trial, "held jobs",
                 (struct hg_fetch){.held = held, .held_count = HG_COUNT(held), .max_jobs = 2},
                 "m3/a+2 m4/a+0", HG_NEVER);

    struct hg_group *group = hg_draft_group(trial);
    hg_draft_revision(trial, group, m3, now + 8);
    hg_trial_store(trial, group);
    trial->call.now_ms = now + 8;
    expect_fetch(trial, "a rescheduled job", (struct hg_fetch){0},
                 "m3/a+2 m4/a+0 m1/a+0 m2/a+0 m3/a+0", HG_NEVER);
}

static void fetches_in_order(struct hg_trial *trial)
{
    const int64_t now = HG_TRIAL_NOW;
    resend(trial, hg_trial_publish(trial, "a", now).job, 1);
    hg_trial_publish(trial, "a", now - 5);
    struct hg_job *waiting = hg_trial_publish(trial, "a", now + 7).job;
    hg_trial_publish(trial, "a", now - 9);

    struct hg_fetch fetch = {.in_order = true};
    expect_fetch(trial, "no limit", fetch, "m1/a+0 m1/a+1 m2/a+0", now + 7);
    expect_fetch(trial, "two jobs", (struct hg_fetch){.in_order = true, .max_jobs = 2},
                 "m1/a+0 m1/a+1", now - 5);
    fetch.held = &waiting->name;
    fetch.held_count = 1;
    expect_fetch(trial, "a held job", fetch, "m1/a+0 m1/a+1 m2/a+0 m4/a+0", HG_NEVER);
    trial->call.now_ms = now - 1;
    expect_fetch(trial, "a first job that is not due", fetch, "", now);
}

static void fetches_lane_after_lane(struct hg_trial *trial)
{
    struct hg_fetch lanes[3], *fetches[3];
    struct hg_publish last;
    for (size_t i = 0; i < HG_COUNT(lanes); i++) {
        const char *endpoint = (const char *[]){"c", "a", "b"}[i];
        hg_trial_publish(trial, endpoint, HG_TRIAL_NOW - 2);
        last = hg_trial_publish(trial, endpoint, HG_TRIAL_NOW - 1);
        lanes[i] = (struct hg_fetch){.lane = last.job->lane, .max_jobs = 9, .max_bytes = 999};
        fetches[i] = &lanes[i];
    }
    HG_CALL(trial, writer, fetch, fetches, 3, SIZE_MAX);
    hg_expect_rows(trial, "fetching three lanes", "m1/c+0 m2/c+0 m3/a+0 m4/a+0 m5/b+0 m6/b+0");
    hg_expect_row(
        trial, 5,
        (struct hg_row){
            .index = 2, .message = last.message, .delivery = last.delivery, .job = last.job});

    HG_CALL(trial, writer, fetch, fetches, 3, 2 * last.message->payload.size + 1);
    hg_expect_rows(trial, "fetching three payloads", "m1/c+0 m2/c+0 m3/a+0");
    hg_expect_number(trial, "next_ms of a drained lane", lanes[0].next_ms, HG_NEVER);
    hg_expect_number(trial, "next_ms of a lane cut short", lanes[1].next_ms, HG_TRIAL_NOW - 1);
    hg_expect_number(trial, "next_ms of a lane left out", lanes[2].next_ms, HG_TRIAL_NOW - 2);
}

static void scans_lanes(struct hg_trial *trial)
{
    hg_trial_publish(trial, "b", HG_TRIAL_NOW + 50);
    hg_trial_publish(trial, "b", HG_TRIAL_NOW + 20);
    hg_trial_publish(trial, "\xc3\xa9", HG_TRIAL_NOW);
    hg_trial_publish(trial, "Z", HG_TRIAL_NOW);
    struct hg_group *group = hg_draft_group(trial);
    hg_draft_revision(trial, group, hg_trial_publish(trial, "a", HG_TRIAL_NOW).job, HG_NEVER);
    hg_trial_store(trial, group);

    HG_CALL(trial, writer, scan, trial->prefix, 9);
    hg_expect_rows(trial, "scan()", "Z b \xc3\xa9");
    HG_CALL(trial, writer, scan, hg_draft_lane(trial, "Z"), 1);
    hg_expect_rows(trial, "scanning one lane after another", "b");
    struct hg_lane_summary lane = {hg_draft_lane(trial, "b"), trial->application, "b", 0};
    hg_expect_row(trial, 0, (struct hg_row){.lane = &lane});
    HG_EXPECT(trial, trial->rows[0].number <= HG_TRIAL_NOW + 20,
              "a lane is due later than its earliest job");
    HG_CALL(trial, writer, scan, "", 2);
    HG_EXPECT(trial, trial->emitted == 2 && !trial->unsorted,
              "scanning from the start did not give two lanes in order");
}

static void totals_jobs(struct hg_trial *trial)
{
    struct hg_totals before, totals;
    HG_CALL(trial, reader, totals, &before);
    struct hg_job *early = hg_trial_publish(trial, "b", 5).job;
    resend(trial, hg_trial_publish(trial, "a", 7).job, 1);
    HG_CALL(trial, reader, totals, &totals);
    hg_expect_number(trial, "the number of jobs", totals.jobs, before.jobs + 3);
    hg_expect_number(trial, "the earliest due time", totals.earliest_due_ms,
                     HG_MIN(before.earliest_due_ms, 5));

    struct hg_group *group = hg_draft_group(trial);
    hg_draft_revision(trial, group, early, HG_NEVER);
    hg_trial_store(trial, group);
    HG_CALL(trial, reader, totals, &totals);
    hg_expect_number(trial, "the number of jobs left", totals.jobs, before.jobs + 2);
    hg_expect_number(trial, "the earliest due time left", totals.earliest_due_ms,
                     HG_MIN(before.earliest_due_ms, 7));
    HG_EXPECT(trial, (before.jobs == 0) == (before.earliest_due_ms == HG_NEVER),
              "the earliest due time must be HG_NEVER just when there is no job");
}

const struct hg_rule hg_job_rules[] = {
    {"a job moves one revision at a time, so a result is safe to repeat", revises_jobs, 0},
    {"fetch() gives due jobs by due time and name, within its limits", fetches_by_due_time, 0},
    {"an ordered fetch() stops at the first job that is not due", fetches_in_order, 0},
    {"fetch() goes lane after lane until the call's bytes are spent", fetches_lane_after_lane, 0},
    {"scan() gives the lanes that have jobs, bytewise by name", scans_lanes, 0},
    {"totals() counts jobs and finds the earliest", totals_jobs, 0},
    {0},
};
