#include "config/layers.h"

#include "base/log.h"
#include "config/document.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A layer, so that a file which names another queue also drops the options given for this one. */
static const char bottom_layer[] = "queue.plugin=file";

struct layers {
    struct hg_arena *arena;
    struct hg_error *error;
    const char *working_folder;
    struct hg_node *root;
};

static struct hg_node *new_layer(struct layers *layers, struct hg_origin origin)
{
    struct hg_node *layer = hg_arena_allocate(layers->arena, sizeof *layer);

    layer->origin = hg_arena_copy(layers->arena, &origin, sizeof origin);
    return layer;
}

static bool lay(struct layers *layers, struct hg_node *layer)
{
    if (layer->kind != HG_NODE_MAPPING)
        return hg_node_fail(layer, NULL, layers->error, "must be a mapping of `key: value` lines");
    if (layers->root)
        hg_node_merge(layers->root, layer);
    else
        layers->root = layer;
    return true;
}

static bool lay_file(struct layers *layers, const char *name)
{
    char *path = name[0] == '/'
                     ? hg_arena_text(layers->arena, name)
                     : hg_arena_format(layers->arena, "%s/%s", layers->working_folder, name);
    struct hg_origin origin = {hg_arena_text(layers->arena, name), dirname(path), true};
    struct hg_node *layer = new_layer(layers, origin);
    char *yaml = hg_allocate(HG_DOCUMENT_SIZE_LIMIT + 1);
    FILE *file = fopen(name, "re");
    size_t size = file ? fread(yaml, 1, HG_DOCUMENT_SIZE_LIMIT + 1, file) : 0;
    bool read;

    if (!file || ferror(file))
        read = hg_fail(layers->error, "cannot read %s: %s", name, strerror(errno));
    else
        read =
            hg_document_parse(layers->arena, (struct hg_bytes){yaml, size}, layer, layers->error);
    if (read && size == 0) /* as a failed write leaves it */
        hg_log(HG_LOG_WARNING, "%s is empty, so it sets nothing", name);
    if (file)
        fclose(file);
    free(yaml);
    return read && lay(layers, layer);
}

/* a.b=YAML is the document {a: {b: YAML}}. */
static bool lay_assignment(struct layers *layers, const char *blame, const char *assignment)
{
    struct hg_node *layer =
        new_layer(layers, (struct hg_origin){blame, layers->working_folder, false});
    struct hg_node *node = layer;
    char *yaml = hg_arena_text(layers->arena, assignment);
    char *path = strsep(&yaml, "=");

    for (size_t depth = 0; path; depth++) {
        struct hg_node child = {.origin = layer->origin, .key = strsep(&path, ".")};

        if (!yaml || !*child.key || depth == HG_DOCUMENT_DEPTH_LIMIT)
            return hg_fail(layers->error, "--set takes KEY=YAML, such as log.level=debug");
        hg_node_append(node, hg_arena_copy(layers->arena, &child, sizeof child));
        node = node->last;
    }
    return hg_document_parse(layers->arena, (struct hg_bytes){yaml, strlen(yaml)}, node,
                             layers->error) &&
           lay(layers, layer);
}

static const struct hg_node *read_layers(struct hg_arena *arena, const struct hg_sources *sources,
                                         bool alone, struct hg_error *error)
{
    char *folder = getcwd(NULL, 0);

    if (!folder) {
        hg_fail(error, "cannot find the working folder: %s", strerror(errno));
        return NULL;
    }

    struct layers layers = {arena, error, hg_arena_text(arena, folder), NULL};
    bool read =
        alone ? lay(&layers, new_layer(&layers, (struct hg_origin){"the options",
                                                                   layers.working_folder, false}))
              : lay_assignment(&layers, "the defaults", bottom_layer);

    free(folder);
    if (sources->file_count == 0 && !alone)
        read = read && lay_file(&layers, HG_CONF_DIR "/hookgate.yaml");
    for (size_t i = 0; read && i < sources->file_count; i++)
        read = lay_file(&layers, sources->files[i]);
    for (size_t i = 0; read && i < sources->assignment_count; i++)
        read = lay_assignment(&layers, "--set", sources->assignments[i]);
    return read ? layers.root : NULL;
}

const struct hg_node *hg_layers_read(struct hg_arena *arena, const struct hg_sources *sources,
                                     struct hg_error *error)
{
    return read_layers(arena, sources, false, error);
}

const struct hg_node *hg_layers_read_alone(struct hg_arena *arena, const struct hg_sources *sources,
                                           struct hg_error *error)
{
    return read_layers(arena, sources, true, error);
}
