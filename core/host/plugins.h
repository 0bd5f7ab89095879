/*
 * The plugins that a configuration names: each found, loaded, checked against the ABI, and given
 * its checked options. Nothing is opened yet. Immutable, so any thread may open instances from it.
 */
#ifndef HG_HOST_PLUGINS_H
#define HG_HOST_PLUGINS_H

#include "config/settings.h"

struct hg_plugins;

/* `settings` must outlive the result, and the result every instance opened from it. */
struct hg_plugins *hg_plugins_load(const struct hg_settings *settings, struct hg_error *error);
void hg_plugins_free(struct hg_plugins *plugins);

#endif
