#include "queue-file/names.h"

#include "common/allocate.h"

#include <string.h>
#include <xxhash.h>

#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits(key, size))
#include <uthash.h>

enum { MOST_REMEMBERED = 16384, LONGEST_STREAM_REMEMBERED = 512 };

struct hg_name {
    int64_t number;
    UT_hash_handle hh;
    char key[];
};

static void forget(struct hg_name **names)
{
    struct hg_name *name = *names;

    HASH_CLEAR(hh, *names);
    while (name) {
        struct hg_name *next = name->hh.next;

        free(name);
        name = next;
    }
}

void hg_names_forget(struct hg_file_session *session)
{
    forget(&session->lanes);
    forget(&session->streams);
}

static int64_t recall(struct hg_name *names, const char *key, size_t size)
{
    struct hg_name *name;

    HASH_FIND(hh, names, key, size, name);
    return name ? name->number : 0;
}

static void remember(struct hg_name **names, const char *key, size_t size, int64_t number)
{
    struct hg_name *name = hg_allocate(sizeof *name + size);

    if (HASH_COUNT(*names) >= MOST_REMEMBERED)
        forget(names);
    name->number = number;
    memcpy(name->key, key, size);
    HASH_ADD_KEYPTR(hh, *names, name->key, size, name);
}

int64_t hg_names_find_lane(struct hg_file_session *session, const char *name)
{
    size_t size = strlen(name);
    int64_t number = recall(session->lanes, name, size);

    if (number)
        return number;
    number = HG_NUMBER(&session->sql, "SELECT number FROM lanes WHERE name = ?", HG_TEXT(name));
    if (number)
        remember(&session->lanes, name, size, number);
    return number;
}

int64_t hg_names_lane(struct hg_file_session *session, const char *application,
                      const char *endpoint, const char *name)
{
    int64_t number = hg_names_find_lane(session, name);

    if (number)
        return number;
    HG_RUN(&session->sql, "INSERT INTO lanes (application, endpoint, name) VALUES (?, ?, ?)",
           HG_TEXT(application), HG_TEXT(endpoint), HG_TEXT(name));
    return sqlite3_last_insert_rowid(session->sql.connection);
}

static int64_t load_stream(struct hg_sql *sql, const char *application, const char *endpoint,
                           const char *event_type)
{
    const struct hg_sql_value parts[] = {
        HG_TEXT(application), HG_TEXT(endpoint), HG_TEXT(event_type), {0}};
    int64_t number = hg_sql_number(
        sql, "SELECT number FROM streams WHERE application = ? AND endpoint = ? AND event_type = ?",
        parts);

    if (number)
        return number;
    hg_sql_run(sql, "INSERT INTO streams (application, endpoint, event_type) VALUES (?, ?, ?)",
               parts);
    return sqlite3_last_insert_rowid(sql->connection);
}

int64_t hg_names_stream(struct hg_file_session *session, const char *application,
                        const char *endpoint, const char *event_type)
{
    char key[LONGEST_STREAM_REMEMBERED];
    size_t size = strlen(application) + 1 + strlen(endpoint) + 1 + strlen(event_type) + 1;

    if (size > sizeof key)
        return load_stream(&session->sql, application, endpoint, event_type);
    stpcpy(stpcpy(stpcpy(key, application) + 1, endpoint) + 1, event_type);

    int64_t number = recall(session->streams, key, size);

    if (!number) {
        number = load_stream(&session->sql, application, endpoint, event_type);
        remember(&session->streams, key, size, number);
    }
    return number;
}
