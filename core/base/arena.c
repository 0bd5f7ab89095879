#include "base/arena.h"

#include <stdalign.h>
#include <string.h>

/* With its header, a block is still small enough for the C library's per-thread cache. */
enum { BLOCK_SIZE = 1008 };

struct hg_arena_block {
    struct hg_arena_block *next;
    max_align_t room[];
};

static char *add_block(struct hg_arena *arena, size_t size)
{
    struct hg_arena_block *block = hg_must(malloc(sizeof *block + size));

    block->next = arena->blocks;
    arena->blocks = block;
    return (char *)block->room;
}

void hg_arena_reserve(struct hg_arena *arena, size_t size)
{
    arena->next = add_block(arena, size);
    arena->left = size;
}

/* Texts come from the end of a block, so that they need no padding and cause none. */
static void *take_from(struct hg_arena *arena, size_t size, bool end)
{
    arena->used += size;
    if (size > arena->left) {
        if (size > BLOCK_SIZE / 2)
            return add_block(arena, size);
        hg_arena_reserve(arena, BLOCK_SIZE);
    }
    arena->left -= size;
    if (end)
        return arena->next + arena->left;
    arena->next += size;
    return arena->next - size;
}

static void *take(struct hg_arena *arena, size_t size)
{
    const size_t unit = alignof(max_align_t);

    return take_from(arena, (HG_MAX(size, 1) + unit - 1) / unit * unit, false);
}

static char *fill(char *copy, const void *data, size_t size)
{
    if (size > 0)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

void *hg_arena_allocate(struct hg_arena *arena, size_t size)
{
    return memset(take(arena, size), 0, size);
}

void *hg_arena_copy(struct hg_arena *arena, const void *data, size_t size)
{
    return fill(take(arena, size + 1), data, size);
}

void *hg_arena_extend(struct hg_arena *arena, const void *items, size_t count, size_t size)
{
    if (count == 0)
        return take(arena, size);

    /* The capacity doubles, so the array is full exactly when its length is a power of two. */
    if (count & (count - 1))
        return (void *)items;
    return memcpy(take(arena, 2 * count * size), items, count * size);
}

static char *copy_unaligned(struct hg_arena *arena, const void *data, size_t size)
{
    return fill(take_from(arena, size + 1, true), data, size);
}

char *hg_arena_text(struct hg_arena *arena, const char *text)
{
    return text ? copy_unaligned(arena, text, strlen(text)) : NULL;
}

struct hg_bytes hg_arena_bytes(struct hg_arena *arena, struct hg_bytes bytes)
{
    if (bytes.data)
        bytes.data = copy_unaligned(arena, bytes.data, bytes.size);
    return bytes;
}

char *hg_arena_format(struct hg_arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = hg_format_list(format, arguments);
    va_end(arguments);

    char *copy = hg_arena_text(arena, text);
    free(text);
    return copy;
}

void hg_arena_clear(struct hg_arena *arena)
{
    struct hg_arena_block *block = arena->blocks;

    /* The arena may itself live in one of its blocks. */
    *arena = (struct hg_arena){0};
    while (block) {
        struct hg_arena_block *next = block->next;
        free(block);
        block = next;
    }
}
