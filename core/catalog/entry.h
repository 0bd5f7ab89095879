/*
 * One record of the catalogue, decoded once and then shared by every loop. Each kind has a
 * structure that begins with this one, and holds what the hot paths read; the rest stays in the
 * JSON document, which is what is stored, edited and shown.
 */
#ifndef HG_CATALOG_ENTRY_H
#define HG_CATALOG_ENTRY_H

#include "base/json.h"
#include "config/settings.h"
#include "store/write.h"

enum hg_kind {
    HG_KIND_APPLICATION,
    HG_KIND_ENDPOINT,
    HG_KIND_BACKGROUND,
    HG_KIND_EVENT_TYPE,
    HG_KIND_STANDING,
};
enum { HG_KINDS = HG_KIND_STANDING + 1 };

struct hg_entry {
    struct hg_shared shared;
    enum hg_kind kind;
    const char *scope;
    const char *id;
    const char *uid;      /* or NULL */
    const char *document; /* NULL only in the notice of a deletion */
};

struct hg_kind_rules {
    const char *name; /* a record is named "<name>/<id>" */
    size_t size;
    void (*decode)(struct hg_entry *entry, const cJSON *document);
};

/* An entry for a document, or for NULL the notice of a deletion. hg_shared_drop() releases it. */
struct hg_entry *hg_entry_new(enum hg_kind kind, const char *scope, const char *id,
                              const cJSON *document);

/* Returns NULL for a record that this version cannot read. */
struct hg_entry *hg_entry_decode(const struct hg_record *record);

/* The document, as a tree that the caller may edit and must delete. */
cJSON *hg_entry_open(const struct hg_entry *entry);

void hg_entry_store(const struct hg_entry *entry, struct hg_write *write);
void hg_entry_delete(const struct hg_entry *entry, struct hg_write *write);

/* Stores a document of which the caller needs no entry. */
void hg_entry_store_document(enum hg_kind kind, const char *scope, const char *id,
                             const cJSON *document, struct hg_write *write);

/* By kind, scope and id. */
int hg_entry_compare(const struct hg_entry *a, const struct hg_entry *b);

/* For a decoder: members of the document, copied into the entry. */
const char *hg_entry_text(struct hg_entry *entry, const cJSON *document, const char *name);
struct hg_texts hg_entry_texts(struct hg_entry *entry, const cJSON *document, const char *name);

/* Between a JSON list of strings, or NULL for none, and texts. */
struct hg_texts hg_texts_of_json(struct hg_arena *arena, const cJSON *list);
cJSON *hg_texts_to_json(struct hg_texts texts);

#endif
