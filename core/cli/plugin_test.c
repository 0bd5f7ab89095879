/* Gives a plugin its options, and prints what each rule of the conformance kit finds. */
#include "cli/plugin.h"

#include "base/log.h"
#include "base/text.h"
#include "config/layers.h"
#include "kit/kit.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

enum { OPEN_FOLDERS = 16 };

/* What stands in for an option that the user did not give, as YAML; or NULL. */
static const char *stand_in(struct hg_arena *arena, const struct hg_plugin *plugin,
                            const struct hg_option *option)
{
    /* A queue's default path is where the real one lives. */
    if (plugin->kind == HG_PLUGIN_QUEUE && option->type == HG_OPTION_PATH &&
        option->shape == HG_SHAPE_ONE && (option->fallback || option->required))
        return hg_arena_format(arena, "\"${HOOKGATE_SCRATCH}/%s\"", option->name);
    return option->required ? option->example : NULL;
}

static bool bind_options(struct hg_arena *arena, struct hg_binding *binding,
                         const struct hg_sources *given, struct hg_error *error)
{
    const struct hg_plugin *plugin = &binding->module.descriptor;
    const struct hg_node *written = hg_layers_read_alone(arena, given, error);
    const char **assignments = hg_arena_allocate(
        arena, (given->assignment_count + binding->module.option_count) * sizeof *assignments);
    struct hg_sources all = *given;

    if (!written)
        return false;
    all.assignments =
        memcpy(assignments, given->assignments, all.assignment_count * sizeof(char *));
    for (size_t i = 0; i < binding->module.option_count; i++) {
        const struct hg_option *option = plugin->options[i];
        const char *yaml = stand_in(arena, plugin, option);

        if (hg_node_find(written, option->name))
            continue;
        if (yaml)
            assignments[all.assignment_count++] =
                hg_arena_format(arena, "%s=%s", option->name, yaml);
        else if (option->required && !option->fallback)
            return hg_fail(error, "the plugin needs --set %s=VALUE", option->name);
    }
    binding->node = hg_layers_read_alone(arena, &all, error);
    return binding->node && hg_binding_read_options(arena, binding, error);
}

static void print_cause(const char *cause)
{
    struct hg_buffer line = {0};

    hg_text_escape(&line, (struct hg_bytes){cause, strlen(cause)});
    printf("        %s\n", line.data ? line.data : "");
    hg_buffer_clear(&line);
}

static bool try_rules(const struct hg_kit *kit, struct hg_error *error)
{
    static const char *const words[] = {
        [HG_RULE_KEPT] = "ok", [HG_RULE_BROKEN] = "BROKEN", [HG_RULE_DOES_NOT_APPLY] = "n/a"};
    const struct hg_plugin *plugin = &kit->binding->module.descriptor;
    size_t counts[HG_COUNT(words)] = {0};
    const char *rule, *first_broken = NULL;

    for (size_t i = 0; (rule = hg_kit_rule(kit, i)); i++) {
        enum hg_rule_result result = hg_kit_try(kit, i, error);

        printf("%-7s %s\n", words[result], rule);
        if (result == HG_RULE_BROKEN) {
            print_cause(error->text);
            first_broken = first_broken ? first_broken : rule;
        }
        hg_error_clear(error);
        counts[result]++;
    }
    printf("\n%s %s: %zu rules kept, %zu broken, %zu not tried\n", hg_kind_names[plugin->kind],
           plugin->name, counts[HG_RULE_KEPT], counts[HG_RULE_BROKEN],
           counts[HG_RULE_DOES_NOT_APPLY]);
    if (plugin->kind == HG_PLUGIN_QUEUE && !kit->durable)
        puts("If it is meant to outlast a restart, add --durable.");
    fflush(stdout);
    return !first_broken || hg_fail(error, "the first rule that it breaks: %s", first_broken);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

bool hg_plugin_test(const char *file, const struct hg_sources *sources, bool durable,
                    struct hg_error *error)
{
    const char *temporary = getenv("TMPDIR");
    struct hg_arena arena = {0};
    char *scratch =
        hg_arena_format(&arena, "%s/hookgate.XXXXXX", temporary && *temporary ? temporary : "/tmp");
    char *path = realpath(file, NULL);
    struct hg_binding binding = {0};
    bool passed = false;

    hg_log_set_level(HG_LOG_ERROR);
    if (!path) {
        hg_fail(error, "cannot find %s: %s", file, strerror(errno));
    } else if (!mkdtemp(scratch)) {
        hg_fail(error, "cannot make %s: %s", scratch, strerror(errno));
    } else {
        /* Through a variable, its name is never read as YAML. */
        setenv("HOOKGATE_SCRATCH", scratch, 1);
        passed = hg_module_load(&binding.module, HG_ANY_KIND, path, NULL, error) &&
                 bind_options(&arena, &binding, sources, error) &&
                 try_rules(&(struct hg_kit){&binding, durable}, error);
        nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    hg_module_unload(&binding.module);
    hg_arena_clear(&arena);
    free(path);
    return passed;
}
