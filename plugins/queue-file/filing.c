/*
 * An index by application would cost a commit one page for each application in it. So the history
 * indexes lag: they are filled a span at a time, when a page takes many entries at once, and a read
 * also looks through the short tail that is not filed yet. By then most deliveries have their final
 * status. One that changes later is noted in `moves`, which reads consult too, until enough have
 * gathered to file them again.
 */
#include "queue-file/filing.h"

#include "queue-file/rows.h"

/* The newest messages wait, as their deliveries are about to change. */
enum { SETTLING = HG_SPAN / 4 };

/* The last sequence of the span that holds `sequence`. ?1 is HG_SPAN. */
#define SPAN_OF_SEQUENCE "(sequence + ?1 - 1) / ?1 * ?1"

static void run_each(struct hg_sql *sql, const char *const *statements,
                     const struct hg_sql_value *values)
{
    for (; *statements; statements++)
        hg_sql_run(sql, *statements, values);
}

/* Runs a statement with the application, the label and the sequence of each label in a range. */
static void for_each_label(struct hg_file_session *session, int64_t first, int64_t last,
                           const char *statement)
{
    sqlite3_stmt *row = HG_QUERY(&session->sql,
                                 "SELECT application, labels, sequence"
                                 " FROM messages CROSS JOIN streams ON number = stream"
                                 " WHERE sequence BETWEEN ? AND ? AND labels <> ''",
                                 HG_INTEGER(first), HG_INTEGER(last));

    while (hg_sql_next(&session->sql, row)) {
        const struct hg_labels *labels = hg_rows_split_labels(session, hg_sql_text(row, 1));

        for (size_t i = 0; i < labels->count; i++)
            HG_RUN(&session->sql, statement, HG_TEXT(hg_sql_text(row, 0)),
                   HG_TEXT(labels->items[i]), HG_INTEGER(sqlite3_column_int64(row, 2)));
    }
}

static void file_messages(struct hg_file_session *session, int64_t first, int64_t last)
{
    static const char *const statements[] = {
        "INSERT OR FAIL INTO message_index"
        " SELECT stream, sequence FROM messages WHERE sequence BETWEEN ?1 AND ?2",

        "INSERT OR FAIL INTO message_spans"
        " SELECT ?2, ?1, min(created_ms), max(created_ms)"
        " FROM messages WHERE sequence BETWEEN ?1 AND ?2",

        "INSERT OR FAIL INTO delivery_index"
        " SELECT stream, status, sequence FROM deliveries WHERE sequence BETWEEN ?1 AND ?2",

        "INSERT OR FAIL INTO tallies"
        " SELECT stream, status, ?2, count(*) FROM deliveries WHERE sequence BETWEEN ?1 AND ?2"
        " GROUP BY stream, status",

        NULL,
    };

    run_each(&session->sql, statements,
             (struct hg_sql_value[]){HG_INTEGER(first), HG_INTEGER(last), {0}});
    for_each_label(session, first, last, "INSERT OR IGNORE INTO label_index VALUES (?, ?, ?)");
}

static void file_attempts(struct hg_sql *sql, int64_t first, int64_t last)
{
    static const char *const statements[] = {
        "INSERT OR FAIL INTO attempt_index"
        " SELECT stream, outcome, status / 100, id, number"
        " FROM attempts WHERE number BETWEEN ?1 AND ?2",

        "INSERT OR IGNORE INTO attempt_kinds"
        " SELECT stream, outcome, status / 100 FROM attempts WHERE number BETWEEN ?1 AND ?2",

        "INSERT OR FAIL INTO attempt_spans"
        " SELECT min(id), max(id), min(started_ms), max(started_ms)"
        " FROM attempts WHERE number BETWEEN ?1 AND ?2",

        NULL,
    };

    run_each(sql, statements, (struct hg_sql_value[]){HG_INTEGER(first), HG_INTEGER(last), {0}});
}

static void file_moves(struct hg_sql *sql)
{
    HG_RUN(sql, "DELETE FROM delivery_index WHERE (stream, status, sequence) IN"
                "  (SELECT stream, filed_status, sequence FROM moves)");
    HG_RUN(sql, "INSERT OR FAIL INTO delivery_index"
                " SELECT d.stream, status, sequence"
                " FROM moves CROSS JOIN deliveries AS d USING (sequence, endpoint)");
    HG_RUN(sql,
           "INSERT OR FAIL INTO tallies"
           " SELECT stream, status, " SPAN_OF_SEQUENCE ", sum(change) FROM ("
           "   SELECT stream, filed_status AS status, sequence, -1 AS change"
           "   FROM moves WHERE filed_status IS NOT NULL"
           "   UNION ALL"
           "   SELECT d.stream, status, sequence, 1"
           "   FROM moves CROSS JOIN deliveries AS d USING (sequence, endpoint))"
           " GROUP BY 1, 2, 3"
           " ON CONFLICT DO UPDATE SET deliveries = deliveries + excluded.deliveries",
           HG_INTEGER(HG_SPAN));
    HG_RUN(sql,
           "DELETE FROM tallies WHERE deliveries = 0 AND (stream, status, span) IN"
           "  (SELECT stream, filed_status, " SPAN_OF_SEQUENCE " FROM moves)",
           HG_INTEGER(HG_SPAN));
    HG_RUN(sql, "DELETE FROM moves");
}

void hg_filing_catch_up(struct hg_file_session *session)
{
    struct hg_file_state *state = &session->state;

    for (; state->last_sequence - state->filed_sequence >= HG_SPAN + SETTLING;
         state->filed_sequence += HG_SPAN)
        file_messages(session, state->filed_sequence + 1, state->filed_sequence + HG_SPAN);
    if (state->last_attempt - state->filed_attempt >= HG_SPAN) {
        file_attempts(&session->sql, state->filed_attempt + 1, state->last_attempt);
        state->filed_attempt = state->last_attempt;
    }
    if (state->moves >= HG_SPAN) {
        file_moves(&session->sql);
        state->moves = 0;
    }
}

/* Only the first move of a delivery is kept, since that knows how it is filed. */
void hg_filing_note_addition(struct hg_file_session *session, int64_t sequence, int64_t stream,
                             const char *endpoint)
{
    if (sequence <= session->state.filed_sequence)
        session->state.moves +=
            HG_RUN(&session->sql, "INSERT OR IGNORE INTO moves VALUES (?, ?, ?, NULL)",
                   HG_INTEGER(sequence), HG_INTEGER(stream), HG_TEXT(endpoint));
}

#define NOTE_MOVES                \
    "INSERT OR IGNORE INTO moves" \
    " SELECT sequence, stream, endpoint, status FROM deliveries WHERE sequence = ?"

void hg_filing_note_change(struct hg_file_session *session, int64_t sequence, const char *endpoint,
                           enum hg_delivery_status status)
{
    if (sequence <= session->state.filed_sequence)
        session->state.moves +=
            HG_RUN(&session->sql, NOTE_MOVES " AND endpoint = ? AND status <> ?",
                   HG_INTEGER(sequence), HG_TEXT(endpoint), HG_INTEGER(status));
}

void hg_filing_withdraw(struct hg_file_session *session, int64_t sequence)
{
    struct hg_sql *sql = &session->sql;

    HG_RUN(sql,
           "DELETE FROM attempt_index WHERE (stream, outcome, status_class, id, attempt) IN"
           "  (SELECT stream, outcome, status / 100, id, number FROM attempts WHERE sequence = ?)",
           HG_INTEGER(sequence));
    if (sequence > session->state.filed_sequence)
        return;
    HG_RUN(sql,
           "DELETE FROM message_index"
           " WHERE stream = (SELECT stream FROM messages WHERE sequence = ?1) AND sequence = ?1",
           HG_INTEGER(sequence));
    for_each_label(session, sequence, sequence,
                   "DELETE FROM label_index WHERE application = ? AND label = ? AND sequence = ?");
    session->state.moves += HG_RUN(sql, NOTE_MOVES, HG_INTEGER(sequence));
}
