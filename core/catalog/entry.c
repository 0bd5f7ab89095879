#include "catalog/entry.h"

#include "base/text.h"
#include "catalog/kinds.h"

#include <string.h>

static struct hg_entry *fill(struct hg_entry *entry, enum hg_kind kind, const char *scope,
                             const char *id, const cJSON *document)
{
    entry->kind = kind;
    entry->scope = hg_arena_text(&entry->shared.arena, scope);
    entry->id = strcmp(id, scope) == 0 ? entry->scope : hg_arena_text(&entry->shared.arena, id);
    entry->uid = hg_entry_text(entry, document, "uid");
    if (document && hg_kinds[kind]->decode)
        hg_kinds[kind]->decode(entry, document);
    return entry;
}

struct hg_entry *hg_entry_new(enum hg_kind kind, const char *scope, const char *id,
                              const cJSON *document)
{
    struct hg_entry *entry = fill(hg_shared_new(hg_kinds[kind]->size), kind, scope, id, document);

    if (document)
        entry->document = hg_json_print(&entry->shared.arena, document).data;
    return entry;
}

/* These stay in memory by the hundred thousand, so each is first made only to be measured. */
static struct hg_entry *make_fitted(enum hg_kind kind, const char *id,
                                    const struct hg_record *record, const cJSON *document)
{
    size_t size = hg_kinds[kind]->size;
    struct hg_entry *trial = fill(hg_shared_new(size), kind, record->scope, id, document);
    size_t used = trial->shared.arena.used + record->document.size + 1;
    struct hg_entry *entry =
        fill(hg_shared_new_fitted(size, used), kind, record->scope, id, document);

    entry->document = hg_arena_bytes(&entry->shared.arena, record->document).data;
    hg_shared_drop(trial);
    return entry;
}

struct hg_entry *hg_entry_decode(const struct hg_record *record)
{
    for (size_t kind = 0; kind < HG_KINDS; kind++) {
        const char *rest = hg_text_after(record->name, hg_kinds[kind]->name);

        if (!rest || *rest != '/')
            continue;

        cJSON *document = cJSON_ParseWithLength(record->document.data, record->document.size);
        if (record->document.data && !document)
            return NULL;

        struct hg_entry *entry = make_fitted((enum hg_kind)kind, rest + 1, record, document);
        cJSON_Delete(document);
        return entry;
    }
    return NULL;
}

cJSON *hg_entry_open(const struct hg_entry *entry)
{
    return hg_must(cJSON_Parse(entry->document));
}

static void add_record(const struct hg_entry *entry, const char *document, struct hg_write *write)
{
    char *name = hg_format("%s/%s", hg_kinds[entry->kind]->name, entry->id);
    struct hg_record record = {entry->scope, name, {document, document ? strlen(document) : 0}};

    hg_write_add(write, &(struct hg_row){.record = &record});
    free(name);
}

void hg_entry_store(const struct hg_entry *entry, struct hg_write *write)
{
    add_record(entry, entry->document, write);
}

void hg_entry_delete(const struct hg_entry *entry, struct hg_write *write)
{
    add_record(entry, NULL, write);
}

void hg_entry_store_document(enum hg_kind kind, const char *scope, const char *id,
                             const cJSON *document, struct hg_write *write)
{
    struct hg_entry *entry = hg_entry_new(kind, scope, id, document);

    hg_entry_store(entry, write);
    hg_shared_drop(entry);
}

int hg_entry_compare(const struct hg_entry *a, const struct hg_entry *b)
{
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;

    int order = strcmp(a->scope, b->scope);
    return order != 0 ? order : strcmp(a->id, b->id);
}

const char *hg_entry_text(struct hg_entry *entry, const cJSON *document, const char *name)
{
    return hg_arena_text(&entry->shared.arena, hg_json_text(document, name));
}

struct hg_texts hg_entry_texts(struct hg_entry *entry, const cJSON *document, const char *name)
{
    return hg_texts_of_json(&entry->shared.arena, hg_json_get(document, name));
}

struct hg_texts hg_texts_of_json(struct hg_arena *arena, const cJSON *list)
{
    const char **items = NULL;
    size_t count = 0;

    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        items = hg_arena_extend(arena, items, count, sizeof *items);
        items[count++] = hg_arena_text(arena, item->valuestring);
    }
    return (struct hg_texts){items, count};
}

cJSON *hg_texts_to_json(struct hg_texts texts)
{
    cJSON *list = cJSON_CreateArray();

    for (size_t i = 0; i < texts.count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(texts.items[i]));
    return list;
}
