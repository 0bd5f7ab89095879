/* The queue's one write. */
#ifndef HG_POSTGRES_COMMIT_H
#define HG_POSTGRES_COMMIT_H

#include <hookgate/queue.h>

bool hg_pg_commit(void *session, struct hg_call *call, struct hg_group *const *groups,
                  size_t count);
bool hg_pg_finish(void *opened, struct hg_call *call, struct hg_group *const *groups, size_t count);

#endif
