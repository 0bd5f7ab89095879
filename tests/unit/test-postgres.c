/* The Postgres queue: the conformance kit, directly and through PgBouncer, then faults and races.
 */
#include "database.h"

#include "base/clock.h"

#include <pthread.h>
#include <signal.h>

TRIAL(floors_hide_no_job_and_idle_lanes_and_read_wakeups_go)
{
    enum { LANES = 60 };
    lead(trial);
    hg_trial_use_node(trial, 1);
    struct hg_group *done = hg_draft_group(trial);
    struct hg_job *old = hg_trial_publish(trial, "a", HG_TRIAL_NOW).job;
    hg_draft_revision(trial, done, old, HG_NEVER);
    hg_trial_publish(trial, "a", HG_TRIAL_NOW + HG_DAY);
    for (int i = 0; i < LANES; i++)
        hg_draft_revision(trial, done,
                          hg_trial_publish(trial, hg_arena_format(&arena, "%d", i), 1).job,
                          HG_NEVER);
    hg_trial_store(trial, done);

    hg_trial_use_node(trial, 0);
    tidy(trial);
    struct hg_news news;
    HG_CALL(trial, writer, poll, &news);
    assert_int_equal(trial->row_count, LANES + 1);
    lead(trial);
    tidy(trial);
    assert_string_equal(SQL("SELECT count(*) FROM hookgate.wakeups"), "0");
    assert_string_equal(SQL("SELECT string_agg(due_floor::text, ' ') FROM hookgate.lanes"),
                        "1000086400000");

    struct hg_group *resend = hg_draft_group(trial);
    hg_draft_job(trial, resend, old->name.sequence, "a")->name.resend = 1;
    hg_trial_store(trial, resend);
    for (int in_order = 0; in_order < 2; in_order++) {
        struct hg_fetch fetch = {
            .lane = old->lane, .in_order = in_order, .max_jobs = 9, .max_bytes = SIZE_MAX};
        HG_CALL(trial, writer, fetch, (struct hg_fetch *[]){&fetch}, 1, SIZE_MAX);
        hg_expect_rows(trial, "fetch()", "m1/a+1");
    }
}

TRIAL(commits_are_synchronous_whatever_the_database_says)
{
    SQL("ALTER DATABASE %s SET synchronous_commit = off;"
        "CREATE TABLE public.seen (setting text);"
        "CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        "    INSERT INTO public.seen SELECT current_setting('synchronous_commit'); RETURN NULL;"
        "END $$;"
        "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON hookgate.messages"
        "    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION see()",
        database);
    hg_trial_use_node(trial, 1);
    hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    assert_string_equal(SQL("TABLE seen"), "on");
}

static pid_t writer_process(struct hg_trial *trial)
{
    hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    long pid = strtol(SQL("SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
                          " AND query LIKE 'SELECT * FROM hookgate.commit_groups%%'"),
                      NULL, 10);
    assert_true(pid > 1);
    return (pid_t)pid;
}

TRIAL(a_frozen_server_costs_a_call_its_timeout)
{
    pid_t process = writer_process(trial);
    struct hg_publish large = hg_draft_publish(trial, "a", HG_TRIAL_NOW);
    large.message->payload.size = 16 << 20; /* more than the sockets hold */
    large.message->payload.data = hg_arena_allocate(&trial->arena, large.message->payload.size);
    struct hg_call call = trial->call;
    call.timeout_ms = 100;

    assert_int_equal(kill(process, SIGSTOP), 0);
    bool committed = hg_session_commit(trial->node->writer, &call, &large.group, 1);
    assert_int_equal(kill(process, SIGCONT), 0);
    assert_false(committed);
    assert_contains(hg_session_error(trial->node->writer), "did not answer in time");
    hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "m1 m3");
}

TRIAL(a_session_reconnects_once_it_may)
{
    SQL("SELECT pg_terminate_backend(%d, 30000)", (int)writer_process(trial));
    SQL("SELECT pg_terminate_backend(%d, 30000)", (int)writer_process(trial));

    SQL("ALTER DATABASE %s CONNECTION LIMIT 0", database);
    struct hg_session *writer = trial->node->writer;
    assert_false(hg_session_scan(writer, hg_trial_call(trial), "", 1));
    assert_contains(hg_session_error(writer), "too many connections");
    SQL("ALTER DATABASE %s CONNECTION LIMIT -1", database);
    int64_t give_up_ms = hg_clock_monotonic() + 30 * HG_SECOND;
    while (!hg_session_scan(writer, hg_trial_call(trial), "", 1))
        assert_true(hg_clock_monotonic() < give_up_ms);
    hg_expect_rows(trial, "scan()", "a");
}

static bool commits_soon(struct hg_trial *trial, struct hg_session *session, struct hg_group *group)
{
    struct hg_call call = trial->call;
    call.timeout_ms = 200;
    return hg_session_commit(session, &call, &group, 1);
}

TRIAL(adding_and_finishing_wait_only_for_their_own_turns)
{
    struct hg_group *done = hg_draft_group(trial), *retried = hg_draft_group(trial);
    hg_draft_revision(trial, done, hg_trial_publish(trial, "a", HG_TRIAL_NOW).job, HG_NEVER);
    hg_draft_revision(trial, retried, hg_trial_publish(trial, "a", HG_TRIAL_NOW).job, 1);

    SQL("BEGIN; SELECT hookgate.take_turn(30000, false, 1)");
    hg_trial_store(trial, done);
    assert_false(commits_soon(trial, trial->node->writer, hg_draft_publish(trial, "a", 1).group));
    SQL("COMMIT; BEGIN; SELECT hookgate.take_turn(30000, false, 2)");
    hg_trial_publish(trial, "a", HG_TRIAL_NOW);
    assert_false(commits_soon(trial, trial->node->finisher, done));
    assert_false(commits_soon(trial, trial->node->writer, retried));
    SQL("COMMIT");
}

enum { RACED_COMMITS = 100 };

struct racer {
    pthread_t thread;
    struct hg_session *writer;
    struct hg_group *groups[RACED_COMMITS][3];
    _Atomic bool over;
    bool failed;
};

static void ignore_row(struct hg_call *call, const struct hg_row *row)
{
    (void)call;
    (void)row;
}

static void *race(void *argument)
{
    struct racer *racer = argument;
    struct hg_call call = {.now_ms = HG_TRIAL_NOW, .timeout_ms = 30000, .emit = ignore_row};
    for (size_t i = 0; i < RACED_COMMITS; i++)
        racer->failed |= !hg_session_commit(racer->writer, &call, racer->groups[i], 3);
    racer->over = true;
    return NULL;
}

struct feed {
    struct hg_call call;
    int64_t last;
    int count;
};

static void follow(struct hg_call *call, const struct hg_row *row)
{
    struct feed *feed = HG_CONTAINER(call, struct feed, call);
    feed->last = row->message->sequence;
    feed->count++;
}

TRIAL(racing_nodes_skip_no_message_and_claim_each_key_once)
{
    /* The nodes write two applications in opposite orders, and claim the same keys. */
    static struct racer racers[2];
    for (size_t node = 0; node < 2; node++) {
        hg_trial_use_node(trial, node);
        racers[node].writer = trial->node->writer;
        for (size_t i = 0; i < RACED_COMMITS; i++) {
            struct hg_group **groups = racers[node].groups[i];
            for (size_t g = 0; g < 3; g++) {
                hg_trial_use_application(trial, g == node ? "y" : "x");
                groups[g] = hg_draft_publish(trial, "a", HG_TRIAL_NOW).group;
            }
            hg_draft_key(trial, groups[2], node ? racers[0].groups[i][2]->keys[0] : NULL);
        }
    }
    for (size_t node = 0; node < 2; node++)
        assert_int_equal(pthread_create(&racers[node].thread, NULL, race, &racers[node]), 0);

    struct feed feed = {.call = {.timeout_ms = 30000, .emit = follow}};
    struct hg_query query = {.application = trial->application, .limit = 1000};
    bool listed = true;
    for (bool last = false; listed && !last; query.after_sequence = feed.last) {
        last = racers[0].over && racers[1].over;
        listed = hg_session_list(trial->node->reader, &feed.call, &query);
    }
    for (size_t node = 0; node < 2; node++)
        pthread_join(racers[node].thread, NULL);
    assert_true(listed && !racers[0].failed && !racers[1].failed);
    assert_int_equal(feed.count, 3 * RACED_COMMITS);
}

static bool produce(const char *mark)
{
    publish_on(user, mark, "");
    return true;
}

static int conform(const char *server)
{
    new_database(NULL);
    return run_conformance(
        "postgres", options(hg_arena_format(&arena, "%s%s", environment(server), database), ""),
        (struct hg_kit_queue){.produce = produce},
        HG_NEEDS_DURABILITY | HG_NEEDS_SHARING | HG_NEEDS_INTAKE | HG_NEEDS_PRODUCER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(floors_hide_no_job_and_idle_lanes_and_read_wakeups_go),
        TEST(commits_are_synchronous_whatever_the_database_says),
        TEST(a_frozen_server_costs_a_call_its_timeout),
        TEST(a_session_reconnects_once_it_may),
        TEST(adding_and_finishing_wait_only_for_their_own_turns),
        TEST(racing_nodes_skip_no_message_and_claim_each_key_once),
    };
    int failed = conform("TEST_POSTGRES");
    failed += conform("TEST_PGBOUNCER");
    failed += cmocka_run_group_tests(tests, NULL, leave_database);
    return failed != 0;
}
