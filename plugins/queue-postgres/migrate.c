/*
 * The migrations that are missing go to the server as one script, and so run as one transaction
 * that a frozen node cannot hold open. Each first inserts its own number, so of nodes that start
 * together one succeeds, and the others fail, look again and find the work done. When there is
 * nothing to do, only the table of numbers is read.
 */
#include "queue-postgres/migrate.h"

#include "common/allocate.h"

#include <string.h>

enum { LOOK_TIMEOUT_MS = 10 * 1000, MIGRATION_TIMEOUT_MS = 60 * 60 * 1000 };
enum { OLDEST_SERVER = 140000 };

static const char *const migrations[] = {
#include "queue-postgres/migrations.inc"
};

struct state {
    bool has_schema;
    size_t version;
};

static PGresult *ask(struct hg_connection *connection, const char *sql)
{
    PGresult *result = hg_connection_run(connection, sql, NULL, LOOK_TIMEOUT_MS);
    if (!result)
        connection->host->fail(connection->host, "url", "Postgres: %s", connection->trouble);
    return result;
}

static bool look(struct hg_connection *connection, struct state *state)
{
    PGresult *result = ask(connection, "SELECT to_regnamespace('hookgate'),"
                                       "       to_regclass('hookgate.migrations')");
    if (!result)
        return false;
    *state = (struct state){.has_schema = !PQgetisnull(result, 0, 0)};
    bool has_numbers = !PQgetisnull(result, 0, 1);
    PQclear(result);
    if (!has_numbers)
        return true;

    if (!(result = ask(connection, "SELECT max(number) FROM hookgate.migrations")))
        return false;
    state->version = strtoul(PQgetvalue(result, 0, 0), NULL, 10);
    PQclear(result);
    return true;
}

static bool check_server(const struct hg_connection *connection)
{
    const struct hg_host *host = connection->host;
    const char *encoding = PQparameterStatus(connection->server, "server_encoding");
    if (PQserverVersion(connection->server) < OLDEST_SERVER)
        host->fail(host, "url", "the server is Postgres %s, and hookgate needs 14 or later",
                   PQparameterStatus(connection->server, "server_version"));
    else if (encoding && strcmp(encoding, "UTF8") != 0 && strcmp(encoding, "SQL_ASCII") != 0)
        host->fail(host, "url", "the database's encoding is %s, and hookgate needs UTF8", encoding);
    else
        return true;
    return false;
}

static char *write_script(struct state state)
{
    char *script;
    size_t size;
    FILE *out = hg_must(open_memstream(&script, &size));

    /* The locks are those of take_turn(). The schema may have been made for a role that cannot. */
    fputs("SELECT pg_advisory_xact_lock(x'686f6f6b67617465'::bigint),\n"
          "       pg_advisory_xact_lock(x'686f6f6b646f6e65'::bigint);\n"
          "SET LOCAL search_path = hookgate, pg_temp;\n",
          out);
    if (!state.has_schema)
        fputs("CREATE SCHEMA hookgate;\n", out);
    if (state.version == 0)
        fputs("CREATE TABLE hookgate.migrations (number integer PRIMARY KEY);\n", out);
    for (size_t i = state.version; i < HG_COUNT(migrations); i++)
        fprintf(out, "INSERT INTO migrations VALUES (%zu);\n%s", i + 1, migrations[i]);
    return hg_must(fclose(out) == 0 ? script : NULL);
}

static bool apply(struct hg_connection *connection, struct state *state, bool *created)
{
    size_t before = state->version;
    char *script = write_script(*state);
    PGresult *result = hg_connection_run(connection, script, NULL, MIGRATION_TIMEOUT_MS);
    *created = result && before == 0;
    PQclear(result);
    free(script);

    if (!look(connection, state))
        return false;
    if (state->version == before)
        connection->host->fail(connection->host, "url", "cannot set up the schema hookgate: %s",
                               connection->trouble);
    return state->version != before;
}

bool hg_pg_migrate(struct hg_connection *connection, bool *created)
{
    struct state state;
    if (!look(connection, &state) || !check_server(connection))
        return false;
    while (state.version < HG_COUNT(migrations))
        if (!apply(connection, &state, created))
            return false;
    if (state.version == HG_COUNT(migrations))
        return true;
    connection->host->fail(connection->host, "url",
                           "the schema hookgate is at version %zu, and this hookgate knows only "
                           "%zu: run a newer one",
                           state.version, HG_COUNT(migrations));
    return false;
}
