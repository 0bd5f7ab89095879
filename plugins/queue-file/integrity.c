#include "queue-file/integrity.h"

#include <sys/stat.h>
#include <xxhash.h>

/* In a database's header, this byte is 2 once it has a write-ahead log. */
enum { WRITE_VERSION_AT = 18, WRITE_VERSION_OF_LOG = 2 };

int64_t hg_integrity_checksum(const struct hg_message *message)
{
    uint64_t sum = XXH3_64bits(&message->id, sizeof message->id);

    sum = XXH3_64bits_withSeed(message->attributes.data, message->attributes.size, sum);
    return (int64_t)XXH3_64bits_withSeed(message->payload.data, message->payload.size, sum);
}

static const char *database_path(const struct hg_file *file)
{
    return sqlite3_db_filename(file->keeper.connection, "main");
}

/* A backup has no log, and neither has a file that was just created or emptied. */
bool hg_integrity_check_log(struct hg_file *file)
{
    const char *log = sqlite3_filename_wal(database_path(file));
    struct stat status;
    sqlite3_file *database;
    uint8_t version = 0;

    if (stat(log, &status) != 0 || status.st_size == 0)
        return true;
    sqlite3_file_control(file->keeper.connection, "main", SQLITE_FCNTL_FILE_POINTER,
                         (void *)&database);
    database->pMethods->xRead(database, &version, sizeof version, WRITE_VERSION_AT);
    if (version == WRITE_VERSION_OF_LOG)
        return true;
    file->host->fail(file->host, "path",
                     "%s is the log of another file than %s: put that file back, or move the log "
                     "away too",
                     log, file->path);
    return false;
}

bool hg_integrity_check_paths(struct hg_file *file)
{
    const char *paths[] = {database_path(file), sqlite3_filename_wal(database_path(file))};
    const char *displaced = NULL;

    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        struct stat status;
        ino_t inode = stat(paths[i], &status) == 0 ? status.st_ino : 0;

        if (file->inodes[i] == 0)
            file->inodes[i] = inode;
        if (inode != file->inodes[i])
            displaced = paths[i];
    }
    file->displaced = displaced != NULL;
    if (displaced)
        file->host->fail(file->host, NULL,
                         "%s has been deleted, moved or replaced: what is queued is still sent, "
                         "but nothing new is taken until it is back, or until a restart",
                         displaced);
    return !displaced;
}
