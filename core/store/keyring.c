/*
 * The ring and a sealed document both begin with a zero byte, which no JSON does, and a 16-bit
 * count of data keys. In the ring, the copies of those keys follow. A document was sealed by the
 * last of so many keys, and under its record's name, so that it cannot be moved to another.
 */
#include "store/keyring.h"

#include "base/buffer.h"
#include "base/cipher.h"
#include "base/random.h"

#include <string.h>

#define RING "keyring" /* its scope and its name */

enum { HEADER = 3, KEY_SIZE = sizeof(struct hg_cipher_key) };

struct ciphers {
    struct hg_cipher **items;
    size_t count;
};

struct hg_keyring {
    struct ciphers configured, data;
    struct hg_buffer data_keys; /* oldest first */
    bool key_added;             /* a configured key has no copy in the ring */
    bool key_dropped;           /* a copy belongs to no configured key */
    struct hg_buffer label;
};

static void add_cipher(struct ciphers *ciphers, struct hg_cipher_key key)
{
    ciphers->items = hg_resize(ciphers->items, ciphers->count + 1, sizeof(void *));
    ciphers->items[ciphers->count++] = hg_cipher_new(key);
}

static void free_ciphers(struct ciphers *ciphers)
{
    for (size_t i = 0; i < ciphers->count; i++)
        hg_cipher_free(ciphers->items[i]);
    free(ciphers->items);
}

struct hg_keyring *hg_keyring_new(struct hg_texts configured)
{
    struct hg_keyring *keyring = hg_allocate(sizeof *keyring);
    struct hg_bytes purpose = {"hookgate " RING, strlen("hookgate " RING)};

    for (size_t i = 0; i < configured.count; i++)
        add_cipher(&keyring->configured, hg_cipher_derive(configured.items[i], purpose));
    keyring->key_added = configured.count > 0;
    return keyring;
}

void hg_keyring_free(struct hg_keyring *keyring)
{
    if (!keyring)
        return;
    free_ciphers(&keyring->configured);
    free_ciphers(&keyring->data);
    hg_buffer_clear(&keyring->data_keys);
    hg_buffer_clear(&keyring->label);
    free(keyring);
}

/* Or 0 for a plain document. */
static size_t count_keys(struct hg_bytes document)
{
    const uint8_t *bytes = document.data;

    return document.size > HEADER && bytes[0] == 0 ? (size_t)bytes[1] << 8 | bytes[2] : 0;
}

/* Returns the record, and where the `size` bytes after its header go. */
static const struct hg_record *begin_record(struct hg_arena *arena, const struct hg_record *named,
                                            size_t key_count, size_t size, uint8_t **rest)
{
    struct hg_record *record = hg_arena_copy(arena, named, sizeof *named);
    uint8_t *bytes = hg_arena_allocate(arena, HEADER + size);

    bytes[1] = (uint8_t)(key_count >> 8);
    bytes[2] = (uint8_t)key_count;
    record->document = (struct hg_bytes){bytes, HEADER + size};
    *rest = bytes + HEADER;
    return record;
}

static void take_data_keys(struct hg_keyring *keyring, struct hg_bytes keys)
{
    const struct hg_cipher_key *items = keys.data;

    for (size_t i = keyring->data.count; i < keys.size / KEY_SIZE; i++) {
        hg_buffer_add(&keyring->data_keys, &items[i], KEY_SIZE);
        add_cipher(&keyring->data, items[i]);
    }
}

static bool open_ring(struct hg_keyring *keyring, struct hg_bytes ring, struct hg_arena *arena,
                      struct hg_error *error)
{
    const struct ciphers *configured = &keyring->configured;
    size_t copy_size = count_keys(ring) * KEY_SIZE + HG_CIPHER_OVERHEAD;
    bool *fits = hg_arena_allocate(arena, configured->count + 1);
    size_t fitting = 0;

    keyring->key_dropped = false;
    for (size_t at = HEADER; at + copy_size <= ring.size; at += copy_size) {
        struct hg_bytes copy = {(const uint8_t *)ring.data + at, copy_size};
        bool opened = false;

        for (size_t i = 0; i < configured->count; i++) {
            struct hg_bytes keys = hg_cipher_open(configured->items[i], RING, copy, arena);

            if (!keys.data)
                continue;
            take_data_keys(keyring, keys);
            fitting += !fits[i];
            fits[i] = opened = true;
        }
        keyring->key_dropped |= !opened;
    }
    keyring->key_added = fitting < configured->count;
    if (configured->count == 0)
        return hg_fail(error, "the queue is encrypted, and no encryption_key is set");
    return fitting > 0 ||
           hg_fail(error, "the encryption_key is wrong: the queue is encrypted with another. To "
                          "change it, first start with both: encryption_key: [NEW, OLD]");
}

bool hg_keyring_follow(struct hg_keyring *keyring, struct hg_rows *records, struct hg_error *error)
{
    for (size_t i = 0; i < records->count; i++) {
        const struct hg_record *record = records->items[i].record;

        if (strcmp(record->scope, RING) == 0) {
            records->count--;
            memmove(&records->items[i], &records->items[i + 1],
                    (records->count - i) * sizeof *records->items);
            return open_ring(keyring, record->document, &records->arena, error);
        }
    }
    return true;
}

const struct hg_record *hg_keyring_revise(const struct hg_keyring *keyring, struct hg_arena *arena)
{
    if (!keyring->key_added && !keyring->key_dropped)
        return NULL;

    size_t kept = keyring->data.count;
    size_t count = kept + (kept == 0 || keyring->key_dropped);
    struct hg_cipher_key *keys = hg_arena_allocate(arena, count * KEY_SIZE);
    size_t copy_size = count * KEY_SIZE + HG_CIPHER_OVERHEAD;
    uint8_t *copies;
    const struct hg_record *ring = begin_record(arena, &(struct hg_record){RING, RING, {0}}, count,
                                                keyring->configured.count * copy_size, &copies);

    hg_random_secret(keys, count * KEY_SIZE);
    if (kept > 0)
        memcpy(keys, keyring->data_keys.data, kept * KEY_SIZE);
    for (size_t i = 0; i < keyring->configured.count; i++)
        hg_cipher_seal(keyring->configured.items[i], RING,
                       (struct hg_bytes){keys, count * KEY_SIZE}, copies + i * copy_size);
    return ring;
}

bool hg_keyring_is_current(const struct hg_keyring *keyring, const struct hg_record *record)
{
    return !record->document.data || count_keys(record->document) == keyring->data.count;
}

static const char *label_of(struct hg_keyring *keyring, const struct hg_record *record)
{
    hg_buffer_rewind(&keyring->label);
    hg_buffer_add_text(&keyring->label, record->scope);
    hg_buffer_add_text(&keyring->label, "\n");
    hg_buffer_add_text(&keyring->label, record->name);
    return keyring->label.data;
}

const struct hg_record *hg_keyring_seal(struct hg_keyring *keyring, const struct hg_record *record,
                                        struct hg_arena *arena)
{
    if (hg_keyring_is_current(keyring, record))
        return record;

    size_t count = keyring->data.count;
    uint8_t *text;
    const struct hg_record *sealed =
        begin_record(arena, record, count, record->document.size + HG_CIPHER_OVERHEAD, &text);

    hg_cipher_seal(keyring->data.items[count - 1], label_of(keyring, record), record->document,
                   text);
    return sealed;
}

bool hg_keyring_unseal(struct hg_keyring *keyring, struct hg_rows *records, struct hg_error *error)
{
    for (size_t i = 0; i < records->count; i++) {
        struct hg_record record = *records->items[i].record;
        size_t count = count_keys(record.document);

        if (count == 0)
            continue;

        struct hg_bytes text = {(const uint8_t *)record.document.data + HEADER,
                                record.document.size - HEADER};
        record.document = count > keyring->data.count
                              ? (struct hg_bytes){0}
                              : hg_cipher_open(keyring->data.items[count - 1],
                                               label_of(keyring, &record), text, &records->arena);

        /* To pass over it would be to take it for deleted, and to cancel its deliveries. */
        if (!record.document.data)
            return hg_fail(error, "the record %s of %s is damaged: it cannot be decrypted",
                           record.name, record.scope);
        records->items[i].record = hg_arena_copy(&records->arena, &record, sizeof record);
    }
    return true;
}
