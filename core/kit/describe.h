/* Rows in words. Two rows are the same if their descriptions are, and a person can see why not. */
#ifndef HG_KIT_DESCRIBE_H
#define HG_KIT_DESCRIBE_H

#include "base/arena.h"

#include <hookgate/queue.h>

const char *hg_describe_row(struct hg_arena *arena, const struct hg_row *row);
const char *hg_describe_status(enum hg_group_status status);

#endif
