/* Carries the catalogue from the store to each loop's mirror, decoding every record once. */
#ifndef HG_CATALOG_MIRRORS_H
#define HG_CATALOG_MIRRORS_H

#include "catalog/catalog.h"
#include "store/store.h"

enum { HG_MIRROR_LIMIT = 2 };

/* A zeroed one is ready. It must outlast the store's threads. */
struct hg_mirrors {
    struct {
        struct hg_catalog *catalog;
        struct hg_mailbox *mailbox;
    } items[HG_MIRROR_LIMIT];
    size_t count;
    bool live;
};

void hg_mirrors_add(struct hg_mirrors *mirrors, struct hg_catalog *catalog, struct hg_link *link);

/* Fills every mirror at once, before the loops run. Later changes go through their mailboxes. */
bool hg_mirrors_fill(struct hg_mirrors *mirrors, struct hg_store *store, struct hg_error *error);

#endif
