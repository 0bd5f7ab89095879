#include "queue-file/rows.h"

#include "common/allocate.h"
#include "queue-file/integrity.h"

#include <inttypes.h>
#include <string.h>

const char *hg_rows_join_labels(struct hg_file_session *session, const struct hg_message *message)
{
    size_t size = 1;

    if (message->label_count == 0)
        return "";
    for (size_t i = 0; i < message->label_count; i++)
        size += strlen(message->labels[i]) + 1;

    char *end = session->labels.text = hg_resize(session->labels.text, size, 1);

    for (size_t i = 0; i < message->label_count; i++)
        end = stpcpy(stpcpy(end, message->labels[i]), "\n");
    return session->labels.text;
}

const struct hg_labels *hg_rows_split_labels(struct hg_file_session *session, const char *text)
{
    struct hg_labels *labels = &session->labels;
    size_t size = strlen(text);

    labels->count = 0;
    if (size == 0)
        return labels;
    labels->text = memcpy(hg_resize(labels->text, size + 1, 1), text, size + 1);
    labels->items = hg_resize(labels->items, size, sizeof *labels->items);
    for (char *start = labels->text, *end; (end = strchr(start, '\n')); start = end + 1) {
        *end = '\0';
        labels->items[labels->count++] = start;
    }
    return labels;
}

struct hg_job hg_rows_job(sqlite3_stmt *row, int first)
{
    return (struct hg_job){
        .name = {sqlite3_column_int64(row, first), sqlite3_column_int64(row, first + 1)},
        .revision = sqlite3_column_int(row, first + 2),
        .attempts = sqlite3_column_int(row, first + 3),
        .due_ms = sqlite3_column_int64(row, first + 4),
    };
}

/* Each loader returns its statement, which holds the texts, or NULL. */
static sqlite3_stmt *first_row(struct hg_sql *sql, sqlite3_stmt *statement)
{
    if (hg_sql_next(sql, statement))
        return statement;
    hg_sql_check(sql, SQLITE_CORRUPT); /* another row has just named this one */
    return NULL;
}

static sqlite3_stmt *load_message(struct hg_file_session *session, const struct hg_wanted *wanted,
                                  struct hg_message *message)
{
    struct hg_sql *sql = &session->sql;
    sqlite3_stmt *row = first_row(
        sql, HG_QUERY(sql,
                      "SELECT id, application, created_ms, event_type, labels, attributes,"
                      "  content, payload_expires_ms, history_expires_ms, checksum"
                      " FROM messages AS m CROSS JOIN streams ON number = stream"
                      "  LEFT JOIN payloads AS p ON p.sequence = CASE WHEN ?2 THEN ?1 END"
                      " WHERE m.sequence = ?1",
                      HG_INTEGER(wanted->sequence), HG_INTEGER(wanted->with_payload)));

    if (!row)
        return NULL;

    const struct hg_labels *labels = hg_rows_split_labels(session, hg_sql_text(row, 4));

    *message = (struct hg_message){
        .id = hg_sql_id(row, 0),
        .application = hg_sql_text(row, 1),
        .sequence = wanted->sequence,
        .created_ms = sqlite3_column_int64(row, 2),
        .event_type = hg_sql_text(row, 3),
        .labels = labels->items,
        .label_count = labels->count,
        .attributes = hg_sql_bytes(row, 5),
        .payload = hg_sql_bytes(row, 6),
        .payload_expires_ms = sqlite3_column_int64(row, 7),
        .history_expires_ms = sqlite3_column_int64(row, 8),
    };

    /* Its deliveries then end as if it had been erased, which is better than to sign a falsehood.
     */
    if (message->payload.data && hg_integrity_checksum(message) != sqlite3_column_int64(row, 9)) {
        session->file->host->log(session->file->host, HG_LOG_ERROR,
                                 "%s is damaged: the payload of message %" PRId64
                                 ", of %s, is lost; check the disk",
                                 session->file->path, message->sequence, message->application);
        message->payload = (struct hg_bytes){0};
    }
    return row;
}

static sqlite3_stmt *load_delivery(struct hg_sql *sql, const struct hg_wanted *wanted,
                                   struct hg_delivery *delivery)
{
    sqlite3_stmt *row =
        first_row(sql, HG_QUERY(sql,
                                "SELECT name, envelope, status, next_ms"
                                " FROM deliveries AS d CROSS JOIN lanes ON number = lane"
                                " WHERE sequence = ? AND d.endpoint = ?",
                                HG_INTEGER(wanted->sequence), HG_TEXT(wanted->endpoint)));

    if (!row)
        return NULL;
    *delivery = (struct hg_delivery){
        .sequence = wanted->sequence,
        .endpoint = wanted->endpoint,
        .lane = hg_sql_text(row, 0),
        .envelope = hg_sql_text(row, 1),
        .status = (enum hg_delivery_status)sqlite3_column_int(row, 2),
        .next_ms = sqlite3_column_int64(row, 3),
    };
    if (wanted->job) {
        wanted->job->lane = delivery->lane;
        wanted->job->endpoint = delivery->endpoint;
    }
    return row;
}

static sqlite3_stmt *load_attempt(struct hg_sql *sql, const struct hg_wanted *wanted,
                                  struct hg_attempt *attempt)
{
    sqlite3_stmt *row = first_row(
        sql,
        HG_QUERY(sql,
                 "SELECT id, endpoint, started_ms, duration_ms, outcome, status, manual, url, note,"
                 "  CASE WHEN ?2 AND has_response"
                 "    THEN ifnull((SELECT content FROM responses WHERE attempt = ?1), x'') END"
                 " FROM attempts AS a CROSS JOIN streams AS s ON s.number = a.stream"
                 " WHERE a.number = ?1",
                 HG_INTEGER(wanted->attempt), HG_INTEGER(wanted->with_response)));

    if (!row)
        return NULL;
    *attempt = (struct hg_attempt){
        .id = hg_sql_id(row, 0),
        .sequence = wanted->sequence,
        .endpoint = hg_sql_text(row, 1),
        .started_ms = sqlite3_column_int64(row, 2),
        .duration_ms = sqlite3_column_int(row, 3),
        .outcome = (enum hg_outcome)sqlite3_column_int(row, 4),
        .status = sqlite3_column_int(row, 5),
        .manual = sqlite3_column_int(row, 6),
        .url = hg_sql_text(row, 7),
        .note = hg_sql_text(row, 8),
        .response = hg_sql_bytes(row, 9),
    };
    return row;
}

size_t hg_rows_emit(struct hg_file_session *session, const struct hg_wanted *wanted)
{
    struct hg_sql *sql = &session->sql;
    struct hg_message message = {0};
    struct hg_delivery delivery;
    struct hg_attempt attempt;
    struct hg_row row = {.index = wanted->index, .message = &message, .job = wanted->job};
    sqlite3_stmt *message_row = load_message(session, wanted, &message);
    sqlite3_stmt *other_row = NULL;

    if (wanted->endpoint) {
        other_row = load_delivery(sql, wanted, &delivery);
        row.delivery = &delivery;
    } else if (wanted->attempt) {
        other_row = load_attempt(sql, wanted, &attempt);
        row.attempt = &attempt;
    }
    if (sql->code == SQLITE_OK)
        session->call->emit(session->call, &row);
    sqlite3_reset(message_row);
    sqlite3_reset(other_row);
    return message.payload.size;
}

bool hg_rows_has_message(struct hg_file_session *session, const char *application, int64_t sequence)
{
    return HG_NUMBER(&session->sql,
                     "SELECT 1 FROM messages CROSS JOIN streams ON number = stream"
                     " WHERE sequence = ? AND application = ?",
                     HG_INTEGER(sequence), HG_TEXT(application));
}
