/* A treap. A node's priority is a hash of its address, so balance costs no memory. */
#include "queue-memory/tree.h"

#include <string.h>

struct hg_tree_key hg_tree_id_key(const struct hg_id *id, int64_t number)
{
    uint64_t halves[2] = {0};

    for (size_t i = 0; i < sizeof id->bytes; i++)
        halves[i / 8] = halves[i / 8] << 8 | id->bytes[i];
    return HG_NUMBERED((int64_t)halves[0] ^ INT64_MIN, (int64_t)halves[1] ^ INT64_MIN, number);
}

void *hg_tree_owner(struct hg_node *node, size_t offset)
{
    return node ? (char *)node - offset : NULL;
}

static inline int compare(const struct hg_tree_key *a, const struct hg_tree_key *b)
{
    int order = a->text ? strcmp(a->text, b->text) : 0;

    if (order != 0)
        return order;
    for (size_t i = 0; i < sizeof a->numbers / sizeof *a->numbers; i++)
        if (a->numbers[i] != b->numbers[i])
            return a->numbers[i] < b->numbers[i] ? -1 : 1;
    return 0;
}

static uint64_t priority(const struct hg_node *node)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (uintptr_t)node * golden_ratio;

    return (hash ^ hash >> 32) * golden_ratio;
}

void hg_tree_add(struct hg_node **tree, struct hg_node *node, struct hg_tree_key key)
{
    *node = (struct hg_node){.key = key};
    while (*tree && priority(*tree) > priority(node))
        tree = &(*tree)->children[compare(&key, &(*tree)->key) > 0];

    /* What hung here is split between the node's two sides. */
    struct hg_node *rest = *tree, **ends[2] = {&node->children[0], &node->children[1]};

    *tree = node;
    while (rest) {
        bool side = compare(&rest->key, &key) > 0;

        *ends[side] = rest;
        ends[side] = &rest->children[!side];
        rest = *ends[side];
    }
    *ends[0] = *ends[1] = NULL;
}

void hg_tree_remove(struct hg_node **tree, struct hg_node *node)
{
    while (*tree != node)
        tree = &(*tree)->children[compare(&node->key, &(*tree)->key) > 0];

    /* Its two sides are zipped together in its place. */
    struct hg_node *sides[2] = {node->children[0], node->children[1]};

    while (sides[0] && sides[1]) {
        bool side = priority(sides[1]) > priority(sides[0]);

        *tree = sides[side];
        tree = &sides[side]->children[!side];
        sides[side] = *tree;
    }
    *tree = sides[0] ? sides[0] : sides[1];
}

struct hg_node *hg_tree_find(struct hg_node *tree, struct hg_tree_key key)
{
    for (int order; tree && (order = compare(&key, &tree->key)) != 0;)
        tree = tree->children[order > 0];
    return tree;
}

struct hg_node *hg_tree_next(struct hg_node *tree, const struct hg_tree_key *key, bool backward)
{
    struct hg_node *nearest = NULL;

    while (tree) {
        bool beyond = !key || (backward ? compare(key, &tree->key) : compare(&tree->key, key)) > 0;

        if (beyond)
            nearest = tree;
        tree = tree->children[beyond == backward];
    }
    return nearest;
}

struct hg_node *hg_tree_first(struct hg_node *tree)
{
    return hg_tree_next(tree, NULL, false);
}
