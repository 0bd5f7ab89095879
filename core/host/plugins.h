/*
 * The plugins that a configuration names: each found, loaded, checked against the ABI, and given
 * its checked options. Nothing is opened yet. Immutable, so any thread may open instances from it.
 */
#ifndef HG_HOST_PLUGINS_H
#define HG_HOST_PLUGINS_H

#include "base/arena.h"
#include "config/settings.h"

struct hg_binding;

struct hg_plugins {
    const struct hg_settings *settings;
    struct hg_binding *queue;             /* not loaded if only the profiles were read */
    struct hg_binding *signers, *retries; /* one for each profile, in the same order */
    struct hg_arena arena;
    atomic_size_t references;
};

/* The result keeps `settings`, and must outlive every instance opened from it. */
struct hg_plugins *hg_plugins_load(const struct hg_settings *settings, struct hg_error *error);

/* hg_plugins_free() drops one reference, and lets NULL pass. */
struct hg_plugins *hg_plugins_keep(const struct hg_plugins *plugins);
void hg_plugins_free(struct hg_plugins *plugins);

#endif
