#include "queue-file/jobs.h"

#include "common/fetching.h"
#include "queue-file/names.h"
#include "queue-file/rows.h"

/* The job that a write replaces. */
#define REVISED " WHERE lane = ?1 AND sequence = ?2 AND resend = ?3 AND revision = ?4 - 1"

#define JOB_VALUES(lane, sequence, job)                                     \
    HG_INTEGER(lane), HG_INTEGER(sequence), HG_INTEGER((job)->name.resend), \
        HG_INTEGER((job)->revision)

bool hg_jobs_can_revise(struct hg_file_session *session, const struct hg_job *job, int64_t sequence)
{
    int64_t lane = hg_names_find_lane(session, job->lane);

    return HG_NUMBER(&session->sql, "SELECT 1 FROM jobs" REVISED, JOB_VALUES(lane, sequence, job));
}

static bool add(struct hg_file_session *session, int64_t lane, const struct hg_job *job,
                int64_t sequence)
{
    int64_t added =
        HG_RUN(&session->sql, "INSERT OR IGNORE INTO jobs VALUES (?, ?, ?, ?, ?, ?)",
               JOB_VALUES(lane, sequence, job), HG_INTEGER(job->attempts), HG_INTEGER(job->due_ms));

    session->state.jobs += added;
    return added;
}

static bool finish(struct hg_file_session *session, int64_t lane, const struct hg_job *job,
                   int64_t sequence)
{
    if (!HG_RUN(&session->sql, "DELETE FROM jobs" REVISED, JOB_VALUES(lane, sequence, job)))
        return false;
    session->state.jobs--;

    /* If the sweep spared its message, it is to look again. */
    if (sequence <= session->state.last_spared)
        HG_RUN(&session->sql,
               "UPDATE messages SET sweep_ms = 0 WHERE sequence = ? AND sweep_ms IS NULL",
               HG_INTEGER(sequence));
    return true;
}

bool hg_jobs_write(struct hg_file_session *session, const char *application,
                   const struct hg_job *job, int64_t sequence)
{
    if (job->revision == 0)
        return add(session, hg_names_lane(session, application, job->endpoint, job->lane), job,
                   sequence);

    int64_t lane = hg_names_find_lane(session, job->lane);

    if (job->due_ms == HG_NEVER)
        return finish(session, lane, job, sequence);
    return HG_RUN(
        &session->sql, "UPDATE OR FAIL jobs SET revision = ?4, attempts = ?5, due_ms = ?6" REVISED,
        JOB_VALUES(lane, sequence, job), HG_INTEGER(job->attempts), HG_INTEGER(job->due_ms));
}

#define JOBS_OF_LANE                                                \
    "SELECT endpoint, sequence, resend, revision, attempts, due_ms" \
    " FROM lanes CROSS JOIN jobs ON lane = number WHERE name = ?"

static void fetch_lane(struct hg_file_session *session, struct hg_fetching *fetching, size_t index)
{
    const struct hg_fetch *fetch = fetching->fetch;
    sqlite3_stmt *row =
        HG_QUERY(&session->sql,
                 fetch->in_order ? JOBS_OF_LANE " ORDER BY sequence, resend"
                                 : JOBS_OF_LANE " ORDER BY due_ms, sequence, resend",
                 HG_TEXT(fetch->lane));

    while (hg_sql_next(&session->sql, row)) {
        struct hg_job job = hg_rows_job(row, 1);
        struct hg_wanted wanted = {.index = index,
                                   .sequence = job.name.sequence,
                                   .endpoint = hg_sql_text(row, 0),
                                   .job = &job,
                                   .with_payload = true};
        enum hg_offer offer = hg_fetching_offer(fetching, &job);

        if (offer == HG_OFFER_STOP)
            break;
        if (offer == HG_OFFER_TAKE)
            hg_fetching_took(fetching, hg_rows_emit(session, &wanted));
    }
    sqlite3_reset(row);
}

bool hg_file_fetch(void *session, struct hg_call *call, struct hg_fetch *const *fetches,
                   size_t count, size_t max_bytes)
{
    struct hg_fetching fetching = {.now_ms = call->now_ms, .max_bytes = max_bytes};

    hg_file_begin_read(session, call);
    for (size_t i = 0; i < count; i++) {
        hg_fetching_enter_lane(&fetching, fetches[i]);
        fetch_lane(session, &fetching, i);
        hg_fetching_leave_lane(&fetching);
    }
    return hg_file_end(session);
}

bool hg_file_scan(void *opaque, struct hg_call *call, const char *after, size_t limit)
{
    struct hg_file_session *session = opaque;

    hg_file_begin_read(session, call);

    sqlite3_stmt *row =
        HG_QUERY(&session->sql,
                 "SELECT name, application, endpoint,"
                 "  (SELECT min(due_ms) FROM jobs WHERE lane = number)"
                 " FROM lanes WHERE name > ? AND EXISTS (SELECT 1 FROM jobs WHERE lane = number)"
                 " ORDER BY name LIMIT ?",
                 HG_TEXT(after ? after : ""), HG_INTEGER(limit));

    while (hg_sql_next(&session->sql, row)) {
        struct hg_lane_summary lane = {hg_sql_text(row, 0), hg_sql_text(row, 1),
                                       hg_sql_text(row, 2), sqlite3_column_int64(row, 3)};

        call->emit(call, &(struct hg_row){.lane = &lane});
    }
    return hg_file_end(session);
}

bool hg_file_totals(void *opaque, struct hg_call *call, struct hg_totals *totals)
{
    struct hg_file_session *session = opaque;

    hg_file_begin_read(session, call);

    /* It hops from the head of one lane to that of the next. */
    int64_t earliest_ms =
        HG_NUMBER(&session->sql,
                  "WITH RECURSIVE busy (number) AS ("
                  "  SELECT min(lane) FROM jobs"
                  "  UNION ALL"
                  "  SELECT (SELECT min(lane) FROM jobs WHERE lane > number)"
                  "  FROM busy WHERE number IS NOT NULL)"
                  " SELECT ifnull(min((SELECT min(due_ms) FROM jobs WHERE lane = number)), ?)"
                  " FROM busy",
                  HG_INTEGER(HG_NEVER));

    *totals = (struct hg_totals){.jobs = session->state.jobs, .earliest_due_ms = earliest_ms};
    return hg_file_end(session);
}
