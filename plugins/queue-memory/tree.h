/* An ordered set, whose nodes are members of the things that it orders. NULL is an empty tree. */
#ifndef HG_MEMORY_TREE_H
#define HG_MEMORY_TREE_H

#include <hookgate/queue.h>

/* Compared by text, if the tree's keys have one, and then by number after number. */
struct hg_tree_key {
    const char *text;
    int64_t numbers[3];
};

struct hg_node {
    struct hg_tree_key key;
    struct hg_node *children[2];
};

#define HG_NAMED(name) ((struct hg_tree_key){.text = (name)})
#define HG_NUMBERED(...) ((struct hg_tree_key){.numbers = {__VA_ARGS__}})

/* Sorts as the id's bytes do, and then by `number`. */
struct hg_tree_key hg_tree_id_key(const struct hg_id *id, int64_t number);

/* What a node is a member of, or NULL for no node. */
#define HG_OWNER(node, type, member) ((type *)hg_tree_owner(node, offsetof(type, member)))
void *hg_tree_owner(struct hg_node *node, size_t offset);

/* The key must not be in the tree. */
void hg_tree_add(struct hg_node **tree, struct hg_node *node, struct hg_tree_key key);

/* The node must be in the tree. */
void hg_tree_remove(struct hg_node **tree, struct hg_node *node);

/* These return NULL if there is none. */
struct hg_node *hg_tree_find(struct hg_node *tree, struct hg_tree_key key);
struct hg_node *hg_tree_first(struct hg_node *tree);

/* The nearest node after a key, or before it. A NULL key lies before all nodes, or after them. */
struct hg_node *hg_tree_next(struct hg_node *tree, const struct hg_tree_key *key, bool backward);

/* Visits the nodes beyond a key. The tree must not change meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is the name of a new variable. */
#define HG_TREE_WALK(node, tree, from, backward)                          \
    for (struct hg_node *node = hg_tree_next(tree, from, backward); node; \
         node = hg_tree_next(tree, &node->key, backward))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
