/* Memory for many small things that die together. A zeroed arena is ready for use. */
#ifndef HG_BASE_ARENA_H
#define HG_BASE_ARENA_H

#include "base/memory.h"

struct hg_arena {
    struct hg_arena_block *blocks;
    char *next;
    size_t left;
    size_t used; /* so far */
};

/* The next `size` bytes that are used will lie in one block, of just that size. */
void hg_arena_reserve(struct hg_arena *arena, size_t size);

/* Zeroed, and aligned for any type. */
void *hg_arena_allocate(struct hg_arena *arena, size_t size) HG_NOT_NULL;

/* The copy is followed by a NUL, and aligned for any type. */
void *hg_arena_copy(struct hg_arena *arena, const void *data, size_t size) HG_NOT_NULL;

/* Returns an array that only this function has grown, moved if need be, with room for one more. */
void *hg_arena_extend(struct hg_arena *arena, const void *items, size_t count,
                      size_t size) HG_NOT_NULL;

/* These two copy NULL as NULL. A copy is followed by a NUL, and is not aligned. */
char *hg_arena_text(struct hg_arena *arena, const char *text);
struct hg_bytes hg_arena_bytes(struct hg_arena *arena, struct hg_bytes bytes);

char *hg_arena_format(struct hg_arena *arena, const char *format, ...) HG_PRINTF(2, 3) HG_NOT_NULL;

/* Frees everything, and leaves the arena ready for use. */
void hg_arena_clear(struct hg_arena *arena);

#endif
