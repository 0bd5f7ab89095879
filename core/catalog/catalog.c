/*
 * One sorted array of pointers for each kind. An application's endpoints are then side by side, for
 * routing and for paging, and a change costs a short memmove. Ids rise with time and changes arrive
 * sorted, so loading is appending.
 */
#include "catalog/catalog.h"

#include "base/hash.h"
#include "base/text.h"

#include <string.h>

struct shelf {
    const struct hg_entry **items;
    size_t count, capacity;
};

/* An application under its uid. */
struct alias {
    const struct hg_entry *application;
    UT_hash_handle hh;
};

struct hg_catalog {
    struct shelf shelves[HG_KINDS];
    struct alias *aliases;
    int64_t version;
    void (*changed)(void *context, const struct hg_entry *entry);
    void *context;
};

struct hg_catalog *hg_catalog_new(void)
{
    return hg_allocate(sizeof(struct hg_catalog));
}

/* The place of the first entry that does not sort before the probe. */
static size_t seek(const struct shelf *shelf, const struct hg_entry *probe)
{
    size_t low = 0;
    size_t high = shelf->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (hg_entry_compare(shelf->items[middle], probe) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct hg_entry *match(const struct shelf *shelf, size_t at,
                                    const struct hg_entry *probe)
{
    bool found = at < shelf->count && hg_entry_compare(shelf->items[at], probe) == 0;

    return found ? shelf->items[at] : NULL;
}

static struct alias *find_alias(const struct hg_catalog *catalog, const char *uid)
{
    struct alias *alias;

    HASH_FIND_STR(catalog->aliases, uid, alias);
    return alias;
}

static void drop_alias(struct hg_catalog *catalog, struct alias *alias)
{
    HASH_DEL(catalog->aliases, alias);
    free(alias);
}

static void adopt(struct hg_catalog *catalog, const struct hg_entry *entry)
{
    hg_shared_keep(entry);
    if (entry->kind != HG_KIND_APPLICATION || !entry->uid)
        return;

    /* Within one batch, a uid's new holder may come before the change that freed it. */
    struct alias *alias = find_alias(catalog, entry->uid);
    if (alias)
        drop_alias(catalog, alias);
    alias = hg_allocate(sizeof *alias);
    alias->application = entry;
    HASH_ADD_KEYPTR(hh, catalog->aliases, entry->uid, strlen(entry->uid), alias);
}

static void disown(struct hg_catalog *catalog, const struct hg_entry *entry)
{
    struct alias *alias = entry->uid ? find_alias(catalog, entry->uid) : NULL;

    if (alias && alias->application == entry)
        drop_alias(catalog, alias);
    hg_shared_drop(entry);
}

static void apply(struct hg_catalog *catalog, const struct hg_entry *entry)
{
    struct shelf *shelf = &catalog->shelves[entry->kind];
    size_t at = seek(shelf, entry);
    const struct hg_entry *old = match(shelf, at, entry);
    size_t leaving = old ? 1 : 0;
    size_t coming = entry->document ? 1 : 0;

    if (shelf->count == shelf->capacity) {
        shelf->capacity = 2 * shelf->capacity + 16;
        shelf->items = hg_resize(shelf->items, shelf->capacity, sizeof(void *));
    }
    if (leaving != coming)
        memmove(shelf->items + at + coming, shelf->items + at + leaving,
                (shelf->count - at - leaving) * sizeof(void *));
    shelf->count += coming - leaving;
    if (old)
        disown(catalog, old);
    if (entry->document) {
        shelf->items[at] = entry;
        adopt(catalog, entry);
    }
}

void hg_catalog_apply(struct hg_catalog *catalog, struct hg_entries changes, int64_t version)
{
    for (size_t i = 0; i < changes.count; i++)
        apply(catalog, changes.items[i]);
    catalog->version = version;
    for (size_t i = 0; catalog->changed && i < changes.count; i++)
        catalog->changed(catalog->context, changes.items[i]);
}

void hg_catalog_free(struct hg_catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t kind = 0; kind < HG_KINDS; kind++) {
        for (size_t i = 0; i < catalog->shelves[kind].count; i++)
            disown(catalog, catalog->shelves[kind].items[i]);
        free(catalog->shelves[kind].items);
    }
    free(catalog);
}

void hg_catalog_watch(struct hg_catalog *catalog,
                      void (*changed)(void *context, const struct hg_entry *entry), void *context)
{
    catalog->changed = changed;
    catalog->context = context;
}

int64_t hg_catalog_version(const struct hg_catalog *catalog)
{
    return catalog->version;
}

const struct hg_entry *hg_catalog_find(const struct hg_catalog *catalog, enum hg_kind kind,
                                       const char *scope, const char *id)
{
    const struct shelf *shelf = &catalog->shelves[kind];
    struct hg_entry probe = {.kind = kind, .scope = scope, .id = id};

    return match(shelf, seek(shelf, &probe), &probe);
}

struct hg_entries hg_catalog_list(const struct hg_catalog *catalog, enum hg_kind kind,
                                  const char *scope)
{
    const struct shelf *shelf = &catalog->shelves[kind];

    if (!scope || shelf->count == 0)
        return (struct hg_entries){shelf->items, shelf->count};

    /* No id is empty, and none has a byte that UTF-8 never uses. */
    size_t first = seek(shelf, &(struct hg_entry){.kind = kind, .scope = scope, .id = ""});
    size_t end = seek(shelf, &(struct hg_entry){.kind = kind, .scope = scope, .id = "\xff"});
    return (struct hg_entries){shelf->items + first, end - first};
}

const struct hg_entry *hg_catalog_resolve(const struct hg_catalog *catalog, enum hg_kind kind,
                                          const char *scope, const char *name)
{
    if (!scope) {
        const struct alias *alias = find_alias(catalog, name);

        return alias ? alias->application : hg_catalog_find(catalog, kind, name, name);
    }

    const struct hg_entry *entry = hg_catalog_find(catalog, kind, scope, name);
    if (entry)
        return entry;

    struct hg_entries entries = hg_catalog_list(catalog, kind, scope);
    for (size_t i = 0; i < entries.count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a shelf holds no NULL. */
        if (hg_text_equal(entries.items[i]->uid, name))
            return entries.items[i];
    return NULL;
}
