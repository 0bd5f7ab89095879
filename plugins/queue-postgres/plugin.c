/*
 * The Postgres queue, which several nodes may share. Its logic is in the functions of migrations/;
 * the C here carries batches to them and rows back. An instance is a node, with a random id.
 */
#include "common/allocate.h"
#include "queue-postgres/migrate.h"
#include "queue-postgres/operations.h"
#include "queue-postgres/session.h"

#include <ctype.h>
#include <inttypes.h>

enum { CHECK_TIMEOUT_MS = 60 * 1000 };

static const struct hg_option url_option = {
    .name = "url",
    .type = HG_OPTION_TEXT,
    .required = true,
    .secret = true,
    .help = "A libpq connection string, such as postgres://user:password@host/database.",
};

static const struct hg_option pgmq_option = {
    .name = "pgmq",
    .type = HG_OPTION_TEXT,
    .help = "A pgmq queue in the same database, to take events from.",
};

/* As pgmq names it. */
static char *name_pgmq_table(const char *queue)
{
    char *table;
    table = hg_must(asprintf(&table, "q_%s", queue) < 0 ? NULL : table);
    for (char *at = table; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return table;
}

static bool prepare(struct hg_pg_session *session)
{
    const struct hg_host *host = session->node->host;
    bool created = false;
    if (!hg_connection_check_url(host) || !hg_pg_migrate(&session->connection, &created))
        return false;

    struct hg_call call = {.timeout_ms = CHECK_TIMEOUT_MS};
    int64_t pending;
    hg_wire_text(&session->arguments, session->node->pgmq);
    hg_wire_bigint(&session->arguments, call.timeout_ms);
    if (!hg_pg_call(session, &call, "check_ready", &pending, 1))
        return false;

    const PGconn *server = session->connection.server;
    if (created)
        host->log(host, HG_LOG_INFO, "database %s on %s: created", PQdb(server), PQhost(server));
    else
        host->log(host, HG_LOG_INFO, "database %s on %s: opened, %" PRId64 " pending", PQdb(server),
                  PQhost(server), pending);
    return true;
}

static void close_node(void *instance)
{
    struct hg_pg_node *node = instance;
    free(node->pgmq);
    free(node);
}

static void *open_node(const struct hg_host *host)
{
    const struct hg_value *pgmq = host->option(host, "pgmq");
    struct hg_pg_node *node = hg_allocate(sizeof *node);
    node->host = host;
    node->pgmq = pgmq ? name_pgmq_table(pgmq->text) : NULL;
    host->random(&node->id, sizeof node->id);

    struct hg_pg_session *session = hg_pg_session_open(node, HG_ROLE_UPKEEP);
    bool ready = prepare(session);
    hg_pg_session_close(session);
    if (ready)
        return node;
    close_node(node);
    return NULL;
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_option *const options[] = {&url_option, &pgmq_option, NULL};
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_QUEUE,
        .name = "postgres",
        .summary = "Keeps everything in a Postgres database, which several nodes may share.",
        .options = options,
        .open = open_node,
        .close = close_node,
        .operations = &hg_pg_operations,
        .operations_size = sizeof hg_pg_operations,
    };
    return &plugin;
}
