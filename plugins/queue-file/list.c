/*
 * A page is found in two steps. A source suggests candidates, among which the page is sure to be;
 * then the subject's filter and order are applied to those alone.
 *
 * The usual source is the history indexes, with the tail that is not filed yet. An index holds one
 * sorted run for each stream and status, so any choice of endpoint, event types and statuses is a
 * choice of runs, and SQLite leaves a run at the first entry that cannot make the page. A range of
 * time is first narrowed, by the spans, to one of sequences or ids. A query that few messages can
 * match, by its sequences, its id or a label, starts from those messages instead.
 */
#include "queue-file/list.h"

#include "common/allocate.h"
#include "common/matching.h"
#include "queue-file/filing.h"
#include "queue-file/rows.h"

#include <string.h>
#include <sys/param.h>

enum source { FROM_INDEX, FROM_RANGE, FROM_LABEL, SOURCES };
enum { SUBJECTS = HG_SUBJECT_ATTEMPTS + 1 };

struct hg_listing {
    const struct hg_query *query;           /* for the SQL functions */
    char *statements[SUBJECTS][SOURCES][2]; /* ascending and descending; composed at first use */
};

/* Gives every statement the same parameters, in the order in which start() binds them. */
#define WITH_PARAMETERS                                                                          \
    "WITH parameters AS (SELECT :application, :endpoint, :limit, :low, :high, :message, :label," \
    "  :since, :until, :statuses, :attempt, :after, :before, :outcomes, :classes,"               \
    "  :lowest_id, :highest_id, :filed_sequence, :filed_attempt)"

/* The streams that the query asks for. A message's stream has no endpoint. */
#define CHOSEN(endpoint_test)                              \
    ", chosen AS MATERIALIZED (SELECT number FROM streams" \
    "    WHERE application = :application AND " endpoint_test " AND has_wanted_type(event_type))"
#define ANY_OR_THE_ENDPOINT "endpoint > '' AND (:endpoint IS NULL OR endpoint = :endpoint)"

#define MESSAGE_MATCHES                                                                \
    " m.sequence + 0 BETWEEN :low AND :high AND (:message IS NULL OR m.id = :message)" \
    " AND (:label IS NULL OR has_wanted_labels(m.labels))"
#define CREATED_MATCHES " m.created_ms >= :since AND m.created_ms < :until"
#define STATUS_MATCHES " +d.stream IN chosen AND :statuses >> d.status & 1"
#define DELIVERY_MATCHES STATUS_MATCHES " AND" MESSAGE_MATCHES " AND" CREATED_MATCHES

#define UNFILED_SEQUENCES " sequence BETWEEN max(:low, :filed_sequence + 1) AND :high"

/*
 * A statement is `with`, `select`, `candidate IN (...) AND filter`, and the order. In every part,
 * {order} is ASC or DESC.
 */
static const struct subject {
    const char *with, *select, *filter, *order;
    const char *indexed; /* the test for a candidate from FROM_INDEX */
} subjects[SUBJECTS] = {
    [HG_SUBJECT_MESSAGES] =
        {
            .with = CHOSEN("endpoint = ''"),
            .select = "SELECT m.sequence FROM messages AS m",
            .filter = "+m.stream IN chosen AND" MESSAGE_MATCHES " AND" CREATED_MATCHES,
            .order = "m.sequence {order}",
            .indexed =
                "m.sequence IN ("
                "  SELECT * FROM ("
                "    SELECT i.sequence FROM chosen CROSS JOIN message_index AS i"
                "      ON i.stream = chosen.number AND i.sequence BETWEEN :low AND :high"
                "    WHERE EXISTS (SELECT 1 FROM messages AS m WHERE m.sequence = i.sequence"
                "                  AND" MESSAGE_MATCHES " AND" CREATED_MATCHES ")"
                "    ORDER BY i.sequence {order} LIMIT :limit)"
                "  UNION ALL"
                "  SELECT sequence FROM messages WHERE" UNFILED_SEQUENCES " AND +stream IN chosen)",
        },
    [HG_SUBJECT_DELIVERIES] =
        {
            .with = CHOSEN(
                ANY_OR_THE_ENDPOINT) ", statuses (status) AS (VALUES (0), (1), (2), (3), (4))",
            .select = "SELECT m.sequence, d.endpoint"
                      " FROM messages AS m CROSS JOIN deliveries AS d ON d.sequence = m.sequence",
            .filter = DELIVERY_MATCHES,
            .order = "m.sequence {order}, d.endpoint {order}",
            .indexed =
                "m.sequence IN ("
                "  SELECT * FROM ("
                "    SELECT i.sequence FROM statuses CROSS JOIN chosen CROSS JOIN delivery_index "
                "AS i"
                "      ON i.stream = chosen.number AND i.status = statuses.status"
                "      AND i.sequence BETWEEN :low AND :high"
                "    WHERE :statuses >> statuses.status & 1"
                "      AND NOT EXISTS (SELECT 1 FROM moves"
                "                      WHERE sequence = i.sequence AND stream = i.stream)"
                "      AND EXISTS (SELECT 1 FROM messages AS m WHERE m.sequence = i.sequence"
                "                  AND" MESSAGE_MATCHES " AND" CREATED_MATCHES ")"
                "    ORDER BY i.sequence {order} LIMIT :limit)"
                "  UNION ALL"
                "  SELECT sequence FROM moves"
                "  WHERE sequence BETWEEN :low AND :high AND +stream IN chosen"
                "  UNION ALL"
                "  SELECT sequence FROM deliveries"
                "  WHERE" UNFILED_SEQUENCES " AND +stream IN chosen AND :statuses >> status & 1)",
        },
    [HG_SUBJECT_JOBS] =
        {
            .with = CHOSEN(ANY_OR_THE_ENDPOINT),
            .select = "SELECT m.sequence, d.endpoint,"
                      "  j.sequence, j.resend, j.revision, j.attempts, j.due_ms"
                      " FROM messages AS m CROSS JOIN deliveries AS d ON d.sequence = m.sequence"
                      " CROSS JOIN jobs AS j ON j.lane = d.lane AND j.sequence = d.sequence",
            .filter = DELIVERY_MATCHES,
            .order = "m.sequence {order}, d.endpoint {order}, j.resend {order}",
            .indexed = "m.sequence IN ("
                       "  SELECT j.sequence FROM lanes AS l CROSS JOIN jobs AS j"
                       "    ON j.lane = l.number AND j.sequence BETWEEN :low AND :high"
                       "  WHERE application = :application AND " ANY_OR_THE_ENDPOINT
                       "    AND EXISTS (SELECT 1 FROM deliveries AS d"
                       "                CROSS JOIN messages AS m ON m.sequence = d.sequence"
                       "                WHERE d.sequence = j.sequence AND d.endpoint = l.endpoint"
                       "                AND" DELIVERY_MATCHES ")"
                       "  ORDER BY j.sequence {order} LIMIT :limit)",
        },
#define ATTEMPT_MATCHES                                                                        \
    " +a.stream IN chosen AND :outcomes >> a.outcome & 1 AND :classes >> (a.status / 100) & 1" \
    " AND a.started_ms >= :since AND a.started_ms < :until"                                    \
    " AND (:attempt IS NULL OR a.id = :attempt) AND (:after IS NULL OR a.id > :after)"         \
    " AND (:before IS NULL OR a.id < :before) AND" MESSAGE_MATCHES
    [HG_SUBJECT_ATTEMPTS] =
        {
            .with = CHOSEN(ANY_OR_THE_ENDPOINT),
            .select = "SELECT m.sequence, a.number"
                      " FROM attempts AS a JOIN messages AS m ON m.sequence = a.sequence",
            .filter = ATTEMPT_MATCHES,
            .order = "a.id {order}",
            .indexed =
                "a.number IN ("
                "  SELECT * FROM ("
                "    SELECT i.attempt FROM chosen"
                "    CROSS JOIN attempt_kinds AS k ON k.stream = chosen.number"
                "    CROSS JOIN attempt_index AS i ON i.stream = k.stream AND i.outcome = k.outcome"
                "      AND i.status_class = k.status_class"
                "      AND i.id BETWEEN :lowest_id AND :highest_id"
                "    WHERE :outcomes >> k.outcome & 1 AND :classes >> k.status_class & 1"
                "      AND EXISTS (SELECT 1 FROM attempts AS a"
                "                  CROSS JOIN messages AS m ON m.sequence = a.sequence"
                "                  WHERE a.number = i.attempt AND" ATTEMPT_MATCHES ")"
                "    ORDER BY i.id {order} LIMIT :limit)"
                "  UNION ALL"
                "  SELECT number FROM attempts WHERE number > :filed_attempt AND +stream IN "
                "chosen)",
        },
};

static const char *const narrow_sources[SOURCES] = {
    [FROM_RANGE] = "m.sequence BETWEEN :low AND :high",
    [FROM_LABEL] = "m.sequence IN ("
                   "  SELECT sequence FROM label_index WHERE application = :application"
                   "    AND label = :label AND sequence BETWEEN :low AND :high"
                   "  UNION ALL"
                   "  SELECT sequence FROM messages WHERE" UNFILED_SEQUENCES " AND labels <> '')",
};

static void has_wanted_type(sqlite3_context *context, int count, sqlite3_value **values)
{
    const struct hg_file_session *session = sqlite3_user_data(context);
    const char *event_type = (const char *)sqlite3_value_text(values[count - 1]);

    sqlite3_result_int(context,
                       event_type && hg_matches_event_type(session->listing->query, event_type));
}

static void has_wanted_labels(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct hg_file_session *session = sqlite3_user_data(context);
    const char *text = (const char *)sqlite3_value_text(values[count - 1]);
    const struct hg_labels *labels = hg_rows_split_labels(session, text ? text : "");

    sqlite3_result_int(context,
                       hg_matches_labels(session->listing->query, labels->items, labels->count));
}

static void start_listing(struct hg_file_session *session)
{
    struct hg_sql *sql = &session->sql;

    session->listing = hg_allocate(sizeof *session->listing);
    hg_sql_check(sql, sqlite3_create_function(sql->connection, "has_wanted_type", 1, SQLITE_UTF8,
                                              session, has_wanted_type, NULL, NULL));
    hg_sql_check(sql, sqlite3_create_function(sql->connection, "has_wanted_labels", 1, SQLITE_UTF8,
                                              session, has_wanted_labels, NULL, NULL));
}

void hg_listing_free(struct hg_listing *listing)
{
    for (int subject = 0; listing && subject < SUBJECTS; subject++) {
        for (int source = 0; source < SOURCES; source++) {
            sqlite3_free(listing->statements[subject][source][0]);
            sqlite3_free(listing->statements[subject][source][1]);
        }
    }
    free(listing);
}

static char *compose(const struct subject *subject, enum source source, bool descending)
{
    static const char mark[] = "{order}";
    char *text = hg_must(sqlite3_mprintf(
        WITH_PARAMETERS "%s %s WHERE %s AND %s ORDER BY %s LIMIT :limit", subject->with,
        subject->select, source == FROM_INDEX ? subject->indexed : narrow_sources[source],
        subject->filter, subject->order));

    for (char *at = strstr(text, mark); at; at = strstr(at, mark))
        memcpy(at, descending ? "DESC   " : "ASC    ", sizeof mark - 1);
    return text;
}

/* Where the rows of a query can be. All bounds are inclusive. */
struct bounds {
    int64_t low, high;
    struct hg_id lowest_id, highest_id; /* of filed attempts */
    const char *label;                  /* the rarest that it asks for */
    enum source source;
};

static int64_t since_of(const struct hg_query *query)
{
    return query->since_ms ? query->since_ms : INT64_MIN;
}

static int64_t until_of(const struct hg_query *query)
{
    return query->until_ms ? query->until_ms : INT64_MAX;
}

/* Takes a row of the lowest and highest sequence. NULLs leave no sequence at all. */
static void narrow_sequences(struct hg_sql *sql, struct bounds *bounds, sqlite3_stmt *row)
{
    while (hg_sql_next(sql, row)) {
        bounds->low = MAX(bounds->low, sqlite3_column_int64(row, 0));
        bounds->high = MIN(bounds->high, sqlite3_column_int64(row, 1));
    }
}

static void narrow_ids(struct bounds *bounds, const struct hg_id *low, const struct hg_id *high)
{
    if (low && memcmp(low, &bounds->lowest_id, sizeof *low) > 0)
        bounds->lowest_id = *low;
    if (high && memcmp(high, &bounds->highest_id, sizeof *high) < 0)
        bounds->highest_id = *high;
}

static void narrow_by_start(struct hg_sql *sql, const struct hg_query *query, struct bounds *bounds)
{
    sqlite3_stmt *row = HG_QUERY(sql,
                                 "SELECT min(lowest_id), max(highest_id) FROM attempt_spans"
                                 " WHERE latest_ms >= ? AND earliest_ms < ?",
                                 HG_INTEGER(since_of(query)), HG_INTEGER(until_of(query)));

    while (hg_sql_next(sql, row)) {
        struct hg_id low = hg_sql_id(row, 0), high = hg_sql_id(row, 1);

        narrow_ids(bounds, &low, &high);
    }
}

static void narrow_by_creation(struct hg_file_session *session, const struct hg_query *query,
                               struct bounds *bounds)
{
    narrow_sequences(&session->sql, bounds,
                     HG_QUERY(&session->sql,
                              "SELECT min(first), max(last) FROM ("
                              "  SELECT first_sequence AS first, last_sequence AS last"
                              "  FROM message_spans WHERE latest_ms >= ?1 AND earliest_ms < ?2"
                              "  UNION ALL"
                              "  SELECT sequence, sequence FROM messages"
                              "  WHERE sequence > ?3 AND created_ms >= ?1 AND created_ms < ?2)",
                              HG_INTEGER(since_of(query)), HG_INTEGER(until_of(query)),
                              HG_INTEGER(session->state.filed_sequence)));
}

static void choose_source(struct hg_sql *sql, const struct hg_query *query, struct bounds *bounds)
{
    int64_t fewest = HG_SPAN;

    bounds->label = query->label_count > 0 ? query->labels[0] : NULL;
    bounds->source = bounds->high - bounds->low < HG_SPAN ? FROM_RANGE : FROM_INDEX;
    for (size_t i = 0; bounds->source != FROM_RANGE && i < query->label_count; i++) {
        int64_t messages =
            HG_NUMBER(sql,
                      "SELECT count(*) FROM (SELECT 1 FROM label_index"
                      "  WHERE application = ? AND label = ? AND sequence BETWEEN ? AND ? LIMIT ?)",
                      HG_TEXT(query->application), HG_TEXT(query->labels[i]),
                      HG_INTEGER(bounds->low), HG_INTEGER(bounds->high), HG_INTEGER(fewest));

        if (messages < fewest) {
            fewest = messages;
            bounds->label = query->labels[i];
            bounds->source = FROM_LABEL;
        }
    }
}

static struct bounds find_bounds(struct hg_file_session *session, const struct hg_query *query)
{
    struct hg_sql *sql = &session->sql;
    int64_t last = session->state.last_sequence;
    struct bounds bounds = {
        .low = MAX(0, MIN(query->after_sequence, last)) + 1,
        .high = query->before_sequence ? MIN(MAX(query->before_sequence, 1) - 1, last) : last,
    };

    memset(&bounds.highest_id, 0xff, sizeof bounds.highest_id);
    narrow_ids(&bounds, query->after_attempt, query->before_attempt);
    narrow_ids(&bounds, query->attempt_id, query->attempt_id);
    if (query->message_id)
        narrow_sequences(sql, &bounds,
                         HG_QUERY(sql,
                                  "SELECT min(sequence), max(sequence)"
                                  " FROM messages CROSS JOIN streams ON number = stream"
                                  " WHERE id = ? AND application = ?",
                                  HG_ID(query->message_id), HG_TEXT(query->application)));
    else if ((query->since_ms || query->until_ms) && query->subject == HG_SUBJECT_ATTEMPTS)
        narrow_by_start(sql, query, &bounds);
    else if (query->since_ms || query->until_ms)
        narrow_by_creation(session, query, &bounds);
    choose_source(sql, query, &bounds);
    return bounds;
}

/* No bit set lets everything through. */
static int64_t mask_of(uint32_t bits)
{
    return bits ? (int64_t)bits : -1;
}

static sqlite3_stmt *start(struct hg_file_session *session, const struct hg_query *query,
                           const struct bounds *bounds)
{
    char **text = &session->listing->statements[query->subject][bounds->source][query->descending];

    if (!*text)
        *text = compose(&subjects[query->subject], bounds->source, query->descending);
    session->listing->query = query;
    return HG_QUERY(&session->sql, *text, HG_TEXT(query->application), HG_TEXT(query->endpoint),
                    HG_INTEGER(query->limit), HG_INTEGER(bounds->low), HG_INTEGER(bounds->high),
                    HG_ID(query->message_id), HG_TEXT(bounds->label), HG_INTEGER(since_of(query)),
                    HG_INTEGER(until_of(query)), HG_INTEGER(mask_of(query->delivery_statuses)),
                    HG_ID(query->attempt_id), HG_ID(query->after_attempt),
                    HG_ID(query->before_attempt), HG_INTEGER(mask_of(query->outcomes)),
                    HG_INTEGER(mask_of(query->status_classes)), HG_ID(&bounds->lowest_id),
                    HG_ID(&bounds->highest_id), HG_INTEGER(session->state.filed_sequence),
                    HG_INTEGER(session->state.filed_attempt));
}

static void list(struct hg_file_session *session, const struct hg_query *query)
{
    struct bounds bounds = find_bounds(session, query);
    sqlite3_stmt *row = start(session, query, &bounds);

    while (hg_sql_next(&session->sql, row)) {
        struct hg_job job;
        struct hg_wanted wanted = {.sequence = sqlite3_column_int64(row, 0),
                                   .with_payload = query->with_payloads,
                                   .with_response = query->with_responses};

        if (query->subject == HG_SUBJECT_ATTEMPTS)
            wanted.attempt = sqlite3_column_int64(row, 1);
        else if (query->subject != HG_SUBJECT_MESSAGES)
            wanted.endpoint = hg_sql_text(row, 1);
        if (query->subject == HG_SUBJECT_JOBS) {
            job = hg_rows_job(row, 2);
            wanted.job = &job;
        }
        hg_rows_emit(session, &wanted);
    }
}

static void list_in_any_application(struct hg_file_session *session, struct hg_query query)
{
    sqlite3_stmt *row = HG_QUERY(&session->sql,
                                 "SELECT application FROM messages CROSS JOIN streams ON number = "
                                 "stream WHERE id = ? LIMIT 1",
                                 HG_ID(query.message_id));

    while (hg_sql_next(&session->sql, row)) {
        query.application = hg_sql_text(row, 0);
        list(session, &query);
    }
}

bool hg_file_list(void *opaque, struct hg_call *call, const struct hg_query *query)
{
    struct hg_file_session *session = opaque;

    if (!session->listing)
        start_listing(session);
    hg_file_begin_read(session, call);
    if (query->application)
        list(session, query);
    else
        list_in_any_application(session, *query);
    return hg_file_end(session);
}

/*
 * Spans that lie wholly within the time are counted from their tallies, corrected by the moves.
 * The rest, which is normally a span at each end and the tail, is counted one delivery at a time.
 */
static const char count_statement[] =
    "WITH chosen AS MATERIALIZED ("
    "    SELECT number FROM streams WHERE application = ?1 AND endpoint = ?2),"
    "  whole AS MATERIALIZED ("
    "    SELECT last_sequence FROM message_spans WHERE earliest_ms >= ?3 AND latest_ms < ?4),"
    "  partial (first, last) AS ("
    "    SELECT first_sequence, last_sequence FROM message_spans"
    "    WHERE latest_ms >= ?3 AND earliest_ms < ?4 AND last_sequence NOT IN whole"
    "    UNION ALL"
    "    SELECT filed_sequence + 1, last_sequence FROM state),"
    "  moved AS MATERIALIZED ("
    "    SELECT * FROM moves WHERE +stream IN chosen AND (sequence + ?5 - 1) / ?5 * ?5 IN whole)"
    " SELECT status, sum(deliveries) FROM tallies WHERE stream IN chosen AND +span IN whole"
    "   GROUP BY stream, status"
    " UNION ALL"
    " SELECT filed_status, -1 FROM moved WHERE filed_status IS NOT NULL"
    " UNION ALL"
    " SELECT status, 1 FROM moved CROSS JOIN deliveries USING (sequence, endpoint)"
    " UNION ALL"
    " SELECT status, 1 FROM partial"
    "   CROSS JOIN deliveries AS d ON d.sequence BETWEEN first AND last AND +d.stream IN chosen"
    "   CROSS JOIN messages AS m ON m.sequence = d.sequence"
    "   WHERE created_ms >= ?3 AND created_ms < ?4";

bool hg_file_count(void *opaque, struct hg_call *call, const struct hg_query *query,
                   int64_t counts[HG_DELIVERY_STATUSES])
{
    struct hg_file_session *session = opaque;

    memset(counts, 0, HG_DELIVERY_STATUSES * sizeof *counts);
    hg_file_begin_read(session, call);

    sqlite3_stmt *row = HG_QUERY(&session->sql, count_statement, HG_TEXT(query->application),
                                 HG_TEXT(query->endpoint), HG_INTEGER(since_of(query)),
                                 HG_INTEGER(until_of(query)), HG_INTEGER(HG_SPAN));

    while (hg_sql_next(&session->sql, row)) {
        int64_t status = sqlite3_column_int64(row, 0);

        if (status >= 0 && status < HG_DELIVERY_STATUSES)
            counts[status] += sqlite3_column_int64(row, 1);
    }
    return hg_file_end(session);
}
