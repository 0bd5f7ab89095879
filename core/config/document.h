/* One YAML document, read into nodes. */
#ifndef HG_CONFIG_DOCUMENT_H
#define HG_CONFIG_DOCUMENT_H

#include "config/node.h"

enum { HG_DOCUMENT_SIZE_LIMIT = 1 << 20, HG_DOCUMENT_DEPTH_LIMIT = 32 };

/*
 * Reads UTF-8, or UTF-16 with a byte order mark, into `node`, whose origin is already set. With no
 * document, the node is left as it is.
 */
bool hg_document_parse(struct hg_arena *arena, struct hg_bytes yaml, struct hg_node *node,
                       struct hg_error *error);

#endif
