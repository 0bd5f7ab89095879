/* The reader's chore: it keeps the metrics of the whole queue current, and advances their series.
 */
#ifndef HG_STORE_CENSUS_H
#define HG_STORE_CENSUS_H

#include "store/worker.h"

/* A job is given this time to put it ahead of all others. It says nothing of the job's age. */
enum { HG_DUE_FIRST = 1 };

/* A zeroed one is ready. */
struct hg_census {
    int64_t next;            /* monotonic */
    int64_t waiting_from_ms; /* when the oldest job that is due became so; or 0 */
};

/* Returns how long to wait before the next call. */
int64_t hg_census_take(struct hg_census *census, struct hg_worker *reader);

#endif
