/* The table of the queue's operations. */
#ifndef HG_POSTGRES_OPERATIONS_H
#define HG_POSTGRES_OPERATIONS_H

#include <hookgate/queue.h>

extern const struct hg_queue_operations hg_pg_operations;

#endif
