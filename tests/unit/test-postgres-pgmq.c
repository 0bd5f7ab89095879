/* The queue beside the real pgmq. That is no distribution package, so scripts/test runs this. */
#include "database.h"

#include <stdio.h>

static void try_pgmq(struct hg_trial *trial)
{
    lead(trial);
    tidy(trial);
    SQL("SELECT pgmq.send('events', '{\"app\": \"%se0\"}', delay => 3600)", trial->prefix);
    expect_waiting(trial, "");
    SQL("SELECT pgmq.send('events', '{\"app\": \"%se1\"}')", trial->prefix);
    SQL("UPDATE pgmq.q_events SET enqueued_at = '2001-09-09 01:46:40.123+00'");
    publish_on(user, trial->prefix, "e2");
    SQL("SELECT pg_sleep(0.002)");
    SQL("SELECT pgmq.send('events', '{\"app\": \"%se3\"}')", trial->prefix);

    const char *document = hg_arena_format(&arena, "{\"app\": \"%se1\"}", trial->prefix);
    struct hg_intake first = {.created_ms = HG_TRIAL_NOW + 123,
                              .document = {document, strlen(document)}};
    expect_waiting(trial, "e1 e2 e3");
    hg_expect_row(trial, 0, (struct hg_row){.intake = &first});
    hg_trial_store(trial, draft_move(trial, HG_INTAKE_REJECT));
    expect_waiting(trial, "e2 e3");
    hg_trial_store(trial, draft_move(trial, HG_INTAKE_ACCEPT));
    expect_waiting(trial, "e3");
    struct hg_group *accept = draft_move(trial, HG_INTAKE_ACCEPT);
    hg_trial_store(trial, accept);
    hg_expect_commit(trial, "a message accepted twice", accept, HG_GROUP_SUPERSEDED);
    assert_string_equal(SQL("SELECT count(*) FROM pgmq.q_events"), "1");

    HG_CALL(trial, reader, read_intake, true, 0, 100, SIZE_MAX);
    hg_trial_store(trial, draft_move(trial, HG_INTAKE_RETRY));
    expect_waiting(trial, "e1");
    hg_expect_row(trial, 0, (struct hg_row){.intake = &first});
}

static void pgmq_messages_are_taken_when_visible_and_deleted_by_the_commit(void **state)
{
    (void)state;
    FILE *file = hg_must(fopen(environment("TEST_PGMQ_SQL"), "r"));
    char *script = NULL;
    size_t size = 0;
    assert_true(getdelim(&script, &size, '\0', file) > 0);
    SQL("SET client_min_messages = warning; %s; SELECT pgmq.create('events')", script);
    free(script);
    fclose(file);
    run_trial(try_pgmq, "pgmq: Events");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pgmq_messages_are_taken_when_visible_and_deleted_by_the_commit),
    };
    return cmocka_run_group_tests(tests, NULL, leave_database);
}
