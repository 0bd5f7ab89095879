#include "setup.h"
#include "target.h"

#include "base/arena.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct setup setup_read(const struct hg_bytes *texts, size_t count)
{
    struct setup setup = {0};
    struct hg_arena arena = {0};
    int files[2];
    const char *names[HG_COUNT(files)];
    struct hg_sources sources = {
        .files = names,
        .file_count = count,
        .assignments = TEXTS("plugin_dirs=['" HG_BUILD_DIR "/plugins']"),
        .assignment_count = 1,
    };

    CHECK(count <= HG_COUNT(files));
    for (size_t i = 0; i < count; i++) {
        files[i] = memfd_create("configuration", MFD_CLOEXEC);
        CHECK(write(files[i], texts[i].data, texts[i].size) == (ssize_t)texts[i].size);
        names[i] = hg_arena_format(&arena, "/proc/self/fd/%d", files[i]);
    }
    setup.settings = hg_settings_load(&sources, &setup.error);
    for (size_t i = 0; i < count; i++)
        close(files[i]);
    hg_arena_clear(&arena);
    return setup;
}

static bool is_path(const struct hg_plugin_settings *named)
{
    return strchr(named->plugin, '/');
}

bool setup_open(struct setup *setup)
{
    const struct hg_settings *settings = setup->settings;

    if (!settings)
        return false;

    bool foreign = is_path(&settings->queue);
    for (size_t i = 0; i < settings->profile_count; i++)
        foreign |= is_path(&settings->profiles[i].signer) || is_path(&settings->profiles[i].retry);
    if (foreign)
        return false;

    setup->plugins = hg_plugins_load(settings, &setup->error);
    if (setup->plugins)
        setup->profiles = hg_profiles_open(setup->plugins, &setup->error);
    return setup->profiles;
}

void setup_clear(struct setup *setup)
{
    hg_profiles_close(setup->profiles);
    hg_plugins_free(setup->plugins);
    hg_settings_free(setup->settings);
    hg_error_clear(&setup->error);
}
