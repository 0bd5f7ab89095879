/* Brings the schema `hookgate` up to this version. */
#ifndef HG_POSTGRES_MIGRATE_H
#define HG_POSTGRES_MIGRATE_H

#include "queue-postgres/connection.h"

/* Sets `created` if this node made the schema's tables. On failure it has called hg_host.fail(). */
bool hg_pg_migrate(struct hg_connection *connection, bool *created);

#endif
