#include "queue-file/session.h"

#include "common/allocate.h"
#include "queue-file/checkpoint.h"
#include "queue-file/list.h"
#include "queue-file/names.h"
#include "queue-file/recent_keys.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

static const char settings[] = "PRAGMA synchronous = FULL;"
                               "PRAGMA secure_delete = ON;"
                               "PRAGMA temp_store = MEMORY;";

/* In KiB, as SQLite reads a negative size. */
static const char *const cache_sizes[] = {
    [HG_ROLE_WRITER] = "PRAGMA cache_size = -12288",
    [HG_ROLE_READER] = "PRAGMA cache_size = -4096",
    [HG_ROLE_UPKEEP] = "PRAGMA cache_size = -64",
};

bool hg_file_report(struct hg_file *file, struct hg_sql *sql)
{
    if (sql->code == SQLITE_OK)
        return true;
    file->host->fail(file->host, NULL, "%s: %s", file->path, sql->error);
    sql->code = SQLITE_OK;
    return false;
}

void *hg_file_open_session(void *queue, enum hg_role role)
{
    struct hg_file_session *session = hg_allocate(sizeof *session);

    session->file = queue;
    session->role = role;
    hg_sql_open(&session->sql, session->file->path, session->file->gatherer.name);
    hg_sql_script(&session->sql, settings);
    hg_sql_script(&session->sql, cache_sizes[role]);
    if (!hg_file_report(session->file, &session->sql)) {
        hg_file_close_session(session);
        return NULL;
    }
    hg_checkpoint_watch(session);
    return session;
}

void hg_file_close_session(void *opaque)
{
    struct hg_file_session *session = opaque;

    hg_sql_close(&session->sql);
    hg_names_forget(session);
    hg_listing_free(session->listing);
    free(session->labels.text);
    free(session->labels.items);
    free(session);
}

static void load_state(struct hg_file_session *session)
{
    sqlite3_stmt *row = HG_QUERY(&session->sql, "SELECT * FROM state");
    int64_t columns[sizeof session->state / sizeof(int64_t)] = {0};

    while (hg_sql_next(&session->sql, row))
        for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
            columns[i] = sqlite3_column_int64(row, (int)i);
    memcpy(&session->state, columns, sizeof columns);
    session->state_at_start = session->state;
}

static void save_state(struct hg_file_session *session)
{
    const struct hg_file_state *state = &session->state;

    if (memcmp(state, &session->state_at_start, sizeof *state) == 0)
        return;
    HG_RUN(&session->sql,
           "UPDATE state SET last_sequence = ?, last_attempt = ?, last_key = ?,"
           "  catalog_version = ?, jobs = ?, moves = ?, filed_sequence = ?, filed_attempt = ?,"
           "  key_merges = ?, last_spared = ?",
           HG_INTEGER(state->last_sequence), HG_INTEGER(state->last_attempt),
           HG_INTEGER(state->last_key), HG_INTEGER(state->catalog_version), HG_INTEGER(state->jobs),
           HG_INTEGER(state->moves), HG_INTEGER(state->filed_sequence),
           HG_INTEGER(state->filed_attempt), HG_INTEGER(state->key_merges),
           HG_INTEGER(state->last_spared));
}

static void begin(struct hg_file_session *session, struct hg_call *call, const char *statement)
{
    session->call = call;
    session->erased = false;
    session->locked = hg_checkpoint_hold_off(session, call->timeout_ms);
    hg_sql_check(&session->sql, session->locked ? SQLITE_OK : SQLITE_BUSY);
    sqlite3_busy_timeout(session->sql.connection, (int)MIN(call->timeout_ms, INT_MAX));
    HG_RUN(&session->sql, statement);
}

void hg_file_begin_read(struct hg_file_session *session, struct hg_call *call)
{
    begin(session, call, "BEGIN");
    load_state(session);
}

/*
 * The first read takes the snapshot. With the recent keys locked by then, a key in the snapshot is
 * among them, or else left them after a merge that the snapshot includes.
 */
void hg_file_begin_key_read(struct hg_file_session *session, struct hg_call *call)
{
    begin(session, call, "BEGIN");
    hg_recent_keys_lock(session->file->recent_keys);
    load_state(session);
}

void hg_file_begin_write(struct hg_file_session *session, struct hg_call *call)
{
    begin(session, call, "BEGIN IMMEDIATE");
    load_state(session);
}

bool hg_file_end(struct hg_file_session *session)
{
    struct hg_sql *sql = &session->sql;
    struct hg_file *file = session->file;
    const struct hg_file_state *start = &session->state_at_start;

    save_state(session);
    hg_gather_commit(sql);
    if (sql->code == SQLITE_OK) {
        session->call->catalog_version = session->state.catalog_version;
        hg_recent_keys_drop_merged(file->recent_keys, start->key_merges, session->state.key_merges,
                                   start->last_key);
        if (session->erased)
            file->log_erased = true;
    } else {
        if (!sqlite3_get_autocommit(sql->connection))
            sqlite3_exec(sql->connection, "ROLLBACK", NULL, NULL, NULL);
        hg_names_forget(session);
        if (session->state.last_key != start->last_key)
            hg_recent_keys_drop_after(file->recent_keys, start->last_key);
    }
    if (session->locked)
        hg_checkpoint_allow(session);
    return hg_file_report(file, sql);
}
