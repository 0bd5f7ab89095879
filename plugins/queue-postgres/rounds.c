/*
 * A round ends before the first group that reads or writes something that an earlier group of the
 * round writes. Things are known by fingerprints, so a collision only makes a round shorter.
 */
#include "queue-postgres/rounds.h"

#include "common/allocate.h"

#include <string.h>

enum thing { MESSAGE, DELIVERY, SCOPE, RECORD, KEY, EVENT };

struct mark {
    uint64_t fingerprint; /* 0 in an empty place */
    size_t group;
};

struct round {
    struct mark *marks; /* open addressing; never more than half full */
    size_t capacity, used;
    size_t group;
    bool clashed;
};

/* FNV-1a. */
static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t fingerprint(enum thing thing, const void *data, size_t size, const char *text)
{
    uint64_t hash = mix(UINT64_C(0xcbf29ce484222325), &thing, sizeof thing);
    return mix(mix(hash, data, size), text, strlen(text)) | 1;
}

static struct mark *find(const struct round *round, uint64_t print)
{
    for (size_t at = (size_t)(print >> 16);; at++) {
        struct mark *mark = &round->marks[at & (round->capacity - 1)];
        if (mark->fingerprint == 0 || mark->fingerprint == print)
            return mark;
    }
}

static void grow(struct round *round)
{
    struct round old = *round;
    round->capacity = old.capacity ? 4 * old.capacity : 64;
    round->marks = hg_allocate(round->capacity * sizeof *round->marks);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.marks[i].fingerprint)
            *find(round, old.marks[i].fingerprint) = old.marks[i];
    free(old.marks);
}

static void reads(struct round *round, uint64_t print)
{
    const struct mark *mark = find(round, print);
    round->clashed |= mark->fingerprint && mark->group != round->group;
}

/* For a write that may stand beside another of the same thing. */
static void affects(struct round *round, uint64_t print)
{
    struct mark *mark = find(round, print);
    if (mark->fingerprint)
        return;
    *mark = (struct mark){print, round->group};
    if (2 * ++round->used > round->capacity)
        grow(round);
}

static void writes(struct round *round, uint64_t print)
{
    reads(round, print);
    affects(round, print);
}

static uint64_t message_print(int64_t sequence)
{
    return fingerprint(MESSAGE, &sequence, sizeof sequence, "");
}

/* A delivery stands for its jobs too. */
static void writes_delivery(struct round *round, int64_t sequence, const char *endpoint)
{
    reads(round, message_print(sequence));
    writes(round, fingerprint(DELIVERY, &sequence, sizeof sequence, endpoint));
}

static void add_history(struct round *round, const struct hg_group *group)
{
    for (size_t i = 0; i < group->delivery_count; i++)
        writes_delivery(round, group->deliveries[i]->sequence, group->deliveries[i]->endpoint);
    for (size_t i = 0; i < group->job_count; i++)
        writes_delivery(round, group->jobs[i]->name.sequence, group->jobs[i]->endpoint);
    for (size_t i = 0; i < group->attempt_count; i++)
        writes_delivery(round, group->attempts[i]->sequence, group->attempts[i]->endpoint);
    for (size_t i = 0; i < group->erasure_count; i++)
        affects(round, message_print(group->erasures[i]->sequence));
}

static void add_group(struct round *round, const struct hg_group *group)
{
    if (group->catalog_version != HG_NEVER)
        reads(round, fingerprint(SCOPE, "", 0, group->scope));
    for (size_t i = 0; i < group->record_count; i++) {
        const struct hg_record *record = group->records[i];
        affects(round, fingerprint(SCOPE, "", 0, record->scope));
        writes(round, fingerprint(RECORD, record->scope, strlen(record->scope), record->name));
    }
    for (size_t i = 0; i < group->key_count; i++)
        writes(round, fingerprint(KEY, &group->keys[i]->hash, sizeof(struct hg_id), ""));
    if (group->intake_action != HG_INTAKE_NONE)
        writes(round, fingerprint(EVENT, &group->intake->number, sizeof(int64_t), ""));

    /* No other group can know the sequence of a new message. */
    if (!group->message)
        add_history(round, group);
}

size_t hg_round_length(struct hg_group *const *groups, size_t count)
{
    struct round round = {0};
    grow(&round);
    for (; round.group < count; round.group++) {
        add_group(&round, groups[round.group]);
        if (round.clashed)
            break;
    }
    free(round.marks);
    return round.group;
}
