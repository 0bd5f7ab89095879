/* Opening the Postgres queue: migrations, and the databases and URLs that are refused. */
#include "database.h"

#include <pthread.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(nodes_that_start_together_all_open),
        TEST(a_role_that_owns_only_the_schema_can_open),
        TEST(a_database_that_will_not_do_is_refused_with_the_reason),
        TEST(no_error_holds_the_password),
    };
    return cmocka_run_group_tests(tests, NULL, leave_database);
}
