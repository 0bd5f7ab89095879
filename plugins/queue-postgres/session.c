/*
 * Every operation is one statement outside any transaction block: a call of a function, with its
 * arguments and results in binary. Nothing is prepared or set, so a pooler may give each statement
 * to another server process, and a node that freezes between statements holds no lock.
 */
#include "queue-postgres/session.h"

#include "common/allocate.h"

/* A buffer that has grown past this for one large commit is not kept. */
enum { KEPT_CAPACITY = 4 << 20 };

void *hg_pg_session_open(void *node, enum hg_role role)
{
    (void)role;
    struct hg_pg_session *session = hg_allocate(sizeof *session);
    session->node = node;
    session->connection.host = session->node->host;
    return session;
}

void hg_pg_session_close(void *opened)
{
    struct hg_pg_session *session = opened;
    hg_connection_close(&session->connection);
    free(session->arguments.data);
    free(session->tidied_lane);
    free(session);
}

static PGresult *run(struct hg_pg_session *session, const char *function, int64_t timeout_ms)
{
    static const char placeholders[] = "$1, $2, $3, $4, $5, $6, $7, $8, $9";
    struct hg_wire *arguments = &session->arguments;
    int count = (int)arguments->nest.count;
    char sql[128];
    snprintf(sql, sizeof sql, "SELECT * FROM hookgate.%s(%.*s)", function,
             count ? 4 * count - 2 : 0, placeholders);
    PGresult *result = hg_connection_run(&session->connection, sql, arguments, timeout_ms);

    arguments->size = arguments->nest.count = 0;
    if (arguments->capacity > KEPT_CAPACITY) {
        free(arguments->data);
        *arguments = (struct hg_wire){0};
    }
    return result;
}

bool hg_pg_call(struct hg_pg_session *session, struct hg_call *call, const char *function,
                int64_t *numbers, size_t count)
{
    const struct hg_host *host = session->node->host;
    PGresult *result = run(session, function, call->timeout_ms);
    bool sound = result && hg_shape_numbers(result, numbers, count) && hg_shape_emit(result, call);
    if (!result)
        host->fail(host, NULL, "Postgres: %s", session->connection.trouble);
    else if (!sound)
        host->fail(host, NULL, "Postgres: hookgate.%s() is not as this version made it", function);
    PQclear(result);
    return sound;
}
