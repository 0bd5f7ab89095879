/*
 * The keys that key_index does not hold yet, by the first 32 bits of their hashes.
 *
 * They are divided into shards by hash. Each time HG_KEYS_A_MERGE keys have been stored, the next
 * shard in turn is merged into the index, where its keys fall on neighbouring pages. So about half
 * a million are here at any time, in 8 bytes each. Only the writer changes them.
 */
#ifndef HG_FILE_RECENT_KEYS_H
#define HG_FILE_RECENT_KEYS_H

#include <hookgate/plugin.h>

enum { HG_KEY_SHARD_BITS = 12, HG_KEY_SHARDS = 1 << HG_KEY_SHARD_BITS, HG_KEYS_A_MERGE = 256 };

struct hg_recent_keys;

struct hg_recent_key {
    uint32_t prefix;
    int64_t number;
};

struct hg_recent_keys *hg_recent_keys_new(void);
void hg_recent_keys_free(struct hg_recent_keys *keys);

/* For any thread but the writer's, around its reads. */
void hg_recent_keys_lock(struct hg_recent_keys *keys);
void hg_recent_keys_unlock(struct hg_recent_keys *keys);

/* Numbers must grow. */
void hg_recent_keys_add(struct hg_recent_keys *keys, struct hg_recent_key key);

/*
 * Finds the next key whose prefix is within low..high, which lie in one shard. `position` starts
 * at 0.
 */
bool hg_recent_keys_next(const struct hg_recent_keys *keys, uint32_t low, uint32_t high,
                         size_t *position, struct hg_recent_key *key);

/* After merges first..end-1 were committed: they took the keys numbered up to `last`. */
void hg_recent_keys_drop_merged(struct hg_recent_keys *keys, int64_t first, int64_t end,
                                int64_t last);

/* After a rollback. */
void hg_recent_keys_drop_after(struct hg_recent_keys *keys, int64_t last);

#endif
