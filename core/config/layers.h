/* The files and assignments of a command line, laid over one another into one tree. */
#ifndef HG_CONFIG_LAYERS_H
#define HG_CONFIG_LAYERS_H

#include "config/node.h"
#include "config/settings.h"

/* Returns a mapping, or NULL. No variable need be set yet. */
const struct hg_node *hg_layers_read(struct hg_arena *arena, const struct hg_sources *sources,
                                     struct hg_error *error);

/* The same with nothing beneath them: no default, and no installed file. */
const struct hg_node *hg_layers_read_alone(struct hg_arena *arena, const struct hg_sources *sources,
                                           struct hg_error *error);

#endif
