#include "base/shared.h"

static void *make(struct hg_arena arena, size_t size)
{
    struct hg_shared *shared = hg_arena_allocate(&arena, size);

    atomic_init(&shared->references, 1);
    shared->arena = arena;
    return shared;
}

void *hg_shared_new(size_t size)
{
    return make((struct hg_arena){0}, size);
}

void *hg_shared_new_fitted(size_t size, size_t used)
{
    struct hg_arena arena = {0};

    hg_arena_reserve(&arena, used);
    return make(arena, size);
}

void hg_shared_keep(const void *object)
{
    struct hg_shared *shared = (struct hg_shared *)object;

    if (shared)
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
}

void hg_shared_drop(const void *object)
{
    struct hg_shared *shared = (struct hg_shared *)object;

    if (shared && atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) == 1)
        hg_arena_clear(&shared->arena);
}
