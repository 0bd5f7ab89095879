/*
 * The lock against a second daemon is on a file of its own. Closing any descriptor of the database
 * would drop every POSIX lock that SQLite holds on it in this process, so nothing here opens an
 * existing database but SQLite.
 */
#include "queue-file/file.h"

#include "common/allocate.h"
#include "queue-file/checkpoint.h"
#include "queue-file/integrity.h"
#include "queue-file/keys.h"
#include "queue-file/recent_keys.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    APPLICATION_ID = 0x686f6f6b, /* "hook" */
    FILE_MODE = 0600,
    FOLDER_MODE = 0700,
    OPEN_TIMEOUT_MS = 5000,
};

/* The files of schema/, in order. The database's user_version counts those that it has had. */
static const char *const migrations[] = {
#include "plugins/queue-file/schema.inc"
};
enum { SCHEMA_VERSION = sizeof migrations / sizeof *migrations };

static const char not_a_database[] = "is not a hookgate queue: it is not an SQLite database";

static bool cannot(struct hg_file *file, const char *action, const char *path)
{
    file->host->fail(file->host, "path", "cannot %s %s: %s", action, path, strerror(errno));
    return false;
}

static bool refuse(struct hg_file *file, const char *reason)
{
    file->host->fail(file->host, "path", "%s %s", file->path, reason);
    return false;
}

/* A new name survives a power cut only once the folder that holds it has been synced. */
static bool sync_parent(const char *path)
{
    char *copy = hg_must(strdup(path));
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = folder >= 0 && fsync(folder) == 0;

    if (folder >= 0)
        close(folder);
    free(copy);
    return synced;
}

static bool make_folders(struct hg_file *file)
{
    char *path = hg_must(strdup(file->path));
    bool made = true;

    for (char *slash = strchr(path + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, FOLDER_MODE) == 0 ? !sync_parent(path) : errno != EEXIST)
            made = cannot(file, "create the folder", path);
        *slash = '/';
    }
    free(path);
    return made;
}

/* SQLite gives the log and its index the mode of the database. It also syncs this folder. */
static bool make_file(struct hg_file *file)
{
    int created = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    struct stat status;

    if (created >= 0)
        close(created);
    else if (errno != EEXIST)
        return cannot(file, "create", file->path);
    if (stat(file->path, &status) != 0)
        return cannot(file, "open", file->path);
    if (status.st_size == 1) /* which SQLite takes for empty */
        return refuse(file, not_a_database);
    return S_ISREG(status.st_mode) || refuse(file, "is not a regular file");
}

static bool connect_keeper(struct hg_file *file)
{
    struct hg_sql *sql = &file->keeper;

    hg_sql_open(sql, file->path, file->gatherer.name);
    if (!hg_file_report(file, sql))
        return false;
    sqlite3_busy_timeout(sql->connection, OPEN_TIMEOUT_MS);
    sqlite3_db_config(sql->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return !sqlite3_db_readonly(sql->connection, "main") || refuse(file, "is read-only");
}

/* The name of a file that accompanies the database, with symbolic links resolved. */
static char *companion(struct hg_file *file, const char *suffix)
{
    const char *name = sqlite3_db_filename(file->keeper.connection, "main");

    return hg_must(sqlite3_mprintf("%s%s", name, suffix));
}

static bool lock(struct hg_file *file)
{
    char *path = companion(file, "-lock");

    file->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, FILE_MODE);

    bool locked = file->lock >= 0 && flock(file->lock, LOCK_EX | LOCK_NB) == 0;

    if (!locked && errno == EWOULDBLOCK)
        refuse(file, "is in use by another hookgate: a queue file serves one daemon at a time");
    else if (!locked)
        cannot(file, "lock", path);
    sqlite3_free(path);
    return locked;
}

/* Writes nothing. The version is 0 for a database with nothing in it. */
static bool recognize(struct hg_file *file, int64_t *version)
{
    struct hg_sql *sql = &file->keeper;
    int64_t application = HG_NUMBER(sql, "PRAGMA application_id");
    int64_t objects = HG_NUMBER(sql, "SELECT count(*) FROM sqlite_schema");

    *version = HG_NUMBER(sql, "PRAGMA user_version");
    if (sql->code == SQLITE_NOTADB)
        return refuse(file, not_a_database);
    if (sql->code == SQLITE_CORRUPT)
        return refuse(file, "is corrupt: restore it from a backup, or move it away");
    if (!hg_file_report(file, sql))
        return false;
    if (application == 0 && objects == 0 && *version == 0)
        return true;
    if (application != APPLICATION_ID || *version < 1)
        return refuse(file, "is not a hookgate queue: it is the database of another program");
    if (*version > SCHEMA_VERSION) {
        file->host->fail(file->host, "path",
                         "%s was written by a newer hookgate: its schema is version %" PRId64
                         ", and this one knows up to %d",
                         file->path, *version, SCHEMA_VERSION);
        return false;
    }
    return true;
}

/* A file that was restored from a backup has whatever mode the copy gave it. */
static bool make_private(struct hg_file *file)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    bool changed = true;

    for (size_t i = 0; changed && i < sizeof suffixes / sizeof *suffixes; i++) {
        char *path = companion(file, suffixes[i]);

        if (chmod(path, FILE_MODE) != 0 && errno != ENOENT)
            changed = cannot(file, "set the mode of", path);
        sqlite3_free(path);
    }
    return changed;
}

static void migrate(struct hg_sql *sql, int64_t version)
{
    char *stamp = hg_must(sqlite3_mprintf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                          APPLICATION_ID, SCHEMA_VERSION));

    hg_sql_script(sql, "PRAGMA page_size = 4096; PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
    for (; version < SCHEMA_VERSION; version++)
        hg_sql_script(sql, migrations[version]);
    hg_sql_script(sql, stamp);
    hg_sql_script(sql, "COMMIT");
    sqlite3_free(stamp);
}

static bool load(struct hg_file *file, int64_t version)
{
    struct hg_sql *sql = &file->keeper;

    if (version < SCHEMA_VERSION)
        migrate(sql, version);
    hg_sql_script(sql, "PRAGMA journal_mode = WAL");
    hg_keys_recall(file, sql);

    int64_t jobs = HG_NUMBER(sql, "SELECT jobs FROM state");

    if (!hg_file_report(file, sql))
        return false;
    hg_checkpoint_recover(file);
    hg_integrity_check_paths(file);
    sqlite3_db_config(sql->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    sqlite3_db_release_memory(sql->connection);

    /* After a crash, nobody knows what the log holds. */
    file->log_erased = version > 0;
    if (version == 0)
        file->host->log(file->host, HG_LOG_INFO, "%s created", file->path);
    else
        file->host->log(file->host, HG_LOG_INFO, "%s opened, %" PRId64 " pending", file->path,
                        jobs);
    return true;
}

static void make_locks(struct hg_file *file)
{
    pthread_rwlockattr_t attributes;

    /* Or else a reader that is never idle would keep the checkpoint out. */
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&file->reading, &attributes);
    pthread_rwlockattr_destroy(&attributes);
    pthread_mutex_init(&file->writing, NULL);
}

void *hg_file_open(const struct hg_host *host)
{
    struct hg_file *file = hg_allocate(sizeof *file);
    int64_t version;

    /* Its statistics take a global lock in every allocation. This is too late if it is in use. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

    file->host = host;
    file->path = hg_must(strdup(host->option(host, "path")->text));
    file->lock = -1;
    file->recent_keys = hg_recent_keys_new();
    make_locks(file);
    hg_gather_register(&file->gatherer);
    if (make_folders(file) && make_file(file) && connect_keeper(file) && lock(file) &&
        hg_integrity_check_log(file) && recognize(file, &version) && make_private(file) &&
        load(file, version))
        return file;
    hg_file_close(file);
    return NULL;
}

void hg_file_close(void *queue)
{
    struct hg_file *file = queue;

    hg_sql_close(&file->keeper);
    hg_gather_unregister(&file->gatherer);
    if (file->lock >= 0)
        close(file->lock);
    hg_recent_keys_free(file->recent_keys);
    pthread_rwlock_destroy(&file->reading);
    pthread_mutex_destroy(&file->writing);
    free(file->path);
    free(file);
}
