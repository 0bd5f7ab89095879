/*
 * libpq is used without blocking, so that a frozen server costs a call its timeout and no more. A
 * connection that is left in any doubt is dropped. After a failed try at a new one, calls fail at
 * once, with the same reason, for a pause that doubles.
 */
#include "queue-postgres/connection.h"

#include "common/allocate.h"

#include <ctype.h>
#include <poll.h>
#include <string.h>

enum { FIRST_PAUSE_MS = 50, LONGEST_PAUSE_MS = 1000, MOST_ARGUMENTS = 9, BINARY = 1 };

/* An unescaped @ or / in a password, or an empty value before it, moves it into another part. */
static bool may_hold_password(const PQconninfoOption *part)
{
    const char *name = part->keyword, *value = part->val;
    if (!value || !*value || strcmp(name, "password") == 0)
        return false;
    if (strcmp(name, "port") == 0)
        return value[strspn(value, "0123456789,")] != '\0';
    if (strcmp(name, "host") == 0)
        return value[0] != '/' && strchr(value + 1, '@');
    return (strcmp(name, "dbname") == 0 && strchr(value, '@')) || strstr(value, "password=");
}

bool hg_connection_check_url(const struct hg_host *host)
{
    /* libpq's own complaint would quote the text. */
    PQconninfoOption *parts = PQconninfoParse(host->option(host, "url")->text, NULL);
    bool sound = parts != NULL;
    for (const PQconninfoOption *part = parts; sound && part->keyword; part++)
        sound = !may_hold_password(part);
    PQconninfoFree(parts);
    if (!sound)
        host->fail(host, "url",
                   "this is not a Postgres connection string such as "
                   "postgres://user:password@host:5432/database; in a password, write @ as %%40, "
                   "/ as %%2F and %% as %%25");
    return sound;
}

/* Keeps the reason as one line. Returns false. */
static bool note_trouble(struct hg_connection *connection, const char *reason)
{
    free(connection->trouble);
    char *end = connection->trouble = hg_allocate(strlen(reason) + 1);
    for (const char *at = reason; *at; at++)
        if (!isspace((unsigned char)*at))
            *end++ = *at;
        else if (at[1] && !isspace((unsigned char)at[1]))
            *end++ = ' ';
    return false;
}

static bool note_libpq_trouble(struct hg_connection *connection)
{
    return note_trouble(connection, PQerrorMessage(connection->server));
}

static void drop(struct hg_connection *connection)
{
    PQfinish(connection->server);
    connection->server = NULL;
}

static bool await(struct hg_connection *connection, short events, int64_t deadline_ms)
{
    struct pollfd socket = {.fd = PQsocket(connection->server), .events = events};
    for (int64_t left_ms; (left_ms = deadline_ms - connection->host->monotonic_ms()) > 0;)
        if (poll(&socket, 1, left_ms < INT32_MAX ? (int)left_ms : INT32_MAX) > 0)
            return true;
    return note_trouble(connection, "the server did not answer in time");
}

static void ignore_notice(void *context, const char *notice)
{
    (void)context;
    (void)notice;
}

static bool dial(struct hg_connection *connection, int64_t deadline_ms)
{
    /*
     * What comes before the URL is a default. The TCP timeout lets libpq go on to the URL's next
     * host when one is unreachable.
     */
    const struct hg_host *host = connection->host;
    const char *names[] = {"fallback_application_name", "tcp_user_timeout", "dbname",
                           "client_encoding", NULL};
    const char *values[] = {"hookgate", "3000", host->option(host, "url")->text, "UTF8", NULL};
    PGconn *server = connection->server = hg_must(PQconnectStartParams(names, values, true));
    PQsetNoticeProcessor(server, ignore_notice, NULL);

    PostgresPollingStatusType state =
        PQstatus(server) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (state == PGRES_POLLING_READING || state == PGRES_POLLING_WRITING) {
        if (!await(connection, state == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline_ms))
            return false;
        state = PQconnectPoll(server);
    }
    return (state == PGRES_POLLING_OK && PQsetnonblocking(server, true) == 0) ||
           note_libpq_trouble(connection);
}

static bool make_ready(struct hg_connection *connection, int64_t deadline_ms)
{
    /* A server speaks to an idle client only to say goodbye. */
    struct pollfd socket = {.fd = PQsocket(connection->server), .events = POLLIN};
    if (connection->server && poll(&socket, 1, 0) <= 0)
        return true;
    drop(connection);

    if (connection->host->monotonic_ms() < connection->next_try_ms)
        return false;
    if (dial(connection, deadline_ms)) {
        connection->pause_ms = 0;
        return true;
    }
    drop(connection);
    int64_t pause_ms = connection->pause_ms ? 2 * connection->pause_ms : FIRST_PAUSE_MS;
    connection->pause_ms = pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS;
    connection->next_try_ms = connection->host->monotonic_ms() + connection->pause_ms;
    return false;
}

static bool submit(PGconn *server, const char *sql, const struct hg_wire *arguments)
{
    if (!arguments)
        return PQsendQuery(server, sql);

    const char *values[MOST_ARGUMENTS];
    int lengths[MOST_ARGUMENTS], formats[MOST_ARGUMENTS], count = 0;
    struct hg_reading reading = {.rest = {arguments->data, arguments->size}};
    for (; reading.rest.size > 0 && count < MOST_ARGUMENTS; count++) {
        struct hg_bytes value = hg_read_value(&reading);
        values[count] = value.data;
        lengths[count] = (int)value.size;
        formats[count] = BINARY;
    }
    return PQsendQueryParams(server, sql, count, NULL, values, lengths, formats, BINARY);
}

/* Waits for every result, and so for the commit, and keeps the last. */
static bool collect(struct hg_connection *connection, int64_t deadline_ms, PGresult **last)
{
    PGconn *server = connection->server;
    for (;;) {
        int unsent = PQflush(server);
        if (unsent < 0)
            return note_libpq_trouble(connection);
        while (!unsent && !PQisBusy(server)) {
            PGresult *result = PQgetResult(server);
            if (!result)
                return PQstatus(server) == CONNECTION_OK || note_libpq_trouble(connection);
            PQclear(*last);
            *last = result;
        }
        if (!await(connection, unsent ? POLLIN | POLLOUT : POLLIN, deadline_ms))
            return false;
        if (!PQconsumeInput(server))
            return note_libpq_trouble(connection);
    }
}

PGresult *hg_connection_run(struct hg_connection *connection, const char *sql,
                            const struct hg_wire *arguments, int64_t timeout_ms)
{
    int64_t deadline_ms =
        connection->host->monotonic_ms() + (timeout_ms < INT32_MAX ? timeout_ms : INT32_MAX);
    if (!make_ready(connection, deadline_ms))
        return NULL;

    PGresult *result = NULL;
    if (!(submit(connection->server, sql, arguments) || note_libpq_trouble(connection)) ||
        !collect(connection, deadline_ms, &result)) {
        drop(connection);
    } else if (PQresultStatus(result) == PGRES_TUPLES_OK ||
               PQresultStatus(result) == PGRES_COMMAND_OK) {
        return result;
    } else {
        /* Only the first line: the details may quote a row. */
        const char *reason = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
        note_trouble(connection, reason ? reason : PQresultErrorMessage(result));
    }
    PQclear(result);
    return NULL;
}

void hg_connection_close(struct hg_connection *connection)
{
    drop(connection);
    free(connection->trouble);
    connection->trouble = NULL;
}
