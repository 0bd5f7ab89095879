/* Each operation writes the arguments of its function in the schema, and names the numbers back. */
#include "queue-postgres/operations.h"

#include "common/allocate.h"
#include "queue-postgres/commit.h"
#include "queue-postgres/session.h"

#include <string.h>

enum { TIDY_PERIOD_MS = 5000, STEP_PAUSE_MS = 5, THOROUGH_PERIOD_MS = 60 * 1000 };

static void write_request(struct hg_wire *wire, const struct hg_fetch *fetch)
{
    struct hg_nest requests = hg_wire_open_composite(wire);
    hg_wire_text(wire, fetch->lane);
    hg_wire_boolean(wire, fetch->in_order);
    struct hg_nest request = hg_wire_open_array(wire, HG_PG_OWN);
    for (size_t i = 0; i < fetch->held_count; i++) {
        struct hg_nest held = hg_wire_open_composite(wire);
        hg_wire_bigint(wire, fetch->held[i].sequence);
        hg_wire_bigint(wire, fetch->held[i].resend);
        hg_wire_close(wire, held);
    }
    hg_wire_close(wire, request);
    hg_wire_limit(wire, fetch->max_jobs);
    hg_wire_limit(wire, fetch->max_bytes);
    hg_wire_close(wire, requests);
}

static bool fetch(void *opened, struct hg_call *call, struct hg_fetch *const *fetches, size_t count,
                  size_t max_bytes)
{
    enum { CATALOG, NEXT_TIMES };
    struct hg_pg_session *session = opened;
    struct hg_wire *wire = &session->arguments;
    hg_wire_bigint(wire, call->now_ms);
    hg_wire_limit(wire, max_bytes);
    struct hg_nest outer = hg_wire_open_array(wire, HG_PG_OWN);
    for (size_t i = 0; i < count; i++)
        write_request(wire, fetches[i]);
    hg_wire_close(wire, outer);

    int64_t *numbers = hg_allocate((NEXT_TIMES + count) * sizeof *numbers);
    bool fetched = hg_pg_call(session, call, "fetch_jobs", numbers, NEXT_TIMES + count);
    call->catalog_version = numbers[CATALOG];
    for (size_t i = 0; i < count; i++)
        fetches[i]->next_ms = numbers[NEXT_TIMES + i];
    free(numbers);
    return fetched;
}

static bool scan(void *opened, struct hg_call *call, const char *after, size_t limit)
{
    struct hg_pg_session *session = opened;
    hg_wire_text(&session->arguments, after);
    hg_wire_limit(&session->arguments, limit);
    return hg_pg_call(session, call, "scan_lanes", NULL, 0);
}

static bool read_records(void *opened, struct hg_call *call, int64_t after_version)
{
    struct hg_pg_session *session = opened;
    hg_wire_bigint(&session->arguments, after_version);
    return hg_pg_call(session, call, "read_records", &call->catalog_version, 1);
}

static bool read_keys(void *opened, struct hg_call *call, const struct hg_id *hashes, size_t count)
{
    struct hg_pg_session *session = opened;
    struct hg_wire *wire = &session->arguments;
    hg_wire_bigint(wire, call->now_ms);
    struct hg_nest outer = hg_wire_open_array(wire, HG_PG_UUID);
    for (size_t i = 0; i < count; i++)
        hg_wire_id(wire, &hashes[i]);
    hg_wire_close(wire, outer);
    return hg_pg_call(session, call, "read_keys", NULL, 0);
}

static bool page_keys(void *opened, struct hg_call *call, const struct hg_id *after, size_t limit)
{
    struct hg_pg_session *session = opened;
    hg_wire_bigint(&session->arguments, call->now_ms);
    hg_wire_id(&session->arguments, after);
    hg_wire_limit(&session->arguments, limit);
    return hg_pg_call(session, call, "page_keys", NULL, 0);
}

static void write_query(struct hg_pg_session *session, const struct hg_query *query)
{
    hg_shape_write(&session->arguments, &hg_query_shape,
                   (struct hg_owner){.application = query->application}, query);
}

static bool list(void *session, struct hg_call *call, const struct hg_query *query)
{
    write_query(session, query);
    return hg_pg_call(session, call, "list_history", NULL, 0);
}

static bool count(void *session, struct hg_call *call, const struct hg_query *query,
                  int64_t counts[HG_DELIVERY_STATUSES])
{
    write_query(session, query);
    return hg_pg_call(session, call, "count_deliveries", counts, HG_DELIVERY_STATUSES);
}

static bool totals(void *session, struct hg_call *call, struct hg_totals *found)
{
    enum { JOBS, EARLIEST, REJECTED, NUMBERS };
    int64_t numbers[NUMBERS];
    if (!hg_pg_call(session, call, "totals", numbers, NUMBERS))
        return false;
    found->jobs = numbers[JOBS];
    found->earliest_due_ms = numbers[EARLIEST];
    found->rejected = numbers[REJECTED];
    return true;
}

/* True about once a minute. */
static bool is_time_to_be_thorough(struct hg_pg_session *session)
{
    int64_t now_ms = session->node->host->monotonic_ms();
    if (now_ms < session->thorough_at_ms)
        return false;
    session->thorough_at_ms = now_ms + THOROUGH_PERIOD_MS;
    return true;
}

static bool sweep(void *opened, struct hg_call *call, size_t limit, bool *more)
{
    enum { MORE, FLOOR, NUMBERS };
    struct hg_pg_session *session = opened;
    struct hg_wire *wire = &session->arguments;
    hg_wire_bigint(wire, call->now_ms);
    hg_wire_bigint(wire, call->timeout_ms);
    hg_wire_limit(wire, limit);
    hg_wire_bigint(wire, is_time_to_be_thorough(session) ? INT64_MIN : session->sweep_floor_ms);

    int64_t numbers[NUMBERS];
    if (!hg_pg_call(session, call, "sweep", numbers, NUMBERS))
        return false;
    *more = numbers[MORE];
    session->sweep_floor_ms = numbers[FLOOR];
    return true;
}

struct tidying {
    struct hg_call call; /* first, so that it leads back here */
    char *last_lane;
};

static void note_last_lane(struct hg_call *call, const struct hg_row *row)
{
    ((struct tidying *)call)->last_lane = hg_must(strdup(row->lane->lane));
}

/* A pass raises the floors of the tables, and then those of the lanes, a few at each step. */
static bool tidy(struct hg_pg_session *session, struct hg_call *call)
{
    struct hg_wire *wire = &session->arguments;
    struct tidying step = {.call = {.timeout_ms = call->timeout_ms, .emit = note_last_lane}};
    bool tidied;

    hg_wire_id(wire, &session->node->id);
    if (session->tidied_lane) {
        hg_wire_bigint(wire, call->timeout_ms);
        hg_wire_text(wire, session->tidied_lane);
        tidied = hg_pg_call(session, &step.call, "tidy_lanes", NULL, 0);
    } else {
        hg_wire_text(wire, session->node->pgmq);
        hg_wire_boolean(wire, is_time_to_be_thorough(session));
        tidied = hg_pg_call(session, &step.call, "tidy_floors", NULL, 0);
        step.last_lane = hg_must(strdup(""));
    }
    free(session->tidied_lane);
    session->tidied_lane = step.last_lane;
    return tidied;
}

/* Chapters are written between the passes, and give way when the next pass is due. */
static bool maintain(void *opened, struct hg_call *call, int64_t *wait_ms)
{
    struct hg_pg_session *session = opened;
    int64_t now_ms = session->node->host->monotonic_ms(), wrote;

    *wait_ms = STEP_PAUSE_MS;
    if (session->tidied_lane || now_ms >= session->chapters_until_ms) {
        session->chapters_until_ms = now_ms + TIDY_PERIOD_MS;
        return tidy(session, call);
    }
    hg_wire_id(&session->arguments, &session->node->id);
    hg_wire_bigint(&session->arguments, call->timeout_ms);
    if (!hg_pg_call(session, call, "write_chapter", &wrote, 1))
        return false;
    if (!wrote) {
        session->chapters_until_ms = 0;
        *wait_ms = TIDY_PERIOD_MS;
    }
    return true;
}

static bool lease(void *opened, struct hg_call *call, struct hg_leases *leases)
{
    enum { NODES, TOKENS };
    struct hg_pg_session *session = opened;
    struct hg_wire *wire = &session->arguments;
    hg_wire_id(wire, &session->node->id);
    hg_wire_bigint(wire, call->timeout_ms);
    hg_wire_bigint(wire, session->node->polled);
    hg_wire_bigint(wire, leases->duration_ms);
    hg_wire_bigint(wire, (int64_t)leases->release);
    hg_wire_integer(wire, leases->wanted);
    hg_wire_boolean(wire, leases->leaving);

    int64_t numbers[TOKENS + HG_SLOTS];
    if (!hg_pg_call(session, call, "lease", numbers, HG_COUNT(numbers)))
        return false;
    leases->nodes = (int32_t)numbers[NODES];
    memcpy(leases->tokens, numbers + TOKENS, sizeof leases->tokens);
    return true;
}

static bool poll(void *opened, struct hg_call *call, struct hg_news *news)
{
    enum { CATALOG, CLOCK, INTAKE, POLLED, NUMBERS };
    struct hg_pg_session *session = opened;
    hg_wire_id(&session->arguments, &session->node->id);
    hg_wire_text(&session->arguments, session->node->pgmq);
    hg_wire_bigint(&session->arguments, session->node->polled);

    int64_t numbers[NUMBERS];
    if (!hg_pg_call(session, call, "poll", numbers, NUMBERS))
        return false;
    call->catalog_version = numbers[CATALOG];
    news->clock_ms = numbers[CLOCK];
    news->intake = numbers[INTAKE];
    session->node->polled = numbers[POLLED];
    return true;
}

static bool read_intake(void *opened, struct hg_call *call, enum hg_intake_list list, int64_t after,
                        size_t limit, size_t max_bytes)
{
    struct hg_pg_session *session = opened;
    struct hg_wire *wire = &session->arguments;
    hg_wire_id(wire, &session->node->id);
    hg_wire_text(wire, session->node->pgmq);
    hg_wire_integer(wire, (int32_t)list);
    hg_wire_bigint(wire, after);
    hg_wire_limit(wire, limit);
    hg_wire_limit(wire, max_bytes);
    return hg_pg_call(session, call, "read_intake", NULL, 0);
}

const struct hg_queue_operations hg_pg_operations = {
    .open_session = hg_pg_session_open,
    .close_session = hg_pg_session_close,
    .commit = hg_pg_commit,
    .finish = hg_pg_finish,
    .fetch = fetch,
    .scan = scan,
    .read_records = read_records,
    .read_keys = read_keys,
    .page_keys = page_keys,
    .list = list,
    .count = count,
    .totals = totals,
    .sweep = sweep,
    .maintain = maintain,
    .lease = lease,
    .poll = poll,
    .read_intake = read_intake,
};
