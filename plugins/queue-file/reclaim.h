/* Frees the rows of erased payloads and responses, whose content has been set to NULL. */
#ifndef HG_FILE_RECLAIM_H
#define HG_FILE_RECLAIM_H

#include "queue-file/sql.h"

/* Does about `limit` rows of each table. Returns whether more may be left. */
bool hg_reclaim(struct hg_sql *sql, size_t limit);

#endif
