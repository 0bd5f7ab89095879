/* What a queue emits is gone when its call returns. These are lasting copies. */
#ifndef HG_STORE_ROWS_H
#define HG_STORE_ROWS_H

#include "base/arena.h"

#include <hookgate/queue.h>

/* A zeroed list is empty. */
struct hg_rows {
    struct hg_arena arena;
    struct hg_row *items;
    size_t count, capacity;
    size_t content_bytes; /* of payloads and responses */
};

/* A copy of a row, and of all that it points to, in `arena`. */
struct hg_row hg_row_copy(struct hg_arena *arena, const struct hg_row *row);

void hg_rows_add(struct hg_rows *rows, const struct hg_row *row);
void hg_rows_clear(struct hg_rows *rows);

#endif
