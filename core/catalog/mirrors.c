#include "catalog/mirrors.h"

#include "base/log.h"

#include <assert.h>

struct update {
    struct hg_letter letter;
    struct hg_catalog *catalog;
    int64_t version;
    size_t count;
    const struct hg_entry *entries[];
};

static void open_update(struct hg_letter *letter)
{
    struct update *update = HG_CONTAINER(letter, struct update, letter);

    hg_catalog_apply(update->catalog, (struct hg_entries){update->entries, update->count},
                     update->version);
    for (size_t i = 0; i < update->count; i++)
        hg_shared_drop(update->entries[i]);
    free(update);
}

static struct hg_letter *new_update(struct hg_catalog *catalog, struct hg_entries changes,
                                    int64_t version)
{
    struct update *update = hg_allocate(sizeof *update + changes.count * sizeof(void *));

    update->letter.open = open_update;
    update->catalog = catalog;
    update->version = version;
    update->count = changes.count;
    for (size_t i = 0; i < changes.count; i++) {
        update->entries[i] = changes.items[i];
        hg_shared_keep(changes.items[i]);
    }
    return &update->letter;
}

static int compare(const void *a, const void *b)
{
    return hg_entry_compare(*(const struct hg_entry *const *)a, *(const struct hg_entry *const *)b);
}

static void on_records(void *context, const struct hg_rows *records, int64_t version)
{
    struct hg_mirrors *mirrors = context;
    const struct hg_entry **entries = hg_resize(NULL, records->count, sizeof(void *));
    size_t count = 0;

    for (size_t i = 0; i < records->count; i++) {
        const struct hg_record *record = records->items[i].record;

        entries[count] = hg_entry_decode(record);
        if (entries[count])
            count++;
        else
            hg_log(HG_LOG_WARNING, "cannot read the record %s of %s", record->name, record->scope);
    }
    qsort(entries, count, sizeof(void *), compare);

    for (size_t i = 0; i < mirrors->count; i++) {
        struct hg_catalog *catalog = mirrors->items[i].catalog;
        struct hg_entries changes = {entries, count};

        if (mirrors->live)
            hg_mailbox_post(mirrors->items[i].mailbox, new_update(catalog, changes, version));
        else
            hg_catalog_apply(catalog, changes, version);
    }
    for (size_t i = 0; i < count; i++)
        hg_shared_drop(entries[i]);
    free(entries);
}

void hg_mirrors_add(struct hg_mirrors *mirrors, struct hg_catalog *catalog, struct hg_link *link)
{
    assert(mirrors->count < HG_MIRROR_LIMIT);
    mirrors->items[mirrors->count].catalog = catalog;
    mirrors->items[mirrors->count++].mailbox = hg_link_mailbox(link);
}

bool hg_mirrors_fill(struct hg_mirrors *mirrors, struct hg_store *store, struct hg_error *error)
{
    mirrors->live =
        hg_store_read_catalog(store, &(struct hg_record_reader){on_records, mirrors}, error);
    return mirrors->live;
}
