/* Memory for plugins. Running out of it aborts, as it does in the host. */
#ifndef HG_COMMON_ALLOCATE_H
#define HG_COMMON_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>

/* Passes on what an allocation returned. */
static inline void *hg_must(void *allocated)
{
    if (!allocated) {
        fputs("hookgate: out of memory\n", stderr);
        abort();
    }
    return allocated;
}

/* Zeroed. */
static inline void *hg_allocate(size_t size)
{
    return hg_must(calloc(1, size ? size : 1));
}

static inline void *hg_resize(void *memory, size_t count, size_t size)
{
    return hg_must(reallocarray(memory, count ? count : 1, size));
}

/* For a file that includes <uthash.h> after this one. */
#define uthash_fatal(message) hg_must(NULL)

#endif
