/* The profiles, each with a signer and a retry policy opened for the use of one thread. */
#ifndef HG_HOST_PROFILE_H
#define HG_HOST_PROFILE_H

#include "host/plugins.h"
#include "host/retry.h"
#include "host/signer.h"

struct hg_profile {
    const struct hg_profile_settings *settings;
    struct hg_signer *signer;
    struct hg_retry *retry;
    struct hg_profiles *set; /* to which it belongs */
};

struct hg_profiles {
    struct hg_profile *items;
    size_t count;
    const struct hg_profile *standard; /* the one that `default_profile` names */
    struct hg_plugins *plugins;
    size_t references;
};

struct hg_profiles *hg_profiles_open(const struct hg_plugins *plugins, struct hg_error *error);

/* Holds them past a reload. hg_profiles_close() drops one reference, and lets NULL pass. */
void hg_profiles_keep(struct hg_profiles *profiles);
void hg_profiles_close(struct hg_profiles *profiles);

/* Or NULL. */
const struct hg_profile *hg_profiles_find(const struct hg_profiles *profiles, const char *name);

#endif
