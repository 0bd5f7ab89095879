/* The one write. */
#ifndef HG_FILE_COMMIT_H
#define HG_FILE_COMMIT_H

#include <hookgate/queue.h>

bool hg_file_commit(void *session, struct hg_call *call, struct hg_group *const *groups,
                    size_t count);

#endif
