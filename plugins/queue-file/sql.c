#include "queue-file/sql.h"

#include "common/allocate.h"

#include <errno.h>
#include <string.h>
#include <uthash.h>

struct hg_statement {
    const char *text;
    sqlite3_stmt *prepared;
    UT_hash_handle hh;
};

bool hg_sql_check(struct hg_sql *sql, int code)
{
    if (code == SQLITE_NOMEM)
        hg_must(NULL);
    if (code == SQLITE_OK || sql->code != SQLITE_OK)
        return sql->code == SQLITE_OK;

    /* SQLite keeps no errno from a failed commit. */
    int cause = code == SQLITE_IOERR ? errno : sqlite3_system_errno(sql->connection);
    bool is_latest = sqlite3_errcode(sql->connection) == code;
    bool has_cause = is_latest && cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);

    sql->code = code;
    snprintf(sql->error, sizeof sql->error, "%s%s%s",
             is_latest ? sqlite3_errmsg(sql->connection) : sqlite3_errstr(code),
             has_cause ? ": " : "", has_cause ? strerror(cause) : "");
    return false;
}

void hg_sql_open(struct hg_sql *sql, const char *path, const char *vfs)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;

    hg_sql_check(sql, sqlite3_open_v2(path, &sql->connection, flags, vfs));
}

void hg_sql_close(struct hg_sql *sql)
{
    struct hg_statement *statement = sql->statements;

    HASH_CLEAR(hh, sql->statements);
    while (statement) {
        struct hg_statement *next = statement->hh.next;

        sqlite3_finalize(statement->prepared);
        free(statement);
        statement = next;
    }
    sqlite3_close(sql->connection);
}

void hg_sql_script(struct hg_sql *sql, const char *text)
{
    if (sql->code == SQLITE_OK)
        hg_sql_check(sql, sqlite3_exec(sql->connection, text, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(struct hg_sql *sql, const char *text)
{
    struct hg_statement *statement;
    sqlite3_stmt *prepared;

    HASH_FIND_PTR(sql->statements, &text, statement);
    if (statement)
        return statement->prepared;
    if (!hg_sql_check(sql, sqlite3_prepare_v3(sql->connection, text, -1, SQLITE_PREPARE_PERSISTENT,
                                              &prepared, NULL)))
        return NULL;
    statement = hg_allocate(sizeof *statement);
    statement->text = text;
    statement->prepared = prepared;
    HASH_ADD_PTR(sql->statements, text, statement);
    return prepared;
}

static int bind(sqlite3_stmt *statement, int index, const struct hg_sql_value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, index, value->bytes.data, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, index, value->bytes.data, value->bytes.size,
                                   SQLITE_STATIC);
    }
}

sqlite3_stmt *hg_sql_query(struct hg_sql *sql, const char *text, const struct hg_sql_value *values)
{
    sqlite3_stmt *statement = sql->code == SQLITE_OK ? prepare(sql, text) : NULL;

    for (int i = 0; statement && values[i].type; i++)
        hg_sql_check(sql, bind(statement, i + 1, &values[i]));
    return statement;
}

bool hg_sql_next(struct hg_sql *sql, sqlite3_stmt *statement)
{
    int code = sql->code == SQLITE_OK ? sqlite3_step(statement) : SQLITE_DONE;

    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        hg_sql_check(sql, code);
    sqlite3_reset(statement);
    return false;
}

int64_t hg_sql_run(struct hg_sql *sql, const char *text, const struct hg_sql_value *values)
{
    hg_sql_number(sql, text, values);
    return sql->code == SQLITE_OK ? sqlite3_changes64(sql->connection) : 0;
}

int64_t hg_sql_number(struct hg_sql *sql, const char *text, const struct hg_sql_value *values)
{
    sqlite3_stmt *statement = hg_sql_query(sql, text, values);

    if (!hg_sql_next(sql, statement))
        return 0;

    int64_t number = sqlite3_column_int64(statement, 0);

    sqlite3_reset(statement);
    return number;
}

const char *hg_sql_text(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite3_column_text(statement, column);

    return text ? (const char *)text : "";
}

struct hg_bytes hg_sql_bytes(sqlite3_stmt *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_NULL)
        return (struct hg_bytes){0};

    const void *data = sqlite3_column_blob(statement, column);

    return (struct hg_bytes){data ? data : "", (size_t)sqlite3_column_bytes(statement, column)};
}

struct hg_id hg_sql_id(sqlite3_stmt *statement, int column)
{
    struct hg_bytes bytes = hg_sql_bytes(statement, column);
    struct hg_id id = {0};

    if (bytes.size == sizeof id)
        memcpy(&id, bytes.data, sizeof id);
    return id;
}
