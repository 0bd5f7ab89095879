/* The file queue as a file: who may open it, what it survives, and what stays in it. */
#include "queue-rig.h"

#include <pthread.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEBIBYTE (1024L * 1024)

static const struct hg_bytes small = {"{}", 2};

static int set_up(void **state)
{
    rig_open(*state = rig_file());
    return 0;
}

static int tear_down(void **state)
{
    rig_free(*state);
    return 0;
}

static struct stat status_of(struct rig *rig, const char *suffix)
{
    struct stat status;

    assert_int_equal(stat(hg_arena_format(&rig->arena, "%s%s", rig->path, suffix), &status), 0);
    return status;
}

/* Reading the database drops this process's locks on it, which no other process is testing. */
static struct hg_bytes contents_of(struct rig *rig, const char *suffix)
{
    size_t size = (size_t)status_of(rig, suffix).st_size;
    void *data = hg_arena_allocate(&rig->arena, size + 1);
    FILE *file = hg_must(fopen(hg_arena_format(&rig->arena, "%s%s", rig->path, suffix), "rb"));

    assert_int_equal(fread(data, 1, size, file), size);
    fclose(file);
    return (struct hg_bytes){data, size};
}

/* Runs statements as another program would. The connection is the caller's to close. */
static sqlite3 *run_sql(const char *path, const char *statements)
{
    sqlite3 *connection;

    assert_int_equal(sqlite3_open(path, &connection), SQLITE_OK);
    assert_int_equal(sqlite3_exec(connection, statements, NULL, NULL, NULL), SQLITE_OK);
    return connection;
}

static void expect_refusal(struct rig *rig, const char *reason)
{
    struct hg_bytes before = contents_of(rig, "");
    struct hg_error error = {0};

    assert_null(hg_queue_open(rig->loaded.plugins, &error));
    if (!strstr(error.text, reason) || !strstr(error.text, rig->path))
        fail_msg("%s", error.text);
    hg_error_clear(&error);
    assert_int_equal(status_of(rig, "").st_size, before.size);
    assert_memory_equal(contents_of(rig, "").data, before.data, before.size);
}

static void maintain(struct rig *rig)
{
    int64_t wait_ms;

    RIG_DO(rig, upkeep, maintain, &wait_ms);
}

static void expect_private(struct rig *rig)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", "-lock"};

    for (size_t i = 0; i < HG_COUNT(suffixes); i++)
        assert_int_equal(status_of(rig, suffixes[i]).st_mode & 0777, 0600);
}

static void its_files_and_its_new_folder_are_private(void **state)
{
    struct rig *rig = *state;
    struct stat folder;

    expect_private(rig);
    assert_int_equal(stat(hg_arena_format(&rig->arena, "%s/state", rig->folder), &folder), 0);
    assert_int_equal(folder.st_mode & 0777, 0700);
}

static void a_backup_of_a_live_queue_opens_whole_and_private(void **state)
{
    struct rig *rig = *state;
    const char *backup = hg_arena_format(&rig->arena, "%s/backup", rig->folder);

    assert_int_equal(rig_commit(rig, rig_publish(rig, 0, small, true)), HG_GROUP_STORED);
    sqlite3_close(run_sql(rig->path, hg_arena_format(&rig->arena, "VACUUM INTO '%s'", backup)));
    assert_int_equal(rig_commit(rig, rig_publish(rig, 1, small, true)), HG_GROUP_STORED);
    rig_close(rig);
    assert_int_equal(chmod(backup, 0644), 0);
    assert_int_equal(rename(backup, rig->path), 0);
    rig_open(rig);
    assert_int_equal(rig_count_messages(rig), 1);
    assert_true(rig_has_key(rig, 0));
    expect_private(rig);
}

static void a_second_daemon_is_refused_and_the_first_goes_on(void **state)
{
    struct rig *rig = *state;

    expect_refusal(rig, "in use by another hookgate");
    rig_fill(rig, 0, 1, 2);
    assert_int_equal(rig_count_messages(rig), 1);
}

static void a_killed_daemon_leaves_its_commits_and_no_lock(void **state)
{
    struct rig *rig = *state;
    int status;

    rig_close(rig);

    pid_t child = fork();

    if (child == 0) {
        rig_open(rig);
        rig_fill(rig, 0, 1000, 2);
        raise(SIGKILL);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    rig_open(rig);
    assert_int_equal(rig_count_messages(rig), 1000);
    for (int i = 0; i < 1000; i++)
        assert_true(rig_has_key(rig, i));
}

static void a_newer_schema_is_refused(void **state)
{
    struct rig *rig = *state;

    rig_close(rig);
    sqlite3_close(run_sql(rig->path, "PRAGMA user_version = 999"));
    expect_refusal(rig, "newer hookgate");
}

static void another_programs_database_is_refused(void **state)
{
    struct rig *rig = *state;

    rig_close(rig);
    assert_int_equal(unlink(rig->path), 0);
    sqlite3_close(run_sql(rig->path, "CREATE TABLE invoices (total)"));
    expect_refusal(rig, "another program");
}

static void a_file_that_is_no_database_is_refused(void **state)
{
    struct rig *rig = *state;
    static const char *const texts[] = {"queue:\n  plugin: file\n", "\n"};

    rig_close(rig);
    for (size_t i = 0; i < HG_COUNT(texts); i++) {
        FILE *file = hg_must(fopen(rig->path, "w"));

        fputs(texts[i], file);
        fclose(file);
        expect_refusal(rig, "not an SQLite database");
    }
}

static void a_file_cut_short_is_refused(void **state)
{
    struct rig *rig = *state;

    rig_fill(rig, 0, 1000, 1000);
    rig_close(rig);
    assert_int_equal(truncate(rig->path, MEBIBYTE), 0);
    expect_refusal(rig, "corrupt");
}

/* After a commit that failed for this reason, all must be as if it had not been tried. */
static void expect_recovery(struct rig *rig, bool committed, const char *reason)
{
    assert_false(committed);
    assert_non_null(strstr(hg_session_error(rig->writer), reason));
    assert_false(rig_has_key(rig, 1000));
    rig_fill(rig, 1000, 2000, 2);
    assert_int_equal(rig_count_messages(rig), 2000);
    for (int i = 0; i < 2000; i++)
        assert_true(rig_has_key(rig, i));
}

static void a_full_disk_fails_commits_only_while_it_lasts(void **state)
{
    struct rig *rig = *state;
    struct rlimit usual;

    rig_fill(rig, 0, 1000, 2);

    struct hg_group *group = rig_publish(rig, 1000, small, true);

    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE,
              &(struct rlimit){(rlim_t)status_of(rig, "-wal").st_size, usual.rlim_max});

    bool committed = hg_session_commit(rig->writer, rig_call(rig), &group, 1);

    setrlimit(RLIMIT_FSIZE, &usual);
    expect_recovery(rig, committed, "disk");
}

static void another_programs_lock_fails_commits_only_while_it_lasts(void **state)
{
    struct rig *rig = *state;

    rig_fill(rig, 0, 1000, 2);

    sqlite3 *other = run_sql(rig->path, "BEGIN IMMEDIATE");
    struct hg_group *group = rig_publish(rig, 1000, small, true);
    struct hg_call call = {.now_ms = RIG_NOW, .timeout_ms = 1};
    bool committed = hg_session_commit(rig->writer, &call, &group, 1);

    sqlite3_close(other);
    expect_recovery(rig, committed, "locked");
}

enum { MARK_SIZE = 8, MARKED_MESSAGES = 6000 };

/* Repeats "<~00012>", so that any piece of it can be traced. */
static struct hg_bytes marked(struct rig *rig, int number)
{
    size_t size = MARK_SIZE * (1 + (size_t)rig_draw(rig_draw(10) ? 120 : 1200));
    char *text = hg_arena_allocate(&rig->arena, size + 1);

    for (size_t at = 0; at < size; at += MARK_SIZE)
        snprintf(text + at, MARK_SIZE + 1, "<~%05u>", (unsigned)number % 100000);
    return (struct hg_bytes){text, size};
}

/* Sets found[n] for each message of which the file holds a piece. */
static void find_marks(struct hg_bytes contents, bool *found)
{
    const char *at = contents.data, *end = at + contents.size;

    /* Not memmem(), for which AddressSanitizer checks all the rest of the file each time. */
    for (; end - at >= MARK_SIZE; at++)
        if (at[0] == '<' && at[1] == '~' && strspn(at + 2, "0123456789") == 5 &&
            at[MARK_SIZE - 1] == '>')
            found[strtol(at + 2, NULL, 10) % MARKED_MESSAGES] = true;
}

/* Erasing in no order makes SQLite move what is left from page to page. */
static void erased_content_is_in_no_file_after_a_checkpoint(void **state)
{
    struct rig *rig = *state;
    struct hg_group *groups[MARKED_MESSAGES];

    for (int i = 0; i < MARKED_MESSAGES; i++) {
        struct hg_attempt *attempt = RIG_NEW(rig, hg_attempt, .endpoint = "a", .url = "",
                                             .note = "", .response = marked(rig, i));

        groups[i] = rig_publish(rig, i, marked(rig, i), false);
        groups[i]->message->payload_expires_ms = RIG_NOW + 1 + rig_draw(1000);
        groups[i]->attempts = RIG_ONE(rig, attempt);
        groups[i]->attempt_count = 1;
    }
    RIG_DO(rig, writer, commit, groups, MARKED_MESSAGES);
    while ((rig->call.now_ms += 100) <= RIG_NOW + 1000) {
        bool found[MARKED_MESSAGES] = {0};
        int wrong = 0;

        rig_sweep(rig);
        maintain(rig);
        find_marks(contents_of(rig, ""), found);
        find_marks(contents_of(rig, "-wal"), found);
        for (int i = 0; i < MARKED_MESSAGES; i++)
            wrong += found[i] != (groups[i]->message->payload_expires_ms > rig->call.now_ms);
        assert_int_equal(wrong, 0);
    }
}

static void the_space_of_erased_payloads_is_used_again(void **state)
{
    struct rig *rig = *state;

    rig_fill(rig, 0, 2000, 5000);
    rig->call.now_ms += 1000;
    rig_sweep(rig);
    rig_close(rig);

    off_t size = status_of(rig, "").st_size;

    rig_open(rig);
    rig_fill(rig, 2000, 4000, 5000);
    rig_close(rig);
    assert_in_range(status_of(rig, "").st_size, size, size + MEBIBYTE);
}

struct reading {
    struct hg_session *session;
    atomic_bool stop;
    bool failed;
};

static void ignore_row(struct hg_call *call, const struct hg_row *row)
{
    (void)call;
    (void)row;
}

static void *read_without_pause(void *argument)
{
    struct reading *reading = argument;
    struct hg_call call = {.now_ms = RIG_NOW, .timeout_ms = 30000, .emit = ignore_row};
    struct hg_query query = {.application = "app", .limit = 1000, .with_payloads = true};

    while (!reading->stop)
        reading->failed |= !hg_session_list(reading->session, &call, &query);
    return NULL;
}

static void the_log_stays_short_beside_a_reader_that_never_rests(void **state)
{
    struct rig *rig = *state;
    struct reading reading = {.session = rig->reader};
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, read_without_pause, &reading), 0);
    for (int i = 0; i < 8000; i += 100) {
        rig_fill(rig, i, i + 100, 10000);
        maintain(rig);
    }
    reading.stop = true;
    pthread_join(thread, NULL);
    assert_false(reading.failed);
    assert_in_range(status_of(rig, "-wal").st_size, 0, 24 * MEBIBYTE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(its_files_and_its_new_folder_are_private),
        TEST(a_backup_of_a_live_queue_opens_whole_and_private),
        TEST(a_second_daemon_is_refused_and_the_first_goes_on),
        TEST(a_killed_daemon_leaves_its_commits_and_no_lock),
        TEST(a_newer_schema_is_refused),
        TEST(another_programs_database_is_refused),
        TEST(a_file_that_is_no_database_is_refused),
        TEST(a_file_cut_short_is_refused),
        TEST(a_full_disk_fails_commits_only_while_it_lasts),
        TEST(another_programs_lock_fails_commits_only_while_it_lasts),
        TEST(erased_content_is_in_no_file_after_a_checkpoint),
        TEST(the_space_of_erased_payloads_is_used_again),
        TEST(the_log_stays_short_beside_a_reader_that_never_rests),
    };

    umask(0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
