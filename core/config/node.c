#include "config/node.h"

#include "base/buffer.h"
#include "base/text.h"
#include "config/variables.h"

#include <string.h>

void hg_node_append(struct hg_node *parent, struct hg_node *child)
{
    child->parent = parent;
    child->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
}

static struct hg_node *child_named(const struct hg_node *mapping, const char *key, size_t length)
{
    if (mapping->kind != HG_NODE_MAPPING)
        return NULL;
    for (struct hg_node *child = mapping->first; child; child = child->next)
        if (strncmp(child->key, key, length) == 0 && !child->key[length])
            return child;
    return NULL;
}

struct hg_node *hg_node_child(const struct hg_node *mapping, const char *key)
{
    return child_named(mapping, key, strlen(key));
}

/* Follows `path` as far as it exists, and leaves the rest in it. */
static const struct hg_node *descend(const struct hg_node *node, const char **path)
{
    while (**path) {
        size_t length = strcspn(*path, ".");
        const struct hg_node *child = child_named(node, *path, length);

        if (!child)
            break;
        node = child;
        *path += length + ((*path)[length] == '.');
    }
    return node;
}

const struct hg_node *hg_node_find(const struct hg_node *node, const char *path)
{
    node = descend(node, &path);
    return *path || node->kind == HG_NODE_NULL ? NULL : node;
}

bool hg_node_equal(const struct hg_node *a, const struct hg_node *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->count != b->count || !hg_text_equal(a->text, b->text))
        return false;
    for (const struct hg_node *x = a->first, *y = b->first; x; x = x->next, y = y->next)
        if (!hg_node_equal(x, a->kind == HG_NODE_MAPPING ? hg_node_child(b, x->key) : y))
            return false;
    return true;
}

/* The plugin that a mapping names, for the caller to free, or NULL. */
static char *plugin_of(const struct hg_node *mapping)
{
    const struct hg_node *plugin = hg_node_find(mapping, "plugin");
    struct hg_error ignored = {0};

    if (!plugin || plugin->kind != HG_NODE_SCALAR)
        return NULL;

    /* An unset variable is no mistake yet: this value may be about to be overridden. */
    char *name = hg_variables_expand(plugin->text, &ignored);

    hg_error_clear(&ignored);
    return name ? name : hg_copy_text(plugin->text);
}

static bool name_different_plugins(const struct hg_node *a, const struct hg_node *b)
{
    char *first = plugin_of(a);
    char *second = plugin_of(b);
    bool different = first && second && strcmp(first, second) != 0;

    free(first);
    free(second);
    return different;
}

void hg_node_merge(struct hg_node *earlier, struct hg_node *later)
{
    bool replaces = earlier->kind != HG_NODE_MAPPING || later->kind != HG_NODE_MAPPING ||
                    name_different_plugins(earlier, later);

    if (replaces)
        *earlier = (struct hg_node){.kind = later->kind,
                                    .key = earlier->key,
                                    .text = later->text,
                                    .parent = earlier->parent,
                                    .next = earlier->next};
    if (replaces || !earlier->origin->has_lines) {
        earlier->origin = later->origin;
        earlier->line = later->line;
    }
    for (struct hg_node *child = later->first, *next; child; child = next) {
        struct hg_node *same = replaces ? NULL : hg_node_child(earlier, child->key);

        next = child->next;
        if (same)
            hg_node_merge(same, child);
        else
            hg_node_append(earlier, child);
    }
}

/* A slip such as {token:abc} makes a value part of its key, and the value may be a secret. */
static void add_key(struct hg_buffer *path, const char *key)
{
    int shown = (int)strcspn(key, ":=");

    hg_buffer_format(path, "%s%.*s%s", path->size > 0 ? "." : "", shown, key,
                     key[shown] ? "..." : "");
}

static void add_path(struct hg_buffer *path, const struct hg_node *node)
{
    if (!node->parent)
        return;
    add_path(path, node->parent);
    if (node->key)
        add_key(path, node->key);
}

bool hg_node_fail(const struct hg_node *node, const char *path, struct hg_error *error,
                  const char *format, ...)
{
    struct hg_buffer full_path = {0};
    va_list arguments;

    va_start(arguments, format);
    char *cause = hg_format_list(format, arguments);
    va_end(arguments);

    if (path)
        node = descend(node, &path);
    add_path(&full_path, node);
    if (path && *path)
        add_key(&full_path, path);
    hg_buffer_add_text(&full_path, full_path.size > 0 ? ": " : "");
    if (node->origin->has_lines)
        hg_fail(error, "%s:%zu: %s%s", node->origin->name, node->line, full_path.data, cause);
    else
        hg_fail(error, "%s: %s%s", node->origin->name, full_path.data, cause);
    hg_buffer_clear(&full_path);
    free(cause);
    return false;
}
