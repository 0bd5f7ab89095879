/*
 * The skeletons are compiled in, from plugins/skeleton. No queue that keeps the whole contract is
 * short, so that skeleton is the source of the memory queue: one to change a part at a time, with
 * the kit passing after each.
 */
#include "cli/plugin.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"

enum { NAME_LIMIT = 64 };

static const struct file {
    const char *kind, *name, *text;
} files[] = {
#include "core/cli/skeletons.inc"
};

static bool write_file(const struct file *file, const char *folder, const char *name,
                       struct hg_error *error)
{
    struct hg_arena arena = {0};
    const char *const changes[][2] = {
        {"KIND-NAME", folder},
        {"PLUGIN-NAME", name},
        {".name = \"memory\"", hg_arena_format(&arena, ".name = \"%s\"", name)},
        {"#include \"queue-memory/", "#include \""},
        {"#include \"common/", "#include \""},
    };
    char *path = hg_arena_format(&arena, "%s/%s", folder, file->name);
    FILE *out = fopen(path, "wxe");

    for (const char *at = file->text; out && *at;) {
        size_t i = 0;

        while (i < HG_COUNT(changes) && !hg_text_after(at, changes[i][0]))
            i++;
        if (i == HG_COUNT(changes)) {
            fputc(*at++, out);
        } else {
            fputs(changes[i][1], out);
            at += strlen(changes[i][0]);
        }
    }

    bool written = out && !ferror(out);

    if ((out && fclose(out) != 0) || !written)
        written = hg_fail(error, "cannot write %s: %s", path, strerror(errno));
    hg_arena_clear(&arena);
    return written;
}

static bool write_folder(const char *folder, const char *kind, const char *name,
                         struct hg_error *error)
{
    if (mkdir(folder, 0777) != 0)
        return hg_fail(error, "cannot make the folder %s: %s", folder, strerror(errno));
    for (size_t i = 0; i < HG_COUNT(files); i++)
        if (strcmp(files[i].kind, kind) == 0 && !write_file(&files[i], folder, name, error))
            return false;
    printf("Wrote %s. To build it, try it against the rules, and use it:\n\n"
           "  make -C %s check\n"
           "  hookgate serve -c " HG_CONF_DIR "/hookgate.yaml -c %s/plugin.yaml\n",
           folder, folder, folder);
    return true;
}

bool hg_plugin_new(const char *kind, const char *name, struct hg_error *error)
{
    size_t length = strspn(name, NAME_CHARACTERS);
    bool known = false;

    for (size_t i = 0; i < HG_COUNT(files); i++)
        known = known || strcmp(files[i].kind, kind) == 0;
    if (!known)
        return hg_fail(error, "there is no kind \"%s\": a plugin is a signer, retry or queue",
                       kind);
    if (!isalpha((unsigned char)*name) || length > NAME_LIMIT || name[length])
        return hg_fail(error,
                       "a plugin's name is up to %d lower-case letters, digits, _ or -, and begins "
                       "with a letter",
                       NAME_LIMIT);

    char *folder = hg_format("%s-%s", kind, name);
    bool written = write_folder(folder, kind, name, error);

    free(folder);
    return written;
}
