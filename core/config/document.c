/*
 * The tree is built from libyaml's events, not by its loader, so that depth and size are refused
 * as they are met. An alias becomes a copy, since merging changes nodes in place; copies draw on
 * the same budget as all else, which keeps a few nested aliases from filling memory.
 */
#include "config/document.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

/* Keys and anchors are found by walking a list, so their number is kept small. */
enum { ENTRY_LIMIT = 1000, EXPANDED_SIZE_LIMIT = 4 << 20 };

struct anchor {
    const char *name;
    const struct hg_node *node;
    struct anchor *older;
};

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct hg_bytes yaml;
    struct hg_arena *arena;
    struct hg_error *error;
    const struct hg_node *root;
    struct anchor *anchors;
    size_t anchor_count;
    size_t spent;
};

static bool read_value(struct reader *reader, struct hg_node *node, size_t depth);

static size_t line_at(struct hg_bytes yaml, size_t offset)
{
    size_t line = 1;

    for (size_t i = 0; i < HG_MIN(offset, yaml.size); i++)
        line += ((const char *)yaml.data)[i] == '\n';
    return line;
}

/* Text copied from a web page has them where YAML needs spaces, and they look the same. */
static bool check_no_break_spaces(struct reader *reader, struct hg_node *root)
{
    static const char *const slips[] = {":\xc2\xa0", "\n\xc2\xa0"};
    const char *start = reader->yaml.data;

    for (size_t i = 0; i < HG_COUNT(slips); i++) {
        const char *found = memmem(start, reader->yaml.size, slips[i], strlen(slips[i]));

        if (found) {
            root->line = line_at(reader->yaml, (size_t)(found - start) + 1);
            return hg_node_fail(root, NULL, reader->error,
                                "a no-break space (U+00A0) stands where a plain one belongs");
        }
    }
    return true;
}

static bool advance(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;

    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_MEMORY_ERROR)
        hg_out_of_memory();

    struct hg_node at = *reader->root;

    if (parser->error == YAML_READER_ERROR) {
        at.line = line_at(reader->yaml, parser->problem_offset);
        return hg_node_fail(&at, NULL, reader->error, "%s: save it as UTF-8 text", parser->problem);
    }
    at.line = parser->problem_mark.line + 1;
    if (!parser->context)
        return hg_node_fail(&at, NULL, reader->error, "not valid YAML: %s", parser->problem);
    return hg_node_fail(&at, NULL, reader->error,
                        "not valid YAML: %s, %s from line %zu (indent with spaces, and put text "
                        "that holds [ ] { } in quotes)",
                        parser->problem, parser->context, parser->context_mark.line + 1);
}

static struct hg_node *add_child(struct reader *reader, struct hg_node *parent)
{
    struct hg_node *child = hg_arena_allocate(reader->arena, sizeof *child);

    child->origin = parent->origin;
    child->line = reader->event.start_mark.line + 1;
    hg_node_append(parent, child);
    return child;
}

static bool admit(struct reader *reader, const struct hg_node *node, size_t depth)
{
    reader->spent +=
        sizeof *node + (node->key ? strlen(node->key) : 0) + (node->text ? strlen(node->text) : 0);
    if (depth > HG_DOCUMENT_DEPTH_LIMIT)
        return hg_node_fail(node, NULL, reader->error, "is nested more than %d deep",
                            HG_DOCUMENT_DEPTH_LIMIT);
    if (node->parent && node->parent->count > ENTRY_LIMIT)
        return hg_node_fail(node->parent, NULL, reader->error, "has more than %d entries",
                            ENTRY_LIMIT);
    if (reader->spent > EXPANDED_SIZE_LIMIT)
        return hg_node_fail(node, NULL, reader->error,
                            "the document, with its aliases expanded, takes more than %d MiB",
                            EXPANDED_SIZE_LIMIT >> 20);
    return true;
}

static bool copy_value(struct reader *reader, struct hg_node *node, const struct hg_node *original,
                       size_t depth);

/* Of a mapping, it copies only the keys that `node` lacks. */
static bool copy_children(struct reader *reader, struct hg_node *node,
                          const struct hg_node *original, size_t depth)
{
    for (const struct hg_node *child = original->first; child; child = child->next) {
        if (child->key && hg_node_child(node, child->key))
            continue;

        struct hg_node *copy = add_child(reader, node);

        copy->key = child->key;
        copy->line = child->line;
        if (!copy_value(reader, copy, child, depth + 1))
            return false;
    }
    return true;
}

static bool copy_value(struct reader *reader, struct hg_node *node, const struct hg_node *original,
                       size_t depth)
{
    node->kind = original->kind;
    node->text = original->text;
    return admit(reader, node, depth) && copy_children(reader, node, original, depth);
}

static bool read_alias(struct reader *reader, struct hg_node *node, size_t depth)
{
    for (const struct anchor *anchor = reader->anchors; anchor; anchor = anchor->older)
        if (hg_text_equal(anchor->name, (const char *)reader->event.data.alias.anchor))
            return copy_value(reader, node, anchor->node, depth);
    return hg_node_fail(node, NULL, reader->error,
                        "no anchor of this name ends before this alias (put text that begins "
                        "with * in quotes)");
}

/* Returns NULL for text that C cannot hold whole. */
static const char *scalar_text(struct reader *reader)
{
    const char *text = (const char *)reader->event.data.scalar.value;

    return strlen(text) == reader->event.data.scalar.length ? hg_arena_text(reader->arena, text)
                                                            : NULL;
}

static bool read_scalar(struct reader *reader, struct hg_node *node, size_t depth)
{
    bool plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    const char *text = scalar_text(reader);

    if (!text)
        return hg_node_fail(node, NULL, reader->error, "holds a NUL character");
    if (plain && (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0)) {
        node->kind = HG_NODE_NULL;
    } else if (*text || !plain) {
        node->kind = HG_NODE_SCALAR;
        node->text = text;
    }
    return admit(reader, node, depth);
}

static bool read_list(struct reader *reader, struct hg_node *list, size_t depth)
{
    list->kind = HG_NODE_LIST;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_value(reader, add_child(reader, list), depth + 1))
            break;
    }
    return false;
}

/* YAML's merge key: a mapping, or a list of them, that gives the keys not written here. */
static bool inherit(struct reader *reader, struct hg_node *mapping, const struct hg_node *from,
                    size_t depth)
{
    if (from->kind == HG_NODE_MAPPING)
        return copy_children(reader, mapping, from, depth);
    if (from->kind != HG_NODE_LIST)
        return hg_node_fail(from, NULL, reader->error, "must be a mapping, or a list of them");
    for (const struct hg_node *item = from->first; item; item = item->next)
        if (!inherit(reader, mapping, item, depth))
            return false;
    return true;
}

static bool read_mapping(struct reader *reader, struct hg_node *mapping, size_t depth)
{
    struct hg_node *inherited = NULL;

    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return !inherited || inherit(reader, mapping, inherited, depth);

        const char *key = reader->event.type == YAML_SCALAR_EVENT ? scalar_text(reader) : NULL;
        struct hg_node entry = {.origin = mapping->origin,
                                .line = reader->event.start_mark.line + 1,
                                .key = key,
                                .parent = mapping};

        if (!key)
            return hg_node_fail(&entry, NULL, reader->error,
                                "a key must be text (put text that begins with { in quotes)");

        bool merges = strcmp(key, "<<") == 0;
        const struct hg_node *twin = merges ? inherited : hg_node_child(mapping, key);

        if (twin)
            return hg_node_fail(&entry, NULL, reader->error, "duplicate key; line %zu has it too",
                                twin->line);

        struct hg_node *child = hg_arena_copy(reader->arena, &entry, sizeof entry);

        if (merges)
            inherited = child;
        else
            hg_node_append(mapping, child);
        if (!advance(reader) || !read_value(reader, child, depth + 1))
            break;
    }
    return false;
}

/* An anchor is known only once its node is whole, so no alias can make a cycle. */
static bool add_anchor(struct reader *reader, const char *name, const struct hg_node *node)
{
    struct anchor anchor = {name, node, reader->anchors};

    if (++reader->anchor_count > ENTRY_LIMIT)
        return hg_node_fail(node, NULL, reader->error, "there are more than %d anchors",
                            ENTRY_LIMIT);
    reader->anchors = hg_arena_copy(reader->arena, &anchor, sizeof anchor);
    return true;
}

/* Reads from the value's first event, which is the current one, to its last. */
static bool read_value(struct reader *reader, struct hg_node *node, size_t depth)
{
    const yaml_event_t *event = &reader->event;

    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, node, depth);

    /* Scalars, sequences and mappings all begin with these two members. */
    const char *anchor = hg_arena_text(reader->arena, (const char *)event->data.scalar.anchor);
    bool read;

    if (event->data.scalar.tag)
        return hg_node_fail(node, NULL, reader->error,
                            "tags are not supported (put text that begins with ! in quotes)");
    if (event->type == YAML_SCALAR_EVENT)
        read = read_scalar(reader, node, depth);
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        read = admit(reader, node, depth) && read_list(reader, node, depth);
    else
        read = admit(reader, node, depth) && read_mapping(reader, node, depth);
    return read && (!anchor || add_anchor(reader, anchor, node));
}

static bool advance_twice(struct reader *reader)
{
    bool advanced = advance(reader);

    return advanced && advance(reader);
}

static bool read_stream(struct reader *reader, struct hg_node *root)
{
    /* Past the stream's start, to the document's. */
    if (!advance_twice(reader))
        return false;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return true;
    if (!advance(reader) || !read_value(reader, root, 0) || !advance_twice(reader))
        return false;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return true;
    root->line = reader->event.start_mark.line + 1;
    return hg_node_fail(root, NULL, reader->error,
                        "a second document begins here; put it in a file of its own");
}

bool hg_document_parse(struct hg_arena *arena, struct hg_bytes yaml, struct hg_node *node,
                       struct hg_error *error)
{
    struct reader reader = {.yaml = yaml, .arena = arena, .error = error, .root = node};

    node->line = 1;
    if (yaml.size > HG_DOCUMENT_SIZE_LIMIT)
        return hg_node_fail(node, NULL, error, "is larger than %d MiB",
                            HG_DOCUMENT_SIZE_LIMIT >> 20);
    if (!yaml_parser_initialize(&reader.parser))
        hg_out_of_memory();
    yaml_parser_set_input_string(&reader.parser, yaml.data, yaml.size);

    bool read = check_no_break_spaces(&reader, node) && read_stream(&reader, node);

    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return read;
}
