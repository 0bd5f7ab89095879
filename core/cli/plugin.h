/* The actions of `hookgate plugin`. Each prints its result, or returns false with an error. */
#ifndef HG_CLI_PLUGIN_H
#define HG_CLI_PLUGIN_H

#include "config/settings.h"

bool hg_plugin_list(const struct hg_sources *sources, struct hg_error *error);
bool hg_plugin_new(const char *kind, const char *name, struct hg_error *error);

/* Here the sources give the plugin's own options. */
bool hg_plugin_test(const char *file, const struct hg_sources *sources, bool durable,
                    struct hg_error *error);

#endif
