/*
 * The layers are merged into one tree, the tables of schema.c are read from it, and then come the
 * rules that involve more than one key. Everything lives in one arena.
 */
#include "config/settings.h"

#include "base/text.h"
#include "config/layers.h"
#include "config/option.h"
#include "config/quantity.h"
#include "config/schema.h"
#include "config/variables.h"

#include <string.h>
#include <strings.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define MAKE_SECRET "openssl rand -hex 32"

enum { NAME_LIMIT = 64 };

struct loading {
    struct hg_arena *arena;
    struct hg_error *error;
    bool profiles_only, without_api;
};

static struct hg_texts texts_of(struct hg_arena *arena, const struct hg_value *list)
{
    const char **items = hg_arena_allocate(arena, list->count * sizeof *items);

    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i]->text;
    return (struct hg_texts){items, list->count};
}

static void store(struct hg_arena *arena, const struct hg_option *option,
                  const struct hg_value *value, void *member)
{
    if (option->shape == HG_SHAPE_LIST)
        *(struct hg_texts *)member = texts_of(arena, value);
    else if (option->shape == HG_SHAPE_MAP)
        *(const struct hg_value **)member = value;
    else if (option->type == HG_OPTION_TEXT || option->type == HG_OPTION_PATH)
        *(const char **)member = value->text;
    else if (option->type == HG_OPTION_CHOICE)
        *(unsigned *)member = (unsigned)value->integer;
    else if (option->type == HG_OPTION_BOOLEAN)
        *(bool *)member = value->integer != 0;
    else if (option->type == HG_OPTION_NUMBER)
        *(double *)member = value->number;
    else
        *(int64_t *)member = value->integer;
}

static bool check_value(const struct hg_setting *setting, const struct hg_value *value,
                        struct hg_error *error)
{
    bool single = setting->option.shape == HG_SHAPE_ONE;

    for (size_t i = 0; setting->check && i < (single ? 1 : value->count); i++) {
        const struct hg_value *item = single ? value : value->items[i];
        const char *fault = setting->check(item);

        if (fault)
            return hg_option_refuse(item, fault, error);
    }
    return true;
}

static bool read_setting(struct loading *loading, const struct hg_node *mapping,
                         const struct hg_setting *setting, void *member)
{
    const struct hg_option *option = &setting->option;
    const struct hg_value *value;

    if (!option->type) {
        const struct hg_node *section = hg_node_find(mapping, option->name);

        *(const struct hg_node **)member = section;
        return section || !option->required ||
               hg_node_fail(mapping, option->name, loading->error, "is required");
    }
    if (!hg_option_read(loading->arena, mapping, option, &value, loading->error))
        return false;
    if (value)
        store(loading->arena, option, value, member);
    return !value || check_value(setting, value, loading->error);
}

/* Ends an error about a secret that the operator chooses with a command that makes one. */
static void suggest_secret(const struct hg_node *written, struct hg_error *error)
{
    const char *name = written && written->text ? hg_text_after(written->text, "${") : NULL;
    int length = name ? (int)hg_variables_name_length(name) : 0;

    if (length > 0 && strcmp(name + length, "}") == 0)
        hg_fail(error, "%s. To make one: export %.*s=$(" MAKE_SECRET ")", error->text, length,
                name);
    else
        hg_fail(error, "%s. To make one: " MAKE_SECRET, error->text);
}

static bool is_skipped(const struct loading *loading, const char *name)
{
    if (hg_text_after(name, "api."))
        return loading->profiles_only || loading->without_api;
    return loading->profiles_only &&
           (hg_text_after(name, "egress.") || strcmp(name, "encryption_key") == 0);
}

static bool read_schema(struct loading *loading, const struct hg_node *mapping,
                        const struct hg_schema *schema, void *target)
{
    const char **names = hg_arena_allocate(loading->arena, schema->count * sizeof *names);

    for (size_t i = 0; i < schema->count; i++)
        names[i] = schema->settings[i].option.name;
    if (!hg_option_check_keys(mapping, names, schema->count, loading->error))
        return false;
    for (size_t i = 0; i < schema->count; i++) {
        const struct hg_setting *setting = &schema->settings[i];

        if (is_skipped(loading, names[i]) ||
            read_setting(loading, mapping, setting, (char *)target + setting->offset))
            continue;
        if (setting->option.secret && setting->option.shape != HG_SHAPE_MAP &&
            !hg_text_after(names[i], "egress."))
            suggest_secret(hg_node_find(mapping, names[i]), loading->error);
        return false;
    }
    return true;
}

static bool read_plugin(struct loading *loading, struct hg_plugin_settings *plugin)
{
    static const struct hg_option name = {
        .name = "plugin", .type = HG_OPTION_TEXT, .required = true};
    static const struct hg_option path = {.name = "plugin", .type = HG_OPTION_PATH};
    const struct hg_value *value;

    if (plugin->node->kind != HG_NODE_MAPPING)
        return hg_node_fail(plugin->node, NULL, loading->error,
                            "must be a mapping, such as {plugin: NAME}");
    if (!hg_option_read(loading->arena, plugin->node, &name, &value, loading->error))
        return false;

    const char *extension = strrchr(value->text, '.');
    bool is_path = strchr(value->text, '/') || hg_text_equal(extension, ".so");

    if (is_path && !hg_option_read(loading->arena, plugin->node, &path, &value, loading->error))
        return false;
    plugin->plugin = value->text;
    return true;
}

static bool check_envelope(const struct hg_profile_settings *profile, struct hg_error *error)
{
    const struct hg_texts *fields = &profile->envelope;
    bool has_data = false;

    for (size_t i = 0; i < fields->count; i++) {
        has_data = has_data || strcmp(fields->items[i], "data") == 0;
        for (size_t j = 0; j < i; j++)
            if (strcmp(fields->items[i], fields->items[j]) == 0)
                return hg_node_fail(profile->node, "envelope", error, "holds \"%s\" twice",
                                    fields->items[i]);
    }
    return has_data || fields->count == 0 ||
           hg_node_fail(profile->node, "envelope", error,
                        "must hold \"data\", or the payload would not be sent");
}

static bool check_headers(const struct hg_profile_settings *profile, struct hg_error *error)
{
    const struct hg_value *const *headers = profile->headers->items;

    for (size_t i = 0; i < profile->headers->count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcasecmp(headers[i]->key, headers[j]->key) == 0)
                return hg_option_refuse(headers[i], "is also given in another letter case", error);
    return true;
}

static bool check_retention(const struct hg_profile_settings *profile, struct hg_error *error)
{
    return profile->history_retention_ms >= profile->payload_retention_ms ||
           hg_node_fail(profile->node, "retention.history", error,
                        "is shorter than retention.payload, which is %s",
                        hg_duration_format(profile->payload_retention_ms).text);
}

static bool read_profile(struct loading *loading, const struct hg_node *node,
                         struct hg_profile_settings *profile)
{
    size_t length = strspn(node->key, NAME_CHARACTERS);
    struct hg_error *error = loading->error;

    if (length == 0 || length > NAME_LIMIT || node->key[length])
        return hg_node_fail(node, NULL, error,
                            "a profile's name is 1 to %d letters, digits, _ or -", NAME_LIMIT);
    profile->name = node->key;
    profile->node = node;
    return read_schema(loading, node, &hg_profile_schema, profile) &&
           read_plugin(loading, &profile->signer) && read_plugin(loading, &profile->retry) &&
           check_envelope(profile, error) && check_headers(profile, error) &&
           check_retention(profile, error);
}

static bool read_profiles(struct loading *loading, struct hg_settings *settings)
{
    const struct hg_node *mapping = settings->profiles_node;
    struct hg_profile_settings *profiles =
        hg_arena_allocate(loading->arena, mapping->count * sizeof *profiles);

    settings->profiles = profiles;
    for (const struct hg_node *node = mapping->first; node && node->key; node = node->next)
        if (node->kind != HG_NODE_NULL &&
            !read_profile(loading, node, &profiles[settings->profile_count++]))
            return false;
    return settings->profile_count > 0 ||
           hg_node_fail(mapping, NULL, loading->error,
                        "must be a mapping from names to profiles, with at least one");
}

static bool read_event_types(struct loading *loading, struct hg_settings *settings)
{
    const struct hg_node *mapping = settings->event_types_node;

    if (!mapping)
        return true;
    if (mapping->kind != HG_NODE_MAPPING)
        return hg_node_fail(mapping, NULL, loading->error,
                            "must be a mapping from names to {description, example}");

    struct hg_event_type_settings *types =
        hg_arena_allocate(loading->arena, mapping->count * sizeof *types);

    settings->event_types = types;
    for (const struct hg_node *node = mapping->first; node; node = node->next) {
        if (node->kind == HG_NODE_NULL)
            continue;
        if (!hg_text_is_name(node->key, false))
            return hg_node_fail(node, NULL, loading->error,
                                "an event type's name is " HG_NAME_RULE);
        types[settings->event_type_count].name = node->key;
        if (!read_schema(loading, node, &hg_event_type_schema,
                         &types[settings->event_type_count++]))
            return false;
    }
    return true;
}

static bool choose_default_profile(struct hg_settings *settings, const struct hg_node *root,
                                   struct hg_error *error)
{
    struct hg_nearest nearest = {.word = settings->default_profile_name};

    if (!nearest.word && settings->profile_count > 1)
        return hg_node_fail(root, "default_profile", error,
                            "is required when there is more than one profile");
    for (size_t i = 0; i < settings->profile_count; i++) {
        if (!nearest.word || strcmp(nearest.word, settings->profiles[i].name) == 0) {
            settings->default_profile = &settings->profiles[i];
            return true;
        }
        hg_nearest_offer(&nearest, settings->profiles[i].name);
    }
    return hg_node_fail(root, "default_profile", error, "names no profile; the nearest is \"%s\"",
                        nearest.best);
}

static bool read_top(struct loading *loading, const struct hg_node *root,
                     struct hg_settings *settings)
{
    if (!read_schema(loading, root, &hg_top_schema, settings))
        return false;
    if (!settings->api.tls_cert != !settings->api.tls_key)
        return hg_node_fail(root, "api.tls", loading->error, "needs both \"cert\" and \"key\"");
    return (loading->profiles_only || read_plugin(loading, &settings->queue)) &&
           read_profiles(loading, settings) && read_event_types(loading, settings) &&
           choose_default_profile(settings, root, loading->error);
}

struct hg_settings *hg_settings_load(const struct hg_sources *sources, struct hg_error *error)
{
    struct hg_settings *settings = hg_shared_new(sizeof *settings);
    struct loading loading = {&settings->shared.arena, error, sources->profiles_only,
                              sources->without_api};

    settings->root = hg_layers_read(loading.arena, sources, error);
    if (settings->root && read_top(&loading, settings->root, settings))
        return settings;
    hg_settings_free(settings);
    return NULL;
}

void hg_settings_free(struct hg_settings *settings)
{
    hg_shared_drop(settings);
}
