/*
 * One loop's mirror of the catalogue: an index, its own, over entries that it shares with the
 * others. What it returns is good until the loop next runs; hg_shared_keep() holds it for longer.
 */
#ifndef HG_CATALOG_CATALOG_H
#define HG_CATALOG_CATALOG_H

#include "catalog/entry.h"

struct hg_catalog;

/* Entries by scope and id. */
struct hg_entries {
    const struct hg_entry *const *items;
    size_t count;
};

struct hg_catalog *hg_catalog_new(void);
void hg_catalog_free(struct hg_catalog *catalog);

/* Takes in new entries and notices of deletion, which bring it to `version`. */
void hg_catalog_apply(struct hg_catalog *catalog, struct hg_entries changes, int64_t version);

/* Has `changed` called for each change, once all that came with it are in. */
void hg_catalog_watch(struct hg_catalog *catalog,
                      void (*changed)(void *context, const struct hg_entry *entry), void *context);

int64_t hg_catalog_version(const struct hg_catalog *catalog);

/* Or NULL. */
const struct hg_entry *hg_catalog_find(const struct hg_catalog *catalog, enum hg_kind kind,
                                       const char *scope, const char *id);

/* Those of a kind in one scope, or for NULL in all. */
struct hg_entries hg_catalog_list(const struct hg_catalog *catalog, enum hg_kind kind,
                                  const char *scope);

/* The entry with this id or uid, or NULL. An application is its own scope, and takes NULL for it.
 */
const struct hg_entry *hg_catalog_resolve(const struct hg_catalog *catalog, enum hg_kind kind,
                                          const char *scope, const char *name);

#endif
