/* A configuration, loaded from memory through the code and the plugins that the daemon uses. */
#ifndef HG_FUZZ_SETUP_H
#define HG_FUZZ_SETUP_H

#include "host/profile.h"

/* Whatever was not reached is NULL, and `error` says why. */
struct setup {
    struct hg_settings *settings;
    struct hg_plugins *plugins;
    struct hg_profiles *profiles;
    struct hg_error error;
};

/* Each text is a file, laid over those before it. There are at most two. */
struct setup setup_read(const struct hg_bytes *texts, size_t count);

/* Loads the plugins and opens the profiles, but no queue. It loads only this build's plugins. */
bool setup_open(struct setup *setup);

void setup_clear(struct setup *setup);

#endif
