/*
 * Payloads and responses have tables to themselves, and SQLite zeroes what they give up; see
 * reclaim.c for why their rows outlast their content. An expired message that still has a job is
 * taken out of the sweep's index, so that a backlog is looked at once; it comes back when a job of
 * its own is finished.
 */
#include "queue-file/erase.h"

#include "queue-file/filing.h"
#include "queue-file/keys.h"
#include "queue-file/reclaim.h"
#include "queue-file/rows.h"

#include <sys/param.h>

/* One attempt of a message, or all of them if ?2 is NULL. */
#define CHOSEN_ATTEMPTS " WHERE sequence = ?1 AND has_response AND (?2 IS NULL OR id = ?2)"

static void erase_responses(struct hg_sql *sql, int64_t sequence, const struct hg_id *attempt)
{
    HG_RUN(sql,
           "UPDATE OR FAIL responses SET content = NULL"
           " WHERE attempt IN (SELECT number FROM attempts" CHOSEN_ATTEMPTS ")",
           HG_INTEGER(sequence), HG_ID(attempt));
    HG_RUN(sql, "UPDATE OR FAIL attempts SET has_response = 0" CHOSEN_ATTEMPTS,
           HG_INTEGER(sequence), HG_ID(attempt));
}

static void erase_content(struct hg_sql *sql, int64_t sequence)
{
    HG_RUN(sql, "UPDATE OR FAIL payloads SET checksum = 0, content = NULL WHERE sequence = ?",
           HG_INTEGER(sequence));
    erase_responses(sql, sequence, NULL);
}

#define JOBS_OF_MESSAGE                                                          \
    " FROM jobs WHERE lane IN (SELECT lane FROM deliveries WHERE sequence = ?1)" \
    "   AND sequence = ?1"

static void erase_message(struct hg_file_session *session, int64_t sequence)
{
    struct hg_sql *sql = &session->sql;

    hg_filing_withdraw(session, sequence);
    erase_content(sql, sequence);
    HG_RUN(sql, "DELETE FROM attempts WHERE sequence = ?", HG_INTEGER(sequence));
    HG_RUN(sql, "DELETE FROM deliveries WHERE sequence = ?", HG_INTEGER(sequence));
    HG_RUN(sql, "DELETE FROM messages WHERE sequence = ?", HG_INTEGER(sequence));
}

void hg_erase(struct hg_file_session *session, const char *application,
              const struct hg_erasure *erasure, int64_t sequence)
{
    if (!hg_rows_has_message(session, application, sequence))
        return;
    session->erased = true;
    switch (erasure->extent) {
    case HG_ERASE_RESPONSE:
        erase_responses(&session->sql, sequence, &erasure->attempt);
        break;
    case HG_ERASE_CONTENT:
        erase_content(&session->sql, sequence);
        break;
    case HG_ERASE_MESSAGE:
        session->state.jobs -=
            HG_RUN(&session->sql, "DELETE" JOBS_OF_MESSAGE, HG_INTEGER(sequence));
        erase_message(session, sequence);
        break;
    }
}

/* Deals with the message that expired first. Returns false if there is none. */
static bool sweep_message(struct hg_file_session *session)
{
    struct hg_sql *sql = &session->sql;
    int64_t now_ms = session->call->now_ms;
    sqlite3_stmt *row = HG_QUERY(sql,
                                 "SELECT sequence, history_expires_ms FROM messages"
                                 " WHERE sweep_ms <= ? AND sweep_ms < 9223372036854775807"
                                 " ORDER BY sweep_ms",
                                 HG_INTEGER(now_ms));

    if (!hg_sql_next(sql, row))
        return false;

    int64_t sequence = sqlite3_column_int64(row, 0);
    int64_t history_expires_ms = sqlite3_column_int64(row, 1);

    sqlite3_reset(row);
    if (HG_NUMBER(sql, "SELECT 1" JOBS_OF_MESSAGE, HG_INTEGER(sequence))) {
        HG_RUN(sql, "UPDATE OR FAIL messages SET sweep_ms = NULL WHERE sequence = ?",
               HG_INTEGER(sequence));
        session->state.last_spared = MAX(session->state.last_spared, sequence);
        return true;
    }
    session->erased = true;
    if (history_expires_ms <= now_ms) {
        erase_message(session, sequence);
    } else {
        erase_content(sql, sequence);
        HG_RUN(sql, "UPDATE OR FAIL messages SET sweep_ms = history_expires_ms WHERE sequence = ?",
               HG_INTEGER(sequence));
    }
    return true;
}

bool hg_file_sweep(void *opaque, struct hg_call *call, size_t limit, bool *more)
{
    struct hg_file_session *session = opaque;
    size_t swept = 0;

    hg_file_begin_write(session, call);
    while (swept < limit && sweep_message(session))
        swept++;
    *more = hg_keys_sweep(session, limit) || swept == limit;
    *more |= hg_reclaim(&session->sql, limit);
    hg_filing_catch_up(session);
    return hg_file_end(session);
}
