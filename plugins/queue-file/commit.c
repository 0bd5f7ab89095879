/*
 * A commit is one transaction. Each group is checked and then written, so one that is refused has
 * nothing to undo, and no savepoint is needed. Statements say OR FAIL or OR IGNORE for a like
 * reason: SQLite keeps a journal for any that might have to undo its own work.
 */
#include "queue-file/commit.h"

#include "queue-file/erase.h"
#include "queue-file/filing.h"
#include "queue-file/integrity.h"
#include "queue-file/jobs.h"
#include "queue-file/keys.h"
#include "queue-file/names.h"
#include "queue-file/records.h"
#include "queue-file/rows.h"

#include <sys/param.h>

/* A group's message stands for every sequence in it. */
static int64_t sequence_in(const struct hg_group *group, int64_t given)
{
    return group->message ? group->message->sequence : given;
}

/* Whether a stored job or message shows that a sequence is good. */
static bool is_present(struct hg_file_session *session, const struct hg_group *group,
                       int64_t sequence)
{
    if (group->job_count > 0 && group->jobs[0]->revision != 0 &&
        group->jobs[0]->name.sequence == sequence)
        return true;
    return hg_rows_has_message(session, group->scope, sequence);
}

static bool has_its_messages(struct hg_file_session *session, const struct hg_group *group)
{
    bool present = true;

    for (size_t i = 0; present && i < group->delivery_count; i++)
        present = is_present(session, group, group->deliveries[i]->sequence);
    for (size_t i = 0; present && i < group->job_count; i++)
        present = group->jobs[i]->revision != 0 ||
                  is_present(session, group, group->jobs[i]->name.sequence);
    for (size_t i = 0; present && i < group->attempt_count; i++)
        present = is_present(session, group, group->attempts[i]->sequence);
    return present;
}

/* Looks at the jobs from `first` on. */
static bool is_superseded(struct hg_file_session *session, const struct hg_group *group,
                          size_t first)
{
    /* This queue has no intake, so any event that the group names is gone. */
    if (group->intake_action != HG_INTAKE_NONE)
        return true;
    for (size_t i = first; i < group->job_count; i++) {
        const struct hg_job *job = group->jobs[i];

        if (job->revision != 0 &&
            (group->message || !hg_jobs_can_revise(session, job, job->name.sequence)))
            return true;
    }
    return !group->message && !has_its_messages(session, group);
}

static void write_message(struct hg_file_session *session, const char *application,
                          struct hg_message *message)
{
    int64_t stream = hg_names_stream(session, application, "", message->event_type);

    message->sequence = ++session->state.last_sequence;
    HG_RUN(&session->sql, "INSERT OR FAIL INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
           HG_INTEGER(message->sequence), HG_ID(&message->id), HG_INTEGER(stream),
           HG_INTEGER(message->created_ms), HG_INTEGER(message->payload_expires_ms),
           HG_INTEGER(message->history_expires_ms),
           HG_INTEGER(MIN(message->payload_expires_ms, message->history_expires_ms)),
           HG_TEXT(hg_rows_join_labels(session, message)), HG_BYTES(message->attributes));
    if (message->payload.data)
        HG_RUN(&session->sql, "INSERT OR FAIL INTO payloads VALUES (?, ?, ?)",
               HG_INTEGER(message->sequence), HG_INTEGER(hg_integrity_checksum(message)),
               HG_BYTES(message->payload));
}

/* The stream of a message's deliveries and attempts to an endpoint. */
static int64_t stream_toward(struct hg_file_session *session, const struct hg_group *group,
                             int64_t sequence, const char *endpoint)
{
    if (group->message)
        return hg_names_stream(session, group->scope, endpoint, group->message->event_type);

    sqlite3_stmt *row = HG_QUERY(
        &session->sql,
        "SELECT event_type FROM messages CROSS JOIN streams ON number = stream WHERE sequence = ?",
        HG_INTEGER(sequence));
    int64_t stream = 0;

    if (hg_sql_next(&session->sql, row))
        stream = hg_names_stream(session, group->scope, endpoint, hg_sql_text(row, 0));
    sqlite3_reset(row);
    return stream;
}

static bool add_delivery(struct hg_file_session *session, const struct hg_group *group,
                         const struct hg_delivery *delivery, int64_t sequence)
{
    int64_t stream = stream_toward(session, group, sequence, delivery->endpoint);
    int64_t lane = hg_names_lane(session, group->scope, delivery->endpoint, delivery->lane);

    if (!HG_RUN(&session->sql, "INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?)",
                HG_INTEGER(sequence), HG_TEXT(delivery->endpoint), HG_INTEGER(stream),
                HG_INTEGER(lane), HG_INTEGER(delivery->status), HG_INTEGER(delivery->next_ms),
                HG_TEXT(delivery->envelope)))
        return false;
    hg_filing_note_addition(session, sequence, stream, delivery->endpoint);
    return true;
}

static bool change_delivery(struct hg_file_session *session, const struct hg_delivery *delivery,
                            int64_t sequence)
{
    hg_filing_note_change(session, sequence, delivery->endpoint, delivery->status);
    return HG_RUN(&session->sql,
                  "UPDATE OR FAIL deliveries SET status = ?, next_ms = ?"
                  " WHERE sequence = ? AND endpoint = ? AND status <> ?",
                  HG_INTEGER(delivery->status), HG_INTEGER(delivery->next_ms), HG_INTEGER(sequence),
                  HG_TEXT(delivery->endpoint), HG_INTEGER(HG_DELIVERY_SUCCEEDED));
}

/* Whichever is likelier is tried first. */
static void write_delivery(struct hg_file_session *session, const struct hg_group *group,
                           const struct hg_delivery *delivery)
{
    int64_t sequence = sequence_in(group, delivery->sequence);

    if (group->message) {
        if (!add_delivery(session, group, delivery, sequence))
            change_delivery(session, delivery, sequence);
    } else if (!change_delivery(session, delivery, sequence)) {
        add_delivery(session, group, delivery, sequence);
    }
}

/* A stream of 0 stands for that of the attempt's delivery. Without one, nothing is added. */
static bool add_attempt(struct hg_file_session *session, const struct hg_attempt *attempt,
                        int64_t sequence, int64_t stream)
{
    return HG_RUN(&session->sql,
                  "INSERT OR IGNORE INTO attempts VALUES (?1, ?2, ?3,"
                  "  CASE WHEN ?4 THEN ?4"
                  "    ELSE (SELECT stream FROM deliveries WHERE sequence = ?3 AND endpoint = ?5)"
                  "  END, ?, ?, ?, ?, ?, ?, ?, ?)",
                  HG_INTEGER(session->state.last_attempt + 1), HG_ID(&attempt->id),
                  HG_INTEGER(sequence), HG_INTEGER(stream), HG_TEXT(attempt->endpoint),
                  HG_INTEGER(attempt->started_ms), HG_INTEGER(attempt->duration_ms),
                  HG_INTEGER(attempt->outcome), HG_INTEGER(attempt->status),
                  HG_INTEGER(attempt->manual), HG_INTEGER(attempt->response.data != NULL),
                  HG_TEXT(attempt->url), HG_TEXT(attempt->note));
}

static void write_attempt(struct hg_file_session *session, const struct hg_group *group,
                          const struct hg_attempt *attempt)
{
    int64_t sequence = sequence_in(group, attempt->sequence);

    if (!add_attempt(session, attempt, sequence, 0) &&
        !add_attempt(session, attempt, sequence,
                     stream_toward(session, group, sequence, attempt->endpoint)))
        return;
    session->state.last_attempt++;
    if (attempt->response.size > 0)
        HG_RUN(&session->sql, "INSERT OR FAIL INTO responses VALUES (?, ?)",
               HG_INTEGER(session->state.last_attempt), HG_BYTES(attempt->response));
}

static enum hg_group_status apply(struct hg_file_session *session, const struct hg_group *group,
                                  size_t index)
{
    /* In a result, only its job is left to refuse the group: then writing it is the check. */
    bool is_result = !group->message && group->key_count == 0 && group->job_count == 1 &&
                     group->jobs[0]->revision != 0;
    size_t first_job = is_result ? 1 : 0;

    if (hg_records_are_newer(session, group))
        return HG_GROUP_STALE;
    if (is_superseded(session, group, first_job) ||
        (is_result &&
         !hg_jobs_write(session, group->scope, group->jobs[0], group->jobs[0]->name.sequence)))
        return HG_GROUP_SUPERSEDED;

    enum hg_claims claims = hg_keys_check(session, group, index);

    if (claims == HG_CLAIMS_TAKEN)
        return HG_GROUP_CONFLICT;
    if ((group->message || group->record_count > 0) && !is_result && session->file->displaced)
        return HG_GROUP_FULL;

    if (group->message)
        write_message(session, group->scope, group->message);
    for (size_t i = 0; i < group->delivery_count; i++)
        write_delivery(session, group, group->deliveries[i]);
    for (size_t i = first_job; i < group->job_count; i++)
        hg_jobs_write(session, group->scope, group->jobs[i],
                      sequence_in(group, group->jobs[i]->name.sequence));
    for (size_t i = 0; i < group->attempt_count; i++)
        write_attempt(session, group, group->attempts[i]);
    hg_records_write(session, group);
    hg_keys_write(session, group, claims);
    for (size_t i = 0; i < group->erasure_count; i++)
        hg_erase(session, group->scope, group->erasures[i],
                 sequence_in(group, group->erasures[i]->sequence));
    return HG_GROUP_STORED;
}

bool hg_file_commit(void *opaque, struct hg_call *call, struct hg_group *const *groups,
                    size_t count)
{
    struct hg_file_session *session = opaque;

    hg_file_begin_write(session, call);
    hg_keys_merge(session);

    /* Without a transaction there is no state to number keys from. */
    for (size_t i = 0; i < count && session->sql.code == SQLITE_OK; i++)
        groups[i]->status = apply(session, groups[i], i);
    hg_filing_catch_up(session);
    return hg_file_end(session);
}
