/* The operations of <hookgate/queue.h>. A session is the queue itself, and each call locks it. */
#ifndef HG_MEMORY_OPERATIONS_H
#define HG_MEMORY_OPERATIONS_H

#include "queue-memory/store.h"

struct hg_memory *hg_memory_enter(void *session);

/* Returns true, since no operation can fail. */
bool hg_memory_leave(struct hg_memory *memory, struct hg_call *call);

bool hg_memory_commit(void *session, struct hg_call *call, struct hg_group *const *groups,
                      size_t count);
bool hg_memory_list(void *session, struct hg_call *call, const struct hg_query *query);
bool hg_memory_count(void *session, struct hg_call *call, const struct hg_query *query,
                     int64_t counts[HG_DELIVERY_STATUSES]);

#endif
