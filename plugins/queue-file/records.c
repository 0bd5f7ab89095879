#include "queue-file/records.h"

bool hg_records_are_newer(struct hg_file_session *session, const struct hg_group *group)
{
    return group->catalog_version < session->state.catalog_version &&
           HG_NUMBER(&session->sql, "SELECT 1 FROM records WHERE scope = ? AND version > ?",
                     HG_TEXT(group->scope), HG_INTEGER(group->catalog_version));
}

/* SQLite leaves old copies of rows in the pages that stay in use, but zeroes those that it frees.
 */
static void scrub(struct hg_file_session *session)
{
    hg_sql_script(&session->sql, "CREATE TABLE kept AS SELECT * FROM records;"
                                 "DELETE FROM records;"
                                 "INSERT INTO records SELECT * FROM kept;"
                                 "DROP TABLE kept");
    session->erased = true;
}

void hg_records_write(struct hg_file_session *session, const struct hg_group *group)
{
    if (group->record_count > 0)
        session->state.catalog_version++;
    for (size_t i = 0; i < group->record_count; i++) {
        const struct hg_record *record = group->records[i];

        HG_RUN(&session->sql, "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)",
               HG_TEXT(record->scope), HG_TEXT(record->name),
               HG_INTEGER(session->state.catalog_version), HG_BYTES(record->document));
    }
    if (group->scrub)
        scrub(session);
}

bool hg_file_read_records(void *opaque, struct hg_call *call, int64_t after_version)
{
    struct hg_file_session *session = opaque;

    hg_file_begin_read(session, call);

    sqlite3_stmt *row = HG_QUERY(&session->sql,
                                 "SELECT scope, name, document FROM records"
                                 " WHERE version > ?1 AND (?1 > 0 OR document IS NOT NULL)"
                                 " ORDER BY version",
                                 HG_INTEGER(after_version));

    while (hg_sql_next(&session->sql, row)) {
        struct hg_record record = {hg_sql_text(row, 0), hg_sql_text(row, 1), hg_sql_bytes(row, 2)};

        call->emit(call, &(struct hg_row){.record = &record});
    }
    return hg_file_end(session);
}
