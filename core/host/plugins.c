#include "host/plugins.h"

#include "host/instance.h"

static bool load(struct hg_plugins *plugins, struct hg_binding *binding, enum hg_plugin_kind kind,
                 const struct hg_plugin_settings *wanted, struct hg_error *error)
{
    binding->node = wanted->node;
    if (!hg_module_load(&binding->module, kind, wanted->plugin, &plugins->settings->plugin_dirs,
                        error))
        return hg_node_fail(wanted->node, "plugin", error, "%s", error->text);
    return hg_binding_read_options(&plugins->arena, binding, error);
}

struct hg_plugins *hg_plugins_load(const struct hg_settings *settings, struct hg_error *error)
{
    struct hg_plugins *plugins = hg_allocate(sizeof *plugins);
    size_t count = settings->profile_count;
    bool loaded = true;

    hg_shared_keep(settings);
    atomic_init(&plugins->references, 1);
    plugins->settings = settings;
    plugins->queue = hg_arena_allocate(&plugins->arena, sizeof *plugins->queue);
    plugins->signers = hg_arena_allocate(&plugins->arena, count * sizeof *plugins->signers);
    plugins->retries = hg_arena_allocate(&plugins->arena, count * sizeof *plugins->retries);
    for (size_t i = 0; loaded && i < count; i++) {
        const struct hg_profile_settings *profile = &settings->profiles[i];

        loaded = load(plugins, &plugins->signers[i], HG_PLUGIN_SIGNER, &profile->signer, error) &&
                 load(plugins, &plugins->retries[i], HG_PLUGIN_RETRY, &profile->retry, error);
    }
    if (loaded && settings->queue.plugin)
        loaded = load(plugins, plugins->queue, HG_PLUGIN_QUEUE, &settings->queue, error);
    if (loaded)
        return plugins;
    hg_plugins_free(plugins);
    return NULL;
}

struct hg_plugins *hg_plugins_keep(const struct hg_plugins *plugins)
{
    struct hg_plugins *kept = (struct hg_plugins *)plugins;

    atomic_fetch_add(&kept->references, 1);
    return kept;
}

void hg_plugins_free(struct hg_plugins *plugins)
{
    if (!plugins || atomic_fetch_sub(&plugins->references, 1) > 1)
        return;
    hg_module_unload(&plugins->queue->module);
    for (size_t i = 0; i < plugins->settings->profile_count; i++) {
        hg_module_unload(&plugins->signers[i].module);
        hg_module_unload(&plugins->retries[i].module);
    }
    hg_shared_drop(plugins->settings);
    hg_arena_clear(&plugins->arena);
    free(plugins);
}
