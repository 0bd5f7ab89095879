/* All that one loop decides by, and its way to the store. */
#ifndef HG_CATALOG_VIEW_H
#define HG_CATALOG_VIEW_H

#include "catalog/catalog.h"
#include "catalog/refusal.h"
#include "host/profile.h"
#include "net/guard.h"
#include "store/store.h"

/* A reload replaces `settings` and `profiles`: what they hold is good until the loop next runs. */
struct hg_view {
    const struct hg_settings *settings;
    struct event_base *loop;
    struct hg_store *store;
    struct hg_link *link;
    struct hg_catalog *catalog;
    struct hg_profiles *profiles;
    struct hg_guard *guard;
};

/* Makes a loop, and an empty catalogue. After false, too, the view must be closed. */
bool hg_view_open(struct hg_view *view, const struct hg_settings *settings,
                  const struct hg_plugins *plugins, struct hg_store *store, struct hg_error *error);

/* Once the store has stopped, and all else on the loop is closed. It takes a zeroed view too. */
void hg_view_close(struct hg_view *view);

/* Takes over these profiles, with their settings, and hands back the old ones. */
struct hg_profiles *hg_view_adopt(struct hg_view *view, struct hg_profiles *profiles);

/* A stored name may be of a profile that only other nodes have: that gives NULL, with a 503. */
const struct hg_profile *hg_view_profile(const struct hg_view *view, const char *name,
                                         struct hg_refusal *refusal);

/* A write that is stored only if `scope` is still as this view has it. */
struct hg_write *hg_view_write(const struct hg_view *view, const char *scope);

#endif
