#include "host/profile.h"

#include "config/option.h"
#include "host/instance.h"

#include <string.h>

static bool check_headers(const struct hg_profile *profile, struct hg_error *error)
{
    const struct hg_value *headers = profile->settings->headers;

    for (size_t i = 0; i < headers->count; i++)
        if (hg_signer_sets_header(profile->signer, headers->items[i]->key))
            return hg_option_refuse(headers->items[i], "is a header that the signer sets", error);
    return true;
}

static bool open_profile(struct hg_profile *profile, const struct hg_plugins *plugins, size_t index,
                         struct hg_error *error)
{
    profile->settings = &plugins->settings->profiles[index];
    profile->signer = hg_signer_open(&plugins->signers[index], error);
    if (profile->signer)
        profile->retry = hg_retry_open(&plugins->retries[index], error);
    return profile->retry && check_headers(profile, error);
}

struct hg_profiles *hg_profiles_open(const struct hg_plugins *plugins, struct hg_error *error)
{
    const struct hg_settings *settings = plugins->settings;
    struct hg_profiles *profiles = hg_allocate(sizeof *profiles);

    profiles->references = 1;
    profiles->plugins = hg_plugins_keep(plugins);
    profiles->count = settings->profile_count;
    profiles->items = hg_allocate(profiles->count * sizeof *profiles->items);
    profiles->standard = &profiles->items[settings->default_profile - settings->profiles];
    for (size_t i = 0; i < profiles->count; i++) {
        profiles->items[i].set = profiles;
        if (!open_profile(&profiles->items[i], plugins, i, error)) {
            hg_profiles_close(profiles);
            return NULL;
        }
    }
    return profiles;
}

void hg_profiles_keep(struct hg_profiles *profiles)
{
    profiles->references++;
}

void hg_profiles_close(struct hg_profiles *profiles)
{
    if (!profiles || --profiles->references > 0)
        return;
    for (size_t i = 0; i < profiles->count; i++) {
        hg_signer_close(profiles->items[i].signer);
        hg_retry_close(profiles->items[i].retry);
    }
    hg_plugins_free(profiles->plugins);
    free(profiles->items);
    free(profiles);
}

const struct hg_profile *hg_profiles_find(const struct hg_profiles *profiles, const char *name)
{
    for (size_t i = 0; i < profiles->count; i++)
        if (strcmp(profiles->items[i].settings->name, name) == 0)
            return &profiles->items[i];
    return NULL;
}
