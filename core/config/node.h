/*
 * The configuration as it was written: a tree whose every node remembers its file and line, so
 * that whatever finds fault with a value, however much later, can say where it is.
 */
#ifndef HG_CONFIG_NODE_H
#define HG_CONFIG_NODE_H

#include "base/arena.h"
#include "base/error.h"

/* A key with nothing after it holds an empty mapping. Only `null` and `~` are null. */
enum hg_node_kind { HG_NODE_MAPPING, HG_NODE_LIST, HG_NODE_SCALAR, HG_NODE_NULL };

struct hg_origin {
    const char *name;   /* of the file, or whatever else a message should blame */
    const char *folder; /* absolute: where its relative paths start */
    bool has_lines;
};

struct hg_node {
    enum hg_node_kind kind;
    const struct hg_origin *origin;
    size_t line;
    const char *key;  /* if the parent is a mapping */
    const char *text; /* of a scalar, with its variables unexpanded */
    struct hg_node *parent, *first, *last, *next;
    size_t count; /* of children */
};

void hg_node_append(struct hg_node *parent, struct hg_node *child);

/* The entry of a mapping, even a null one, or NULL. */
struct hg_node *hg_node_child(const struct hg_node *mapping, const char *key);

/* The value at a path such as api.tls.key, or NULL if it is absent or null. */
const struct hg_node *hg_node_find(const struct hg_node *node, const char *path);

/* Whether two values, either of which may be NULL, are written alike but for the order of keys. */
bool hg_node_equal(const struct hg_node *a, const struct hg_node *b);

/*
 * Lays `later` over `earlier`, and uses it up. Mappings merge by key, unless they name different
 * plugins; anything else is replaced.
 */
void hg_node_merge(struct hg_node *earlier, struct hg_node *later);

/*
 * As hg_fail(), after "file:line: full.path: ". `path`, if not NULL, leads on from `node`; the
 * line is that of the deepest node on it that exists.
 */
bool hg_node_fail(const struct hg_node *node, const char *path, struct hg_error *error,
                  const char *format, ...) HG_PRINTF(4, 5);

#endif
