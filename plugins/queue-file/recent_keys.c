#include "queue-file/recent_keys.h"

#include "common/allocate.h"

#include <pthread.h>
#include <string.h>

/* Shards are small and alike, so growing by a step wastes less than doubling would. */
enum { GROWTH = 32 };

struct entry {
    uint32_t prefix;
    uint32_t number; /* its low bits, which suffice for a key that is recent */
};

struct shard {
    struct entry *entries; /* oldest first */
    size_t count, capacity;
};

struct hg_recent_keys {
    pthread_mutex_t lock;
    int64_t newest;
    struct shard shards[HG_KEY_SHARDS];
};

struct hg_recent_keys *hg_recent_keys_new(void)
{
    struct hg_recent_keys *keys = hg_allocate(sizeof *keys);

    pthread_mutex_init(&keys->lock, NULL);
    return keys;
}

void hg_recent_keys_free(struct hg_recent_keys *keys)
{
    for (size_t i = 0; i < HG_KEY_SHARDS; i++)
        free(keys->shards[i].entries);
    pthread_mutex_destroy(&keys->lock);
    free(keys);
}

void hg_recent_keys_lock(struct hg_recent_keys *keys)
{
    pthread_mutex_lock(&keys->lock);
}

void hg_recent_keys_unlock(struct hg_recent_keys *keys)
{
    pthread_mutex_unlock(&keys->lock);
}

static int64_t number_of(const struct hg_recent_keys *keys, struct entry entry)
{
    return keys->newest - (uint32_t)((uint32_t)keys->newest - entry.number);
}

static void make_room(struct shard *shard)
{
    shard->capacity = shard->count + GROWTH;
    shard->entries = hg_resize(shard->entries, shard->capacity, sizeof *shard->entries);
}

void hg_recent_keys_add(struct hg_recent_keys *keys, struct hg_recent_key key)
{
    struct shard *shard = &keys->shards[key.prefix >> (32 - HG_KEY_SHARD_BITS)];

    hg_recent_keys_lock(keys);
    if (shard->count == shard->capacity)
        make_room(shard);
    shard->entries[shard->count++] = (struct entry){key.prefix, (uint32_t)key.number};
    keys->newest = key.number;
    hg_recent_keys_unlock(keys);
}

bool hg_recent_keys_next(const struct hg_recent_keys *keys, uint32_t low, uint32_t high,
                         size_t *position, struct hg_recent_key *key)
{
    const struct shard *shard = &keys->shards[low >> (32 - HG_KEY_SHARD_BITS)];

    for (size_t i = *position; i < shard->count; i++) {
        struct entry entry = shard->entries[i];

        if (entry.prefix - low <= high - low) {
            *key = (struct hg_recent_key){entry.prefix, number_of(keys, entry)};
            *position = i + 1;
            return true;
        }
    }
    return false;
}

static size_t count_up_to(const struct hg_recent_keys *keys, const struct shard *shard,
                          int64_t last)
{
    size_t count = shard->count;

    while (count > 0 && number_of(keys, shard->entries[count - 1]) > last)
        count--;
    return count;
}

void hg_recent_keys_drop_merged(struct hg_recent_keys *keys, int64_t first, int64_t end,
                                int64_t last)
{
    for (int64_t merge = first; merge < end; merge++) {
        struct shard *shard = &keys->shards[merge % HG_KEY_SHARDS];
        size_t merged = count_up_to(keys, shard, last);

        if (merged == 0)
            continue;
        hg_recent_keys_lock(keys);
        shard->count -= merged;
        memmove(shard->entries, shard->entries + merged, shard->count * sizeof *shard->entries);
        make_room(shard);
        hg_recent_keys_unlock(keys);
    }
}

void hg_recent_keys_drop_after(struct hg_recent_keys *keys, int64_t last)
{
    hg_recent_keys_lock(keys);
    for (size_t i = 0; i < HG_KEY_SHARDS; i++)
        keys->shards[i].count = count_up_to(keys, &keys->shards[i], last);
    hg_recent_keys_unlock(keys);
}
