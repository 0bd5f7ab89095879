/* Of the configuration it reads only `plugin_dirs`, so it works while the rest is still wrong. */
#include "cli/plugin.h"

#include "base/text.h"
#include "config/layers.h"
#include "config/option.h"
#include "host/module.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static void print_option(const struct hg_option *option)
{
    static const char *const shapes[] = {
        [HG_SHAPE_ONE] = "", [HG_SHAPE_LIST] = "list of ", [HG_SHAPE_MAP] = "map of "};
    static const char *const types[] = {
        [HG_OPTION_TEXT] = "text",       [HG_OPTION_PATH] = "path",
        [HG_OPTION_CHOICE] = "",         [HG_OPTION_BOOLEAN] = "boolean",
        [HG_OPTION_INTEGER] = "integer", [HG_OPTION_DURATION] = "duration",
        [HG_OPTION_SIZE] = "size",       [HG_OPTION_NUMBER] = "number",
    };

    printf("  %-14s %s%s", option->name, shapes[option->shape], types[option->type]);
    for (size_t i = 0; option->type == HG_OPTION_CHOICE && option->choices[i]; i++)
        printf("%s%s", i > 0 ? " | " : "", option->choices[i]);
    if (option->fallback)
        printf("; default %s", option->secret ? "***" : option->fallback);
    else if (option->required)
        printf("; required");
    if (option->example)
        printf("; such as %s", option->example);
    printf("\n  %-14s %s\n", "", option->help ? option->help : "");
}

/* `file` is KIND-NAME.so, and that name is the one by which a configuration finds it. */
static void print_plugin(enum hg_plugin_kind kind, const char *folder, const char *file)
{
    char *path = hg_format("%s/%s", folder, file);
    const char *name = strchr(file, '-') + 1;
    struct hg_module module = {0};
    struct hg_error error = {0};

    printf("%s %.*s (%s)\n", hg_kind_names[kind], (int)(strlen(name) - strlen(".so")), name, path);
    if (hg_module_load(&module, kind, path, NULL, &error)) {
        printf("  %s\n", module.descriptor.summary ? module.descriptor.summary : "");
        for (size_t i = 0; i < module.option_count; i++)
            print_option(module.descriptor.options[i]);
    } else {
        printf("  cannot be loaded: %s\n", error.text);
    }
    putchar('\n');
    hg_module_unload(&module);
    hg_error_clear(&error);
    free(path);
}

static bool print_folder(const char *folder, struct hg_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);

    if (count < 0)
        return errno == ENOENT || hg_fail(error, "cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        for (enum hg_plugin_kind kind = HG_PLUGIN_SIGNER; kind <= HG_PLUGIN_QUEUE; kind++) {
            const char *rest = hg_text_after(entries[i]->d_name, hg_kind_names[kind]);

            if (rest && fnmatch("-?*.so", rest, 0) == 0)
                print_plugin(kind, folder, entries[i]->d_name);
        }
        free(entries[i]);
    }
    free(entries);
    return true;
}

bool hg_plugin_list(const struct hg_sources *sources, struct hg_error *error)
{
    static const struct hg_option option = {
        .name = "plugin_dirs", .type = HG_OPTION_PATH, .shape = HG_SHAPE_LIST, .fallback = "[]"};
    struct hg_arena arena = {0};
    const struct hg_node *root = hg_layers_read(&arena, sources, error);
    const struct hg_value *folders = NULL;
    bool listed = root && hg_option_read(&arena, root, &option, &folders, error);

    for (size_t i = 0; listed && i <= folders->count; i++)
        listed = print_folder(i < folders->count ? folders->items[i]->text : HG_PLUGIN_DIR, error);
    hg_arena_clear(&arena);
    return listed;
}
