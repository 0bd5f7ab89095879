#include "base/shared.h"

void *hg_shared_new(size_t size)
{
    struct hg_arena arena = {0};
    struct hg_shared *shared = hg_arena_allocate(&arena, size);

    atomic_init(&shared->references, 1);
    shared->arena = arena;
    return shared;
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
