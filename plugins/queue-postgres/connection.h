/* One connection to the server: made when it is needed, and never waited on past a deadline. */
#ifndef HG_POSTGRES_CONNECTION_H
#define HG_POSTGRES_CONNECTION_H

#include "queue-postgres/wire.h"

#include <libpq-fe.h>

/* The caller sets `host` and zeroes the rest. */
struct hg_connection {
    const struct hg_host *host;
    PGconn *server;
    char *trouble; /* why the last statement failed */
    int64_t pause_ms, next_try_ms;
};

/* Fails unless the option `url` can be read, and libpq would quote no password from it. */
bool hg_connection_check_url(const struct hg_host *host);

/*
 * Runs a statement, or with NULL `arguments` a script, as one transaction. Returns the last result,
 * in binary unless it is a script's, or sets `trouble` and returns NULL.
 */
PGresult *hg_connection_run(struct hg_connection *connection, const char *sql,
                            const struct hg_wire *arguments, int64_t timeout_ms);

void hg_connection_close(struct hg_connection *connection);

#endif
