/* The one allocator. Out of memory aborts, so no caller checks; free() releases what it returns. */
#ifndef HG_BASE_MEMORY_H
#define HG_BASE_MEMORY_H

#include <hookgate/plugin.h>
#include <stdarg.h>
#include <stdlib.h>

#define HG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HG_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The structure of which `pointer` is the named member. */
#define HG_CONTAINER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define HG_NOT_NULL __attribute__((returns_nonnull))

_Noreturn void hg_out_of_memory(void);

/* Zeroed. */
void *hg_allocate(size_t size) HG_NOT_NULL;

/* As realloc(), for an array; what it adds is not zeroed. */
void *hg_resize(void *memory, size_t count, size_t size) HG_NOT_NULL;

/* Passes on what a library has allocated, and aborts if it could not. */
void *hg_must(void *allocated) HG_NOT_NULL;

char *hg_copy_text(const char *text) HG_NOT_NULL;
char *hg_format(const char *format, ...) HG_PRINTF(1, 2) HG_NOT_NULL;
char *hg_format_list(const char *format, va_list arguments) HG_PRINTF(1, 0) HG_NOT_NULL;

#endif
