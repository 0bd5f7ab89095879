/*
 * SQLite starts the log afresh only at a moment when all of it has been copied and nobody reads it.
 * Under constant traffic that moment never comes by itself, so maintain() makes one. It copies and
 * syncs the bulk while everyone works; then stops readers, and catches up; and only for the last
 * few pages stops the writer too. Nobody sleeps and polls, as with SQLite's own locks, and the
 * writer never waits for a reader. Another process that holds a snapshot, such as a backup, only
 * puts the fresh start off.
 */
#include "queue-file/checkpoint.h"

#include "queue-file/integrity.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    PAGES_FOR_CHECKPOINT = 4096,
    PAGES_FOR_WRITER = 16 * PAGES_FOR_CHECKPOINT, /* maintain() is not keeping up, or not called */
    WAIT_MS = 50,
    LONGEST_TIMEOUT_MS = 24 * 60 * 60 * 1000,
};

/*
 * After a failed sync the kernel drops the pages, and the next sync succeeds without them. SQLite
 * would count them as copied, and write over the log. Only a new start copies all of it again.
 */
static int stop_unless_synced(struct hg_file *file, int code)
{
    if (code == SQLITE_IOERR_FSYNC) {
        file->host->log(file->host, HG_LOG_ERROR,
                        "cannot sync %s: %s; stopping at once, while its log is still whole",
                        file->path, strerror(errno));
        _Exit(EXIT_FAILURE);
    }
    return code;
}

static int copy_log(struct hg_file *file, sqlite3 *connection, int mode)
{
    int code = sqlite3_wal_checkpoint_v2(connection, "main", mode, NULL, NULL);

    if (code == SQLITE_IOERR)
        stop_unless_synced(file, sqlite3_extended_errcode(connection));
    return code;
}

/* It syncs the log before it copies, so it has done its work even if the disk is full. */
void hg_checkpoint_recover(struct hg_file *file)
{
    copy_log(file, file->keeper.connection, SQLITE_CHECKPOINT_PASSIVE);
}

static int after_commit(void *context, sqlite3 *connection, const char *name, int pages)
{
    struct hg_file *file = context;

    (void)name;
    file->log_pages = pages;
    /* The commit has succeeded whatever becomes of this. */
    if (pages >= PAGES_FOR_WRITER)
        copy_log(file, connection, SQLITE_CHECKPOINT_PASSIVE);
    return SQLITE_OK;
}

void hg_checkpoint_watch(struct hg_file_session *session)
{
    sqlite3_wal_hook(session->sql.connection, after_commit, session->file);
}

static struct timespec deadline_after(int64_t timeout_ms)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);

    int64_t ms = now.tv_nsec / 1000000 + MIN(timeout_ms, LONGEST_TIMEOUT_MS);

    return (struct timespec){now.tv_sec + ms / 1000, ms % 1000 * 1000000};
}

bool hg_checkpoint_hold_off(struct hg_file_session *session, int64_t timeout_ms)
{
    struct timespec deadline = deadline_after(timeout_ms);

    if (session->role == HG_ROLE_WRITER)
        return pthread_mutex_timedlock(&session->file->writing, &deadline) == 0;
    return pthread_rwlock_timedrdlock(&session->file->reading, &deadline) == 0;
}

void hg_checkpoint_allow(struct hg_file_session *session)
{
    if (session->role == HG_ROLE_WRITER)
        pthread_mutex_unlock(&session->file->writing);
    else
        pthread_rwlock_unlock(&session->file->reading);
}

/* Returns false if it failed, or somebody was in the way. */
static bool checkpoint(struct hg_file *file, struct hg_sql *sql, int mode)
{
    if (sql->code != SQLITE_OK)
        return false;

    int code = copy_log(file, sql->connection, mode);

    return code != SQLITE_BUSY && hg_sql_check(sql, code);
}

/* SQLite leaves the sync to the checkpoint that reaches the log's end: here, the one in a hurry. */
static void copy_and_sync(struct hg_file *file, struct hg_sql *sql)
{
    sqlite3_file *main_file;

    if (checkpoint(file, sql, SQLITE_CHECKPOINT_PASSIVE) &&
        hg_sql_check(sql, sqlite3_file_control(sql->connection, "main", SQLITE_FCNTL_FILE_POINTER,
                                               (void *)&main_file)))
        hg_sql_check(sql, stop_unless_synced(
                              file, main_file->pMethods->xSync(main_file, SQLITE_SYNC_NORMAL)));
}

/* Writing over an old log is cheaper than growing a new one, so it is cut only for a reason. */
static void restart_log(struct hg_file *file, struct hg_sql *sql)
{
    bool cut = file->log_erased || file->log_pages >= PAGES_FOR_WRITER;

    if (checkpoint(file, sql, cut ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_RESTART)) {
        file->log_pages = 0;
        file->log_erased = false;
    }
}

bool hg_file_maintain(void *opaque, struct hg_call *call, int64_t *wait_ms)
{
    struct hg_file_session *session = opaque;
    struct hg_file *file = session->file;
    struct hg_sql *sql = &session->sql;

    *wait_ms = WAIT_MS;
    if (!hg_integrity_check_paths(file))
        return false;
    if (file->log_pages < PAGES_FOR_CHECKPOINT && !file->log_erased)
        return true;
    copy_and_sync(file, sql);

    struct timespec deadline = deadline_after(call->timeout_ms);

    if (pthread_rwlock_timedwrlock(&file->reading, &deadline) == 0) {
        copy_and_sync(file, sql);
        if (pthread_mutex_timedlock(&file->writing, &deadline) == 0) {
            restart_log(file, sql);
            pthread_mutex_unlock(&file->writing);
        }
        pthread_rwlock_unlock(&file->reading);
    }
    return hg_file_report(file, sql);
}
