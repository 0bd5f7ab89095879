#include "host/module.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const hg_kind_names[] = {
    [HG_PLUGIN_SIGNER] = "signer",
    [HG_PLUGIN_RETRY] = "retry",
    [HG_PLUGIN_QUEUE] = "queue",
};

#define SIGNER(name) HG_PLUGIN_SIGNER, #name, offsetof(struct hg_signer_operations, name)
#define RETRY(name) HG_PLUGIN_RETRY, #name, offsetof(struct hg_retry_operations, name)
#define QUEUE(name) HG_PLUGIN_QUEUE, #name, offsetof(struct hg_queue_operations, name)

static const struct {
    enum hg_plugin_kind kind;
    const char *name;
    size_t offset;
} required_operations[] = {
    {SIGNER(traits)},       {SIGNER(make_secret)}, {SIGNER(open_key)}, {SIGNER(close_key)},
    {SIGNER(sign)},         {SIGNER(verify)},      {RETRY(decide)},    {QUEUE(open_session)},
    {QUEUE(close_session)}, {QUEUE(commit)},       {QUEUE(fetch)},     {QUEUE(scan)},
    {QUEUE(read_records)},  {QUEUE(read_keys)},    {QUEUE(page_keys)}, {QUEUE(list)},
    {QUEUE(count)},         {QUEUE(totals)},       {QUEUE(sweep)},
};

/* Returns a path for the caller to free, or NULL. */
static char *search(enum hg_plugin_kind kind, const char *name, const struct hg_texts *folders,
                    struct hg_error *error)
{
    struct hg_buffer searched = {0};
    char *path = NULL;

    for (size_t i = 0; !path && i <= folders->count; i++) {
        const char *folder = i < folders->count ? folders->items[i] : HG_PLUGIN_DIR;

        hg_buffer_format(&searched, "%s%s", i > 0 ? ", " : "", folder);
        path = hg_format("%s/%s-%s.so", folder, hg_kind_names[kind], name);

        /* A folder that cannot be read is an error, not a reason to load some other file. */
        if (access(path, F_OK) != 0 && errno == ENOENT) {
            free(path);
            path = NULL;
        }
    }
    if (!path)
        hg_fail(error,
                "there is no %s-%s.so in %s (plugin_dirs adds folders, and `hookgate plugin list` "
                "shows what is there)",
                hg_kind_names[kind], name, searched.data);
    hg_buffer_clear(&searched);
    return path;
}

/* Here and below, an error is the end of a sentence that begins with the file's path. */
static bool adopt_descriptor(struct hg_module *module, const struct hg_plugin *theirs,
                             enum hg_plugin_kind kind, struct hg_error *error)
{
    struct hg_plugin *ours = &module->descriptor;

    if (!theirs)
        return hg_fail(error, "gives no descriptor");
    if (theirs->abi_major != HG_ABI_MAJOR || theirs->abi_minor > HG_ABI_MINOR)
        return hg_fail(error, "was built for plugin ABI %d.%d, and this hookgate has %d.%d",
                       theirs->abi_major, theirs->abi_minor, HG_ABI_MAJOR, HG_ABI_MINOR);
    memcpy(ours, theirs, HG_MIN(theirs->size, sizeof *ours));
    if (ours->kind < HG_PLUGIN_SIGNER || ours->kind >= HG_COUNT(hg_kind_names))
        return hg_fail(error, "is of no known kind");
    if (kind != HG_ANY_KIND && ours->kind != kind)
        return hg_fail(error, "is a %s plugin, not a %s plugin", hg_kind_names[ours->kind],
                       hg_kind_names[kind]);
    if (!ours->name || !ours->open || !ours->close || !ours->operations)
        return hg_fail(error, "lacks one of name, open, close and operations in its descriptor");
    memcpy(&module->operations, ours->operations,
           HG_MIN(ours->operations_size, sizeof module->operations));
    return true;
}

static bool check_operations(const struct hg_module *module, struct hg_error *error)
{
    const struct hg_queue_operations *queue = &module->operations.queue;
    const struct hg_signer_operations *signer = &module->operations.signer;

    for (size_t i = 0; i < HG_COUNT(required_operations); i++) {
        void (*operation)(void);

        memcpy(&operation, (const char *)&module->operations + required_operations[i].offset,
               sizeof operation);
        if (required_operations[i].kind == module->descriptor.kind && !operation)
            return hg_fail(error, "lacks the operation %s()", required_operations[i].name);
    }
    if (module->descriptor.kind == HG_PLUGIN_QUEUE && !queue->lease != !queue->poll)
        return hg_fail(error, "must have both lease() and poll(), or neither");
    if (module->descriptor.kind == HG_PLUGIN_SIGNER &&
        !signer->public_key != !signer->open_public_key)
        return hg_fail(error, "must have both public_key() and open_public_key(), or neither");
    return true;
}

static bool check_options(struct hg_module *module, struct hg_error *error)
{
    const struct hg_option *const *options = module->descriptor.options;

    for (; options && options[module->option_count]; module->option_count++) {
        const struct hg_option *option = options[module->option_count];

        if (!option->name || !*option->name || strcmp(option->name, "plugin") == 0)
            return hg_fail(error, "declares an option with no name, or named \"plugin\"");
        if (option->type < HG_OPTION_TEXT || option->type > HG_OPTION_NUMBER ||
            option->shape > HG_SHAPE_MAP || (option->type == HG_OPTION_CHOICE && !option->choices))
            return hg_fail(error, "declares the option \"%s\" with a wrong type, shape or choices",
                           option->name);
    }
    return true;
}

/*
 * dlopen() answers a name that it has loaded without looking at the file, and so would miss a
 * plugin that was upgraded in place. The bits of the file's inode number, spelled as "/" and "/."
 * before the path, give each file a name of its own.
 */
static char *name_for_loader(const char *path)
{
    void *loaded = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    struct hg_buffer name = {0};
    struct stat file;

    if (loaded && stat(path, &file) == 0)
        for (ino_t bits = file.st_ino; bits; bits >>= 1)
            hg_buffer_add_text(&name, bits & 1 ? "/." : "/");
    if (loaded)
        dlclose(loaded);
    hg_buffer_add_text(&name, path);
    return name.data;
}

static void *open_library(const char *path, struct hg_error *error)
{
    char *name = name_for_loader(path);
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);

    if (!library) {
        const char *cause = dlerror();
        const char *after_name = hg_text_after(cause, name);

        hg_fail(error, "%s%s", after_name ? path : "", after_name ? after_name : cause);
    }
    free(name);
    return library;
}

static bool load_file(struct hg_module *module, enum hg_plugin_kind kind, const char *path,
                      struct hg_error *error)
{
    const struct hg_plugin *(*describe)(void);

    module->library = open_library(path, error);
    if (!module->library)
        return false;
    describe = (const struct hg_plugin *(*)(void))dlsym(module->library, "hg_plugin");
    if (!describe)
        return hg_fail(error, "%s is not a hookgate plugin: it does not export hg_plugin()", path);
    return (adopt_descriptor(module, describe(), kind, error) && check_operations(module, error) &&
            check_options(module, error)) ||
           hg_fail(error, "%s %s", path, error->text);
}

bool hg_module_load(struct hg_module *module, enum hg_plugin_kind kind, const char *name,
                    const struct hg_texts *folders, struct hg_error *error)
{
    char *path = name[0] == '/' ? hg_copy_text(name) : search(kind, name, folders, error);
    bool loaded = path && load_file(module, kind, path, error);

    free(path);
    return loaded;
}

void hg_module_unload(struct hg_module *module)
{
    if (module->library)
        dlclose(module->library);
    module->library = NULL;
}
