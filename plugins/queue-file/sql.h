/*
 * One SQLite connection, with its prepared statements kept.
 *
 * Failure is sticky, as on a stdio stream: after the first error every statement does nothing and
 * finds nothing, so callers write straight-line code and ask once, at the end of the transaction.
 */
#ifndef HG_FILE_SQL_H
#define HG_FILE_SQL_H

#include <hookgate/queue.h>

#include <sqlite3.h>

struct hg_sql {
    sqlite3 *connection;
    struct hg_statement *statements;
    int code;        /* of the first error, or SQLITE_OK */
    char error[256]; /* what it was, in words */
};

/* A parameter. What it points to must last until the statement is done. */
struct hg_sql_value {
    int type; /* SQLITE_INTEGER and so on; 0 ends a list */
    int64_t integer;
    struct hg_bytes bytes;
};

/* A text or bytes whose pointer is NULL is SQL's NULL. */
#define HG_INTEGER(value)                                   \
    {                                                       \
        .type = SQLITE_INTEGER, .integer = (int64_t)(value) \
    }
#define HG_TEXT(text)                             \
    {                                             \
        .type = SQLITE_TEXT, .bytes.data = (text) \
    }
#define HG_BYTES(value)                       \
    {                                         \
        .type = SQLITE_BLOB, .bytes = (value) \
    }
#define HG_ID(id)                                                   \
    {                                                               \
        .type = SQLITE_BLOB, .bytes = {(id), sizeof(struct hg_id) } \
    }

/*
 * Each takes a connection, a statement's text, and its parameters. A statement is remembered by the
 * address of its text, which must therefore not change.
 *
 *   HG_QUERY   gives a statement to step with hg_sql_next()
 *   HG_RUN     runs a write, and gives how many rows it changed
 *   HG_NUMBER  gives the first column of the first row, or 0 if there is none
 */
#define HG_QUERY(...) HG_SQL_CALL(hg_sql_query, __VA_ARGS__, {0})
#define HG_RUN(...) HG_SQL_CALL(hg_sql_run, __VA_ARGS__, {0})
#define HG_NUMBER(...) HG_SQL_CALL(hg_sql_number, __VA_ARGS__, {0})
#define HG_SQL_CALL(function, sql, text, ...) \
    function(sql, text, (const struct hg_sql_value[]){__VA_ARGS__})

sqlite3_stmt *hg_sql_query(struct hg_sql *sql, const char *text, const struct hg_sql_value *values);
int64_t hg_sql_run(struct hg_sql *sql, const char *text, const struct hg_sql_value *values);
int64_t hg_sql_number(struct hg_sql *sql, const char *text, const struct hg_sql_value *values);

/* Steps to the next row. A statement that is left before its end needs sqlite3_reset(). */
bool hg_sql_next(struct hg_sql *sql, sqlite3_stmt *statement);

/* Runs any number of statements, and keeps none. */
void hg_sql_script(struct hg_sql *sql, const char *text);

/* Notes the result of a direct call to SQLite. Returns whether all is still well. */
bool hg_sql_check(struct hg_sql *sql, int code);

/* The file must exist. It is to be closed even if this fails. */
void hg_sql_open(struct hg_sql *sql, const char *path, const char *vfs);
void hg_sql_close(struct hg_sql *sql);

/* Columns, good until the next step. Bytes have NULL data only for SQL's NULL; a text never. */
const char *hg_sql_text(sqlite3_stmt *statement, int column);
struct hg_bytes hg_sql_bytes(sqlite3_stmt *statement, int column);
struct hg_id hg_sql_id(sqlite3_stmt *statement, int column);

#endif
