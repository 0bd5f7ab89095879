/* What hookgate.publish() promises to producers. */
#include "database.h"

#include "base/clock.h"
#include "base/id.h"

TRIAL(publish_keeps_the_payload_and_promises_an_id)
{
    static const char payload[] =
        "{ \"b\":10.50,\"b\" :9007199254740993,\n\"\\u0000\":\"\xc3\xa9\"}";
    lead(trial);
    SQL("BEGIN; SELECT hookgate.publish('%se0', 't', '{}'); ROLLBACK", trial->prefix);
    int64_t before_ms = hg_clock_now();
    const char *id =
        SQL("SELECT hookgate.publish('%se1', 'a\"b', '%s', 'once', '{x,y}', 'https://u')",
            trial->prefix, payload);

    const char *document =
        hg_arena_format(&arena,
                        "{\"app\":\"%se1\",\"eventType\":\"a\\\"b\",\"payload\":%s,\"eventId\":"
                        "\"once\",\"channels\":[\"x\",\"y\"],\"webhookUrl\":\"https://u\"}",
                        trial->prefix, payload);
    struct hg_intake expected = {.document = {document, strlen(document)}};
    assert_true(hg_id_parse(NULL, id, &expected.message_id));
    assert_int_equal(id[14], '7');
    assert_non_null(strchr("89ab", id[19]));
    expected.created_ms = hg_id_time(expected.message_id);
    assert_in_range(expected.created_ms, before_ms, hg_clock_now());
    expect_waiting(trial, "e1");
    hg_expect_row(trial, 0, (struct hg_row){.intake = &expected});

    hg_trial_use_node(trial, 1);
    expect_waiting(trial, "");
    assert_sql_fails(user, "SELECT hookgate.publish('a', 't', to_json(repeat('x', 17000000)))",
                     "at most 16 MiB");
}

TRIAL(a_producer_needs_a_grant_and_gains_nothing_else)
{
    static const char publish[] = "SELECT hookgate.publish('a', 't', '{}')";
    (void)trial;
    SQL("GRANT USAGE ON SCHEMA hookgate TO producer; SET ROLE producer");
    assert_sql_fails(user, publish, "permission denied for function");
    SQL("RESET ROLE; GRANT EXECUTE ON FUNCTION hookgate.publish TO producer; SET ROLE producer");
    sql_on(user, publish);
    assert_sql_fails(user, "TABLE hookgate.outbox", "permission denied for table");
    assert_sql_fails(user, "SELECT hookgate.totals()", "permission denied for function");
}

TRIAL(an_open_producer_blocks_nothing_and_is_heard_however_late)
{
    PGconn *slow = connect_to(url);
    sql_on(slow, "BEGIN");
    publish_on(slow, trial->prefix, "e1");
    SQL("SET lock_timeout = '10s'");
    publish_on(user, trial->prefix, "e2");
    hg_trial_use_node(trial, 1);
    lead(trial);
    expect_waiting(trial, "e2");
    hg_trial_store(trial, draft_move(trial, HG_INTAKE_ACCEPT));
    tidy(trial);

    sql_on(slow, "COMMIT");
    PQfinish(slow);
    publish_on(user, trial->prefix, "e3");
    expect_waiting(trial, "e1 e3");
    hg_trial_store(trial, draft_move(trial, HG_INTAKE_ACCEPT));
    tidy(trial);
    expect_waiting(trial, "e3");
    assert_string_equal(SQL("SELECT floor = (SELECT number FROM hookgate.outbox)"
                            " FROM hookgate.floors WHERE source = 'outbox'"),
                        "t");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(publish_keeps_the_payload_and_promises_an_id),
        TEST(a_producer_needs_a_grant_and_gains_nothing_else),
        TEST(an_open_producer_blocks_nothing_and_is_heard_however_late),
    };
    return cmocka_run_group_tests(tests, NULL, leave_database);
}
