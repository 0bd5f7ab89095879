/*
 * SQLite writes each page to its log with two system calls, one of them for 24 bytes, and those
 * cost more than the sync. Here the writes of a COMMIT wait in a buffer, until it is full or SQLite
 * does anything else with the log. SQLite syncs before it lets anyone see the commit, so an error
 * still reaches it in time; after that sync, and outside a COMMIT, nothing is held back.
 */
#include "queue-file/gather.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_SIZE = 65536 }; /* the largest page, and so the most that a VFS must take at once */

struct pending {
    sqlite3_int64 offset;
    int size;
    char data[BUFFER_SIZE];
};

/* It follows the plain VFS's own structure for the file, whose methods it has replaced. */
struct log {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *plain;
    struct pending *pending; /* or NULL while nothing may be held back */
};

static struct log *log_of(sqlite3_file *file)
{
    return (struct log *)file->pMethods;
}

static int flush(sqlite3_file *file)
{
    const struct log *log = log_of(file);
    struct pending *pending = log->pending;
    int size = pending ? pending->size : 0;

    if (size == 0)
        return SQLITE_OK;
    pending->size = 0;
    return log->plain->xWrite(file, pending->data, size, pending->offset);
}

static int write_log(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    const struct log *log = log_of(file);
    struct pending *pending = log->pending;

    if (!pending)
        return log->plain->xWrite(file, data, size, offset);
    if (offset != pending->offset + pending->size || size > BUFFER_SIZE - pending->size) {
        int code = flush(file);

        if (code != SQLITE_OK)
            return code;
        pending->offset = offset;
    }
    memcpy(pending->data + pending->size, data, (size_t)size);
    pending->size += size;
    return SQLITE_OK;
}

static int sync_log(sqlite3_file *file, int flags)
{
    int code = flush(file);

    log_of(file)->pending = NULL;
    return code != SQLITE_OK ? code : log_of(file)->plain->xSync(file, flags);
}

static int read_log(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
    int code = flush(file);

    return code != SQLITE_OK ? code : log_of(file)->plain->xRead(file, data, size, offset);
}

static int truncate_log(sqlite3_file *file, sqlite3_int64 size)
{
    int code = flush(file);

    return code != SQLITE_OK ? code : log_of(file)->plain->xTruncate(file, size);
}

static int measure_log(sqlite3_file *file, sqlite3_int64 *size)
{
    int code = flush(file);

    return code != SQLITE_OK ? code : log_of(file)->plain->xFileSize(file, size);
}

static int log_offset(const sqlite3_vfs *plain)
{
    const int unit = alignof(struct log);

    return (plain->szOsFile + unit - 1) / unit * unit;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *taken)
{
    sqlite3_vfs *plain = ((struct hg_gatherer *)vfs)->plain;
    int code = plain->xOpen(plain, name, file, flags, taken);

    if (code != SQLITE_OK || !(flags & SQLITE_OPEN_WAL))
        return code;

    struct log *log = (void *)((char *)file + log_offset(plain));
    *log = (struct log){*file->pMethods, file->pMethods, NULL};
    log->methods.xWrite = write_log;
    log->methods.xSync = sync_log;
    log->methods.xRead = read_log;
    log->methods.xTruncate = truncate_log;
    log->methods.xFileSize = measure_log;
    file->pMethods = &log->methods;
    return SQLITE_OK;
}

void hg_gather_register(struct hg_gatherer *gatherer)
{
    gatherer->plain = sqlite3_vfs_find(NULL);
    snprintf(gatherer->name, sizeof gatherer->name, "hookgate-%p", (void *)gatherer);
    gatherer->vfs = *gatherer->plain;
    gatherer->vfs.zName = gatherer->name;
    gatherer->vfs.szOsFile = log_offset(gatherer->plain) + (int)sizeof(struct log);
    gatherer->vfs.xOpen = open_file;
    sqlite3_vfs_register(&gatherer->vfs, 0);
}

void hg_gather_unregister(struct hg_gatherer *gatherer)
{
    sqlite3_vfs_unregister(&gatherer->vfs);
}

void hg_gather_commit(struct hg_sql *sql)
{
    sqlite3_file *file = NULL;
    struct pending pending; /* its data is not zeroed */

    pending.offset = pending.size = 0;
    sqlite3_file_control(sql->connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&file);

    bool has_log = file && file->pMethods && file->pMethods->xWrite == write_log;
    if (has_log)
        log_of(file)->pending = &pending;
    HG_RUN(sql, "COMMIT");
    if (has_log)
        log_of(file)->pending = NULL;

    /* A commit with no sync would be acknowledged while part of it was only here. */
    if (sql->code == SQLITE_OK && pending.size > 0)
        abort();
}
