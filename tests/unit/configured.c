#include "configured.h"

#include <string.h>

enum { MOST_ASSIGNMENTS = 16 };

struct configured configured;

int forget_configuration(void **state)
{
    (void)state;
    hg_profiles_close(configured.profiles);
    hg_plugins_free(configured.plugins);
    hg_settings_free(configured.settings);
    hg_error_clear(&configured.error);
    configured = (struct configured){0};
    return 0;
}

static bool load(const char *const *files, const char *const *assignments, bool profiles_only)
{
    const char *all[MOST_ASSIGNMENTS] = {"plugin_dirs=['" HG_BUILD_DIR "/plugins']"};
    struct hg_sources sources = {
        .files = files, .assignments = all, .assignment_count = 1, .profiles_only = profiles_only};

    while (files && files[sources.file_count])
        sources.file_count++;
    for (; assignments && *assignments; assignments++) {
        assert_true(sources.assignment_count < MOST_ASSIGNMENTS);
        all[sources.assignment_count++] = *assignments;
    }
    forget_configuration(NULL);
    setenv("HOOKGATE_TOKEN", "a-token-for-no-api", 1);
    configured.settings = hg_settings_load(&sources, &configured.error);
    return configured.settings != NULL;
}

bool try_settings(const char *const *files, const char *const *assignments)
{
    return load(files, assignments, false);
}

bool try_profiles(const char *const *files, const char *const *assignments)
{
    if (load(files, assignments, true))
        configured.plugins = hg_plugins_load(configured.settings, &configured.error);
    if (configured.plugins)
        configured.profiles = hg_profiles_open(configured.plugins, &configured.error);
    if (configured.profiles)
        configured.profile = configured.profiles->standard;
    return configured.profiles != NULL;
}

bool try_plugin(const char *key, const char *yaml)
{
    char *removal = hg_format("profiles.standard.%s=null", key);
    char *assignment = hg_format("profiles.standard.%s=%s", key, yaml);
    bool opened = try_profiles(TEXTS(SHIPPED("hookgate")), TEXTS(removal, assignment));

    free(removal);
    free(assignment);
    return opened;
}

void assert_works(bool succeeded)
{
    if (!succeeded)
        fail_msg("failed: %s", configured.error.text);
}

void assert_refused(bool succeeded, const char *words)
{
    if (succeeded)
        fail_msg("succeeded, and should have said: %s", words);
    else if (!strstr(configured.error.text, words))
        fail_msg("said: %s\nand should have said: %s", configured.error.text, words);
}
