/*
 * Variables are expanded here, as each value is read, and not when its file is parsed: a value
 * that a later file overrides is never read, and so needs none of its variables.
 */
#include "config/option.h"

#include "base/text.h"
#include "config/document.h"
#include "config/scalar.h"
#include "config/variables.h"

#include <string.h>

struct placed_value {
    struct hg_value value; /* first, so that a pointer to it is a pointer to the whole */
    const struct hg_node *node;
    const struct hg_option *option;
};

static bool refuse_key(const struct hg_node *entry, const char *const *names, size_t count,
                       struct hg_error *error)
{
    struct hg_arena arena = {0};
    struct hg_nearest nearest = {.word = entry->key};

    if (strchr(entry->key, '.'))
        return hg_node_fail(entry, NULL, error,
                            "unknown key; in a file, each part of a path has a line of its own");
    for (size_t i = 0; i < count; i++)
        hg_nearest_offer(&nearest, hg_arena_copy(&arena, names[i], strcspn(names[i], ".")));
    hg_node_fail(entry, NULL, error, "unknown key; the nearest known one is \"%s\"", nearest.best);
    hg_arena_clear(&arena);
    return false;
}

static bool check_key(const struct hg_node *entry, const char *const *names, size_t count,
                      struct hg_error *error)
{
    const char **inner = hg_resize(NULL, count, sizeof *inner);
    size_t inner_count = 0;
    bool known = false;

    for (size_t i = 0; i < count && !strchr(entry->key, '.'); i++) {
        const char *rest = hg_text_after(names[i], entry->key);

        if (rest && *rest == '.')
            inner[inner_count++] = rest + 1;
        known = known || (rest && !*rest);
    }
    if (inner_count > 0)
        known = hg_option_check_keys(entry, inner, inner_count, error);
    else if (!known)
        refuse_key(entry, names, count, error);
    free(inner);
    return known;
}

bool hg_option_check_keys(const struct hg_node *mapping, const char *const *names, size_t count,
                          struct hg_error *error)
{
    if (mapping->kind != HG_NODE_MAPPING && mapping->kind != HG_NODE_NULL)
        return hg_node_fail(mapping, NULL, error, "must be a mapping, with keys such as \"%.*s\"",
                            (int)strcspn(names[0], "."), names[0]);
    for (const struct hg_node *entry = mapping->first; entry; entry = entry->next)
        if (!check_key(entry, names, count, error))
            return false;
    return true;
}

bool hg_option_refuse(const struct hg_value *value, const char *fault, struct hg_error *error)
{
    const struct placed_value *placed = (const struct placed_value *)value;

    if (placed->option->secret || !placed->node->text)
        return hg_node_fail(placed->node, NULL, error, "%s", fault);
    return hg_node_fail(placed->node, NULL, error, "\"%.80s\" %s", placed->node->text, fault);
}

static struct hg_value *new_value(struct hg_arena *arena, const struct hg_node *node,
                                  const struct hg_option *option)
{
    struct placed_value *placed = hg_arena_allocate(arena, sizeof *placed);

    *placed = (struct placed_value){{.key = node->key}, node, option};
    return &placed->value;
}

/* Taken as it stands, $TOKEN would be a secret that anyone could guess. */
static bool is_bare_variable(const char *text)
{
    return text[0] == '$' && text[1] && !text[1 + hg_variables_name_length(text + 1)];
}

static const char *fault_of_one(const struct hg_node *node, const struct hg_option *option)
{
    if (node->kind == HG_NODE_LIST)
        return "must be one value, not a list";
    if (node->count > 0)
        return "must be one value, not a mapping (put text that begins with { in quotes)";
    if (node->kind != HG_NODE_SCALAR)
        return "has no value";
    if (option->secret && is_bare_variable(node->text))
        return "looks like a variable without its braces: write ${NAME}";
    return NULL;
}

static struct hg_value *read_one(struct hg_arena *arena, const struct hg_node *node,
                                 const struct hg_option *option, struct hg_error *error)
{
    struct hg_value *value = new_value(arena, node, option);
    const char *fault = fault_of_one(node, option);
    char *expanded = fault ? NULL : hg_variables_expand(node->text, error);

    if (!expanded) {
        hg_node_fail(node, NULL, error, "%s", fault ? fault : error->text);
        return NULL;
    }
    value->text = hg_arena_text(arena, expanded);
    free(expanded);
    if (!hg_scalar_parse(option, value, error)) {
        hg_option_refuse(value, error->text, error);
        return NULL;
    }
    if (option->type == HG_OPTION_PATH && value->text[0] != '/')
        value->text = hg_arena_format(arena, "%s/%s", node->origin->folder, value->text);
    return value;
}

static const char *fault_of_many(const struct hg_node *node, const struct hg_option *option)
{
    if (option->shape == HG_SHAPE_MAP)
        return node->kind == HG_NODE_MAPPING ? NULL : "must be a mapping of `name: value` lines";
    return node->kind == HG_NODE_MAPPING ? "must be a list, such as [a, b], or [] for none" : NULL;
}

static struct hg_value *read_many(struct hg_arena *arena, const struct hg_node *node,
                                  const struct hg_option *option, struct hg_error *error)
{
    struct hg_value *value = new_value(arena, node, option);
    const struct hg_value **items = hg_arena_allocate(arena, (node->count + 1) * sizeof(void *));
    const char *fault = fault_of_many(node, option);

    if (fault) {
        hg_node_fail(node, NULL, error, "%s", fault);
        return NULL;
    }
    value->items = items;

    /* One value stands for a list of one. */
    if (node->kind == HG_NODE_SCALAR) {
        items[value->count++] = read_one(arena, node, option, error);
        return items[0] ? value : NULL;
    }
    for (const struct hg_node *item = node->first; item; item = item->next) {
        if (item->key && item->kind == HG_NODE_NULL)
            continue;
        items[value->count] = read_one(arena, item, option, error);
        if (!items[value->count++])
            return NULL;
    }
    return value;
}

static const struct hg_node *parse_default(struct hg_arena *arena, const struct hg_node *mapping,
                                           const struct hg_option *option, struct hg_error *error)
{
    struct hg_origin *origin = hg_arena_allocate(arena, sizeof *origin);
    struct hg_node *node = hg_arena_allocate(arena, sizeof *node);
    struct hg_bytes yaml = {option->fallback, strlen(option->fallback)};

    origin->name = hg_arena_format(arena, "the default of %s", option->name);
    origin->folder = mapping->origin->folder;
    node->origin = origin;
    return hg_document_parse(arena, yaml, node, error) ? node : NULL;
}

bool hg_option_read(struct hg_arena *arena, const struct hg_node *mapping,
                    const struct hg_option *option, const struct hg_value **value,
                    struct hg_error *error)
{
    const struct hg_node *node = hg_node_find(mapping, option->name);

    *value = NULL;
    if (!node && !option->fallback)
        return !option->required || hg_node_fail(mapping, option->name, error, "is required");
    if (!node)
        node = parse_default(arena, mapping, option, error);
    if (node)
        *value = (option->shape == HG_SHAPE_ONE ? read_one : read_many)(arena, node, option, error);
    return *value != NULL;
}
