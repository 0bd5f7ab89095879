/*
 * An object that threads share. It is built by one of them in an arena of its own, is immutable
 * from the moment that another can see it, and goes when the last reference is dropped.
 */
#ifndef HG_BASE_SHARED_H
#define HG_BASE_SHARED_H

#include "base/arena.h"

#include <stdatomic.h>

struct hg_shared {
    atomic_size_t references;
    struct hg_arena arena;
};

/* A zeroed object of `size` bytes, whose first member is a struct hg_shared, with one reference. */
void *hg_shared_new(size_t size) HG_NOT_NULL;

/* The same, for one that is known to come to `used` bytes of its arena, and is to take no more. */
void *hg_shared_new_fitted(size_t size, size_t used) HG_NOT_NULL;

/* Both take the object itself, and let NULL pass. */
void hg_shared_keep(const void *object);
void hg_shared_drop(const void *object);

#endif
