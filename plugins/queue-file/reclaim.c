/*
 * When SQLite deletes a row, it may spread the rows of three pages anew, and even secure_delete
 * leaves some of their old copies in the gaps. Those would outlive their own erasure. Appending a
 * row moves no other, and neither does shrinking one. So content is erased by setting it to NULL,
 * and its row is deleted here, while the rows within reach hold zeros in place of their content.
 */
#include "queue-file/reclaim.h"

#include "common/allocate.h"

#include <string.h>
#include <sys/param.h>

enum {
    PAGE_SIZE = 4096,
    REACH = 3 * PAGE_SIZE,
    /* A row takes at least this much of its page; a longer one may have moved out to others. */
    LEAST_ROW = 6,
    LONGEST_WHOLE = PAGE_SIZE - 96,
    LEAST_PART = 489,
    RANGE = 256,
};

struct table {
    const char *name;
    const char *first_erased, *last_erased, *before, *within, *after, *delete_erased;
};

#define ROWS(name, condition) "SELECT rowid, length(content) FROM " name " WHERE rowid " condition
#define ERASED(name) " FROM " name " WHERE content IS NULL"
#define TABLE(table)                                                                          \
    {                                                                                         \
        .name = (table), .first_erased = "SELECT min(rowid)" ERASED(table),                   \
        .last_erased = "SELECT max(rowid)" ERASED(table) " AND rowid < ?",                    \
        .before = ROWS(table, "< ? ORDER BY rowid DESC"),                                     \
        .within = ROWS(table, "BETWEEN ? AND ?"), .after = ROWS(table, "> ? ORDER BY rowid"), \
        .delete_erased = "DELETE" ERASED(table) " AND rowid BETWEEN ? AND ?",                 \
    }

static const struct table tables[] = {TABLE("payloads"), TABLE("responses")};

/* The start of a row's content, which is all that its page can hold. */
struct head {
    struct head *next;
    int64_t row;
    int size;
    char bytes[];
};

/* Lists rows that have content, until they and the others must fill `reach` bytes of pages. */
static void list_heads(struct hg_sql *sql, sqlite3_stmt *row, int64_t reach, struct head **heads)
{
    while (reach > 0 && hg_sql_next(sql, row)) {
        int size = MIN(sqlite3_column_int(row, 1), PAGE_SIZE);

        reach -= LEAST_ROW + (size <= LONGEST_WHOLE ? size : LEAST_PART - LEAST_ROW);
        if (size == 0)
            continue;

        struct head *head = hg_allocate(sizeof *head + (size_t)size);

        *head = (struct head){*heads, sqlite3_column_int64(row, 0), size};
        *heads = head;
    }
    sqlite3_reset(row);
}

/* Exchanges each head with what its row holds, in place. */
static void exchange(struct hg_sql *sql, const struct table *table, struct head *heads)
{
    sqlite3_blob *blob = NULL;
    char stored[PAGE_SIZE];

    for (struct head *head = heads; head && sql->code == SQLITE_OK; head = head->next) {
        int opened = blob ? sqlite3_blob_reopen(blob, head->row)
                          : sqlite3_blob_open(sql->connection, "main", table->name, "content",
                                              head->row, true, &blob);

        if (hg_sql_check(sql, opened) &&
            hg_sql_check(sql, sqlite3_blob_read(blob, stored, head->size, 0)) &&
            hg_sql_check(sql, sqlite3_blob_write(blob, head->bytes, head->size, 0)))
            memcpy(head->bytes, stored, (size_t)head->size);
    }
    hg_sql_check(sql, sqlite3_blob_close(blob));
}

static void reclaim_range(struct hg_sql *sql, const struct table *table, int64_t first)
{
    int64_t last = HG_NUMBER(sql, table->last_erased, HG_INTEGER(first + RANGE));
    struct head *heads = NULL;

    list_heads(sql, HG_QUERY(sql, table->before, HG_INTEGER(first)), REACH, &heads);
    list_heads(sql, HG_QUERY(sql, table->within, HG_INTEGER(first), HG_INTEGER(last)), INT64_MAX,
               &heads);
    list_heads(sql, HG_QUERY(sql, table->after, HG_INTEGER(last)), REACH, &heads);

    exchange(sql, table, heads);
    HG_RUN(sql, table->delete_erased, HG_INTEGER(first), HG_INTEGER(last));
    exchange(sql, table, heads);

    for (struct head *next; heads; heads = next) {
        next = heads->next;
        free(heads);
    }
}

bool hg_reclaim(struct hg_sql *sql, size_t limit)
{
    bool more = false;

    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        int64_t first;

        for (size_t done = 0; (first = HG_NUMBER(sql, tables[i].first_erased)) && done < limit;
             done += RANGE)
            reclaim_range(sql, &tables[i], first);
        more = more || first != 0;
    }
    return more;
}
