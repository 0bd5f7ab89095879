/* A node, and a session of it: the state that the operations share, and how they call the server.
 */
#ifndef HG_POSTGRES_SESSION_H
#define HG_POSTGRES_SESSION_H

#include "queue-postgres/connection.h"
#include "queue-postgres/shapes.h"

#include <stdatomic.h>

struct hg_pg_node {
    const struct hg_host *host;
    struct hg_id id;
    char *pgmq;             /* the name of the pgmq queue's table, or NULL */
    _Atomic int64_t polled; /* the last wake-up that poll() has read; lease() passes it on */
};

struct hg_pg_session {
    struct hg_pg_node *node;
    struct hg_connection connection;
    struct hg_wire arguments; /* of the next call */

    int64_t sweep_floor_ms;
    int64_t chapters_until_ms;
    char *tidied_lane;      /* how far a pass over the lanes has come, or NULL between passes */
    int64_t thorough_at_ms; /* when floors are next set aside, to find what lies below them */
};

/* Connects only when it is first used. These two fit hg_queue_operations. */
void *hg_pg_session_open(void *node, enum hg_role role);
void hg_pg_session_close(void *opened);

/*
 * Calls a function of the schema with the session's `arguments`, and empties them. Emits the rows,
 * and reads `count` numbers. On failure it has called hg_host.fail().
 */
bool hg_pg_call(struct hg_pg_session *session, struct hg_call *call, const char *function,
                int64_t *numbers, size_t count);

#endif
