/*
 * Hashes are random, so an ordinary index on them would dirty a page for every key. Instead a key
 * is appended to the table `keys`, and found through recent_keys.h until a merge has put it in
 * key_index. Both only suggest rows, by a prefix of the hash; the row decides. That lets a key be
 * removed without a visit to either: the sweep prunes the index later, page after page.
 */
#include "queue-file/keys.h"

#include "common/allocate.h"
#include "queue-file/recent_keys.h"

#include <string.h>
#include <sys/param.h>

enum {
    SHARD_SHIFT = 32 - HG_KEY_SHARD_BITS,
    SHARD_MASK = (1 << SHARD_SHIFT) - 1,
    PRUNING_A_KEY = 2, /* entries to look at for each key removed: half of them stay live */
};

struct found_key {
    struct hg_id hash;
    int64_t number;
};

static uint32_t prefix_of(const struct hg_id *hash)
{
    const uint8_t *bytes = hash->bytes;

    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* Signed, SQLite stores it in four bytes and not six. */
static int64_t stored(uint32_t prefix)
{
    return (int64_t)prefix + INT32_MIN;
}

void hg_keys_recall(struct hg_file *file, struct hg_sql *sql)
{
    int64_t merges = HG_NUMBER(sql, "SELECT key_merges FROM state");
    sqlite3_stmt *row = HG_QUERY(sql, "SELECT number, hash FROM keys WHERE number > ? ORDER BY 1",
                                 HG_INTEGER((merges - HG_KEY_SHARDS) * HG_KEYS_A_MERGE));

    while (hg_sql_next(sql, row)) {
        struct hg_id hash = hg_sql_id(row, 1);
        struct hg_recent_key key = {prefix_of(&hash), sqlite3_column_int64(row, 0)};
        int64_t merges_since =
            (merges + HG_KEY_SHARDS - 1 - (key.prefix >> SHARD_SHIFT)) % HG_KEY_SHARDS;

        /* The last merge of its shard took at least this many keys. */
        if (key.number > (merges - merges_since) * HG_KEYS_A_MERGE)
            hg_recent_keys_add(file->recent_keys, key);
    }
}

void hg_keys_merge(struct hg_file_session *session)
{
    struct hg_file_state *state = &session->state;

    for (; state->key_merges < state->last_key / HG_KEYS_A_MERGE; state->key_merges++) {
        uint32_t low = (uint32_t)(state->key_merges % HG_KEY_SHARDS) << SHARD_SHIFT;
        struct hg_recent_key key;

        for (size_t at = 0;
             hg_recent_keys_next(session->file->recent_keys, low, low | SHARD_MASK, &at, &key);)
            HG_RUN(&session->sql, "INSERT OR IGNORE INTO key_index VALUES (?, ?)",
                   HG_INTEGER(stored(key.prefix)), HG_INTEGER(key.number));
    }
}

/* These return a row's number, or 0. */
static int64_t find_recent(struct hg_file_session *session, const struct hg_id *hash)
{
    uint32_t prefix = prefix_of(hash);
    struct hg_recent_key key;

    for (size_t at = 0; hg_recent_keys_next(session->file->recent_keys, prefix, prefix, &at, &key);)
        if (HG_NUMBER(&session->sql, "SELECT 1 FROM keys WHERE number = ? AND hash = ?",
                      HG_INTEGER(key.number), HG_ID(hash)))
            return key.number;
    return 0;
}

static int64_t find(struct hg_file_session *session, const struct hg_id *hash)
{
    int64_t number = find_recent(session, hash);

    if (number)
        return number;
    return HG_NUMBER(&session->sql,
                     "SELECT number FROM key_index CROSS JOIN keys ON number = key"
                     " WHERE prefix = ? AND hash = ?",
                     HG_INTEGER(stored(prefix_of(hash))), HG_ID(hash));
}

/* Emits a row unless it has expired, and returns whether it did. */
static bool emit_key(struct hg_file_session *session, int64_t number, size_t index)
{
    sqlite3_stmt *row =
        HG_QUERY(&session->sql,
                 "SELECT hash, value, expires_ms FROM keys WHERE number = ? AND expires_ms > ?",
                 HG_INTEGER(number), HG_INTEGER(session->call->now_ms));

    if (!hg_sql_next(&session->sql, row))
        return false;

    struct hg_key key = {.hash = hg_sql_id(row, 0),
                         .value = hg_sql_bytes(row, 1),
                         .expires_ms = sqlite3_column_int64(row, 2)};

    session->call->emit(session->call, &(struct hg_row){.index = index, .key = &key});
    sqlite3_reset(row);
    return true;
}

enum hg_claims hg_keys_check(struct hg_file_session *session, const struct hg_group *group,
                             size_t index)
{
    enum hg_claims claims = HG_CLAIMS_NEW;

    for (size_t i = 0; i < group->key_count; i++) {
        const struct hg_key *key = group->keys[i];
        int64_t number = key->action == HG_KEY_CLAIM ? find(session, &key->hash) : 0;

        if (number && emit_key(session, number, index))
            return HG_CLAIMS_TAKEN;
        if (number)
            claims = HG_CLAIMS_EXPIRED;
    }
    return claims;
}

static void remove_key(struct hg_file_session *session, int64_t number)
{
    session->pruning_owed +=
        PRUNING_A_KEY *
        HG_RUN(&session->sql, "DELETE FROM keys WHERE number = ?", HG_INTEGER(number));
}

void hg_keys_write(struct hg_file_session *session, const struct hg_group *group,
                   enum hg_claims claims)
{
    for (size_t i = 0; i < group->key_count; i++) {
        const struct hg_key *key = group->keys[i];

        /* The group itself may have stored a key that was new when it was checked. */
        bool was_new = key->action == HG_KEY_CLAIM && claims == HG_CLAIMS_NEW;
        int64_t number = was_new ? find_recent(session, &key->hash) : find(session, &key->hash);

        if (number)
            remove_key(session, number);
        if (key->action == HG_KEY_RELEASE)
            continue;
        number = ++session->state.last_key;
        hg_recent_keys_add(session->file->recent_keys,
                           (struct hg_recent_key){prefix_of(&key->hash), number});
        HG_RUN(&session->sql, "INSERT OR FAIL INTO keys VALUES (?, ?, ?, ?)", HG_INTEGER(number),
               HG_ID(&key->hash), HG_INTEGER(key->expires_ms), HG_BYTES(key->value));
    }
}

/* Walks round the index. It starts anywhere, so that restarts favour no part of it. */
static void prune_index(struct hg_file_session *session, int64_t entries)
{
    const struct hg_host *host = session->file->host;

    if (session->pruning_from == 0) {
        uint32_t prefix;

        host->random(&prefix, sizeof prefix);
        session->pruning_from = stored(prefix);
    }

    int64_t last =
        HG_NUMBER(&session->sql,
                  "SELECT ifnull((SELECT prefix FROM key_index WHERE prefix >= ?"
                  "               ORDER BY prefix LIMIT 1 OFFSET ?), ?)",
                  HG_INTEGER(session->pruning_from), HG_INTEGER(entries), HG_INTEGER(INT32_MAX));

    HG_RUN(&session->sql,
           "DELETE FROM key_index WHERE prefix BETWEEN ? AND ?"
           "  AND NOT EXISTS (SELECT 1 FROM keys WHERE number = key)",
           HG_INTEGER(session->pruning_from), HG_INTEGER(last));
    session->pruning_from = last < INT32_MAX ? last + 1 : INT32_MIN;
}

bool hg_keys_sweep(struct hg_file_session *session, size_t limit)
{
    int64_t removed = HG_RUN(&session->sql,
                             "DELETE FROM keys WHERE number IN"
                             "  (SELECT number FROM keys WHERE expires_ms <= ? LIMIT ?)",
                             HG_INTEGER(session->call->now_ms), HG_INTEGER(limit));

    session->pruning_owed += PRUNING_A_KEY * removed;

    int64_t entries = MIN(session->pruning_owed, PRUNING_A_KEY * (int64_t)limit);

    if (entries > 0)
        prune_index(session, entries);
    session->pruning_owed -= entries;
    return (size_t)removed == limit || session->pruning_owed > 0;
}

bool hg_file_read_keys(void *opaque, struct hg_call *call, const struct hg_id *hashes, size_t count)
{
    struct hg_file_session *session = opaque;

    hg_file_begin_key_read(session, call);
    for (size_t i = 0; i < count; i++)
        emit_key(session, find(session, &hashes[i]), i);
    hg_recent_keys_unlock(session->file->recent_keys);
    return hg_file_end(session);
}

static int compare_found(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct hg_id));
}

struct found_keys {
    struct found_key *items;
    size_t count, capacity;
};

static void gather(struct hg_sql *sql, struct found_keys *found, sqlite3_stmt *row)
{
    while (hg_sql_next(sql, row)) {
        if (found->count == found->capacity) {
            found->capacity *= 2;
            found->items = hg_resize(found->items, found->capacity, sizeof *found->items);
        }
        found->items[found->count++] =
            (struct found_key){hg_sql_id(row, 0), sqlite3_column_int64(row, 1)};
    }
}

/* Finds the keys from a prefix to the end of its shard, by hash. Some may be there twice. */
static void gather_shard(struct hg_file_session *session, uint32_t low, struct found_keys *found)
{
    struct hg_sql *sql = &session->sql;
    struct hg_recent_key key;

    found->count = 0;
    gather(sql, found,
           HG_QUERY(sql,
                    "SELECT hash, number FROM key_index CROSS JOIN keys ON number = key"
                    " WHERE prefix BETWEEN ? AND ?",
                    HG_INTEGER(stored(low)), HG_INTEGER(stored(low | SHARD_MASK))));
    for (size_t at = 0;
         hg_recent_keys_next(session->file->recent_keys, low, low | SHARD_MASK, &at, &key);)
        gather(sql, found,
               HG_QUERY(sql, "SELECT hash, number FROM keys WHERE number = ?",
                        HG_INTEGER(key.number)));
    qsort(found->items, found->count, sizeof *found->items, compare_found);
}

bool hg_file_page_keys(void *opaque, struct hg_call *call, const struct hg_id *after, size_t limit)
{
    struct hg_file_session *session = opaque;
    struct found_keys found = {hg_resize(NULL, HG_KEYS_A_MERGE, sizeof *found.items), 0,
                               HG_KEYS_A_MERGE};
    struct hg_id last;

    hg_file_begin_key_read(session, call);
    for (uint64_t low = after ? prefix_of(after) : 0; low <= UINT32_MAX && limit > 0;
         low = (low | SHARD_MASK) + 1) {
        gather_shard(session, (uint32_t)low, &found);
        for (size_t i = 0; i < found.count && limit > 0; i++) {
            if (after && compare_found(&found.items[i], after) <= 0)
                continue;
            last = found.items[i].hash;
            after = &last;
            limit -= emit_key(session, found.items[i].number, 0);
        }
    }
    hg_recent_keys_unlock(session->file->recent_keys);
    free(found.items);
    return hg_file_end(session);
}
