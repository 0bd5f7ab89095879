/*
 * The Postgres queue: the conformance kit, directly and through PgBouncer, and then what only this
 * queue promises, each in a new database. postgres.sh starts the servers.
 */
#include "conformance.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/text.h"
#include "kit/draft.h"

#include <libpq-fe.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

static struct hg_arena arena;
static const char *database, *url;
static PGconn *user; /* to that database, as its owner */

static const char *environment(const char *name)
{
    const char *value = getenv(name);
    assert_non_null(value);
    return value;
}

static PGconn *connect_to(const char *address)
{
    PGconn *connection = PQconnectdb(address);
    assert_int_equal(PQstatus(connection), CONNECTION_OK);
    return connection;
}

/* Returns the first value, or the error. */
static const char *try_sql(PGconn *connection, const char *text, bool *succeeded)
{
    PGresult *result = PQexec(connection, text);
    *succeeded = PQresultStatus(result) != PGRES_FATAL_ERROR;
    const char *answer = hg_arena_text(
        &arena, PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : PQresultErrorMessage(result));
    PQclear(result);
    return answer;
}

static const char *sql_on(PGconn *connection, const char *text)
{
    bool succeeded;
    const char *answer = try_sql(connection, text, &succeeded);
    if (!succeeded)
        fail_msg("%s", answer);
    return answer;
}

#define SQL(...) sql_on(user, hg_arena_format(&arena, __VA_ARGS__))

static void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

static void assert_sql_fails(PGconn *connection, const char *text, const char *reason)
{
    bool succeeded;
    assert_contains(try_sql(connection, text, &succeeded), reason);
    assert_false(succeeded);
}

static int new_database(void **state)
{
    static int count;
    (void)state;
    PQfinish(user);
    user = connect_to(hg_arena_format(&arena, "%spostgres", environment("TEST_POSTGRES")));
    database = hg_arena_format(&arena, "unit_%d", ++count);
    SQL("CREATE DATABASE %s", database);
    PQfinish(user);
    url = hg_arena_format(&arena, "%s%s", environment("TEST_POSTGRES"), database);
    user = connect_to(url);
    return 0;
}

static const char *options(const char *address, const char *more)
{
    return hg_arena_format(&arena, "url: '%s', %s", address, more);
}

static void publish_on(PGconn *connection, const char *prefix, const char *name)
{
    sql_on(connection,
           hg_arena_format(&arena, "SELECT hookgate.publish('%s%s', 't', '{}')", prefix, name));
}

static bool produce(const char *mark)
{
    publish_on(user, mark, "");
    return true;
}

static void run_trial(void (*try)(struct hg_trial *trial), const char *more_options)
{
    struct loaded_queue loaded = load_queue("postgres", options(url, more_options));
    assert_rule_kept(&(struct hg_kit_queue){.plugins = loaded.plugins},
                     &(struct hg_rule){.try = try});
    unload_queue(loaded);
}

/* A test whose body has a trial, on a queue that is open. */
#define TRIAL(name)                                 \
    static void try_##name(struct hg_trial *trial); \
    static void name(void **state)                  \
    {                                               \
        (void)state;                                \
        run_trial(try_##name, "");                  \
    }                                               \
    static void try_##name(struct hg_trial *trial)

/* Returns why the queue did not open, or "". */
static const char *try_opening(const char *queue_options)
{
    struct loaded_queue loaded = load_queue("postgres", queue_options);
    struct hg_error error = {0};
    hg_queue_close(hg_queue_open(loaded.plugins, &error));
    const char *reason = hg_arena_text(&arena, error.text ? error.text : "");
    hg_error_clear(&error);
    unload_queue(loaded);
    return reason;
}

static void lead(struct hg_trial *trial)
{
    struct hg_leases leases = {.duration_ms = HG_MINUTE, .wanted = HG_SLOTS};
    HG_CALL(trial, upkeep, lease, &leases);
}

/* Enough passes for every floor to rise as far as it will. */
static void tidy(struct hg_trial *trial)
{
    for (int passes = 0; passes < 4;) {
        int64_t wait_ms;
        HG_CALL(trial, upkeep, maintain, &wait_ms);
        passes += wait_ms >= HG_SECOND;
    }
}

static void expect_waiting(struct hg_trial *trial, const char *names)
{
    struct hg_news news;
    HG_CALL(trial, writer, poll, &news);
    assert_int_equal(news.intake, *names != '\0');
    HG_CALL(trial, writer, read_intake, false, 0, 100, SIZE_MAX);
    hg_expect_rows(trial, "read_intake()", names);
}

/* Acts on the first event that was last read. */
static struct hg_group *draft_move(struct hg_trial *trial, enum hg_intake_action action)
{
    struct hg_intake intake = {.number = trial->rows[0].number, .rejection = "no such application"};
    struct hg_group *group = hg_draft_group(trial);
    group->intake_action = action;
    group->intake = hg_arena_copy(&trial->arena, &intake, sizeof intake);
    return group;
}

static void *open_on_thread(void *plugins)
{
    struct hg_error error = {0};
    hg_queue_close(hg_queue_open(plugins, &error));
    return error.text;
}

static void nodes_that_start_together_all_open(void **state)
{
    (void)state;
    struct loaded_queue loaded = load_queue("postgres", options(url, ""));
    pthread_t threads[6];
    for (size_t i = 0; i < HG_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, open_on_thread, loaded.plugins), 0);
    for (size_t i = 0; i < HG_COUNT(threads); i++) {
        void *reason;
        pthread_join(threads[i], &reason);
        assert_string_equal(reason ? reason : "", "");
    }
    unload_queue(loaded);
}

static void a_role_that_owns_only_the_schema_can_open(void **state)
{
    (void)state;
    const char *address = hg_arena_format(&arena, "%s?user=producer", url);
    assert_contains(try_opening(options(address, "")), "permission denied for database");
    SQL("CREATE SCHEMA hookgate AUTHORIZATION producer");
    assert_string_equal(try_opening(options(address, "")), "");
}

static void a_database_that_will_not_do_is_refused_with_the_reason(void **state)
{
    (void)state;
    assert_contains(try_opening(options(url, "pgmq: absent")), "no pgmq queue \"absent\"");
    SQL("ALTER DATABASE %s SET default_transaction_isolation = serializable", database);
    assert_contains(try_opening(options(url, "")), "default_transaction_isolation");
    SQL("INSERT INTO hookgate.migrations VALUES (999)");
    assert_contains(try_opening(options(url, "")), "at version 999");
    SQL("CREATE DATABASE %s_latin ENCODING LATIN1 TEMPLATE template0", database);
    assert_contains(try_opening(options(hg_arena_format(&arena, "%s_latin", url), "")), "LATIN1");
}

static void no_error_holds_the_password(void **state)
{
    (void)state;
    static const char *const starts[] = {
        "postgres://hookgate:hunter2@127.0.0.1/x?",
        "postgres://hookgate:a@hunter2@127.0.0.1/x?",
        "postgres://hookgate:hunter2/a@127.0.0.1/x?",
        "postgres://hookgate:12/hunter2@127.0.0.1/x?",
        "postgres://hookgate:hunter2%zz@127.0.0.1/x?",
        "password=a hunter2 ",
        "user= password=hunter2 ",
    };
    for (size_t i = 0; i < HG_COUNT(starts); i++) {
        const char *address = hg_arena_format(&arena, "%shostaddr=127.0.0.1%sport=%s", starts[i],
                                              strchr(starts[i], '?') ? "&" : " ", PQport(user));
        const char *reason = try_opening(options(address, ""));
        assert_contains(reason, i == 0 ? "authentication failed" : "not a Postgres connection");
        assert_null(strstr(reason, "hunter2"));
    }
}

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
#define TEST(name) cmocka_unit_test_setup(name, new_database)
    const struct CMUnitTest tests[] = {
        TEST(nodes_that_start_together_all_open),
        TEST(a_role_that_owns_only_the_schema_can_open),
        TEST(a_database_that_will_not_do_is_refused_with_the_reason),
        TEST(no_error_holds_the_password),
        TEST(publish_keeps_the_payload_and_promises_an_id),
        TEST(a_producer_needs_a_grant_and_gains_nothing_else),
        TEST(an_open_producer_blocks_nothing_and_is_heard_however_late),
        TEST(pgmq_messages_are_taken_when_visible_and_deleted_by_the_commit),
        TEST(floors_hide_no_job_and_idle_lanes_and_read_wakeups_go),
        TEST(commits_are_synchronous_whatever_the_database_says),
        TEST(a_frozen_server_costs_a_call_its_timeout),
        TEST(a_session_reconnects_once_it_may),
        TEST(racing_nodes_skip_no_message_and_claim_each_key_once),
    };
    int failed = conform("TEST_POSTGRES");
    failed += conform("TEST_PGBOUNCER");
    failed += cmocka_run_group_tests(tests, NULL, NULL);
    PQfinish(user);
    hg_arena_clear(&arena);
    return failed != 0;
}
