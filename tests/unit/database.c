#include "database.h"

#include "base/clock.h"

#include <unistd.h>

struct hg_arena arena;
const char *database, *url;
PGconn *user;

const char *environment(const char *name)
{
    const char *value = getenv(name);
    assert_non_null(value);
    return value;
}

PGconn *connect_to(const char *address)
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

const char *sql_on(PGconn *connection, const char *text)
{
    bool succeeded;
    const char *answer = try_sql(connection, text, &succeeded);
    if (!succeeded)
        fail_msg("%s", answer);
    return answer;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

void assert_sql_fails(PGconn *connection, const char *text, const char *reason)
{
    bool succeeded;
    assert_contains(try_sql(connection, text, &succeeded), reason);
    assert_false(succeeded);
}

int new_database(void **state)
{
    static int count;
    (void)state;
    PQfinish(user);
    user = connect_to(hg_arena_format(&arena, "%spostgres", environment("TEST_POSTGRES")));
    database = hg_arena_format(&arena, "unit_%d_%d", (int)getpid(), ++count);
    SQL("CREATE DATABASE %s", database);
    PQfinish(user);
    url = hg_arena_format(&arena, "%s%s", environment("TEST_POSTGRES"), database);
    user = connect_to(url);
    return 0;
}

const char *options(const char *address, const char *more)
{
    return hg_arena_format(&arena, "url: '%s', %s", address, more);
}

void publish_on(PGconn *connection, const char *prefix, const char *name)
{
    sql_on(connection,
           hg_arena_format(&arena, "SELECT hookgate.publish('%s%s', 't', '{}')", prefix, name));
}

void run_trial(void (*try)(struct hg_trial *trial), const char *more_options)
{
    struct loaded_queue loaded = load_queue("postgres", options(url, more_options));
    assert_rule_kept(&(struct hg_kit_queue){.plugins = loaded.plugins},
                     &(struct hg_rule){.try = try});
    unload_queue(loaded);
}

void lead(struct hg_trial *trial)
{
    struct hg_leases leases = {.duration_ms = HG_MINUTE, .wanted = HG_SLOTS};
    HG_CALL(trial, upkeep, lease, &leases);
}

void tidy(struct hg_trial *trial)
{
    for (int passes = 0; passes < 4;) {
        int64_t wait_ms;
        HG_CALL(trial, upkeep, maintain, &wait_ms);
        passes += wait_ms >= HG_SECOND;
    }
}

void expect_waiting(struct hg_trial *trial, const char *names)
{
    struct hg_news news;
    HG_CALL(trial, writer, poll, &news);
    assert_int_equal(news.intake, *names != '\0');
    HG_CALL(trial, writer, read_intake, false, 0, 100, SIZE_MAX);
    hg_expect_rows(trial, "read_intake()", names);
}

struct hg_group *draft_move(struct hg_trial *trial, enum hg_intake_action action)
{
    struct hg_intake intake = {.number = trial->rows[0].number, .rejection = "no such application"};
    struct hg_group *group = hg_draft_group(trial);
    group->intake_action = action;
    group->intake = hg_arena_copy(&trial->arena, &intake, sizeof intake);
    return group;
}

int leave_database(void **state)
{
    (void)state;
    PQfinish(user);
    hg_arena_clear(&arena);
    return 0;
}
