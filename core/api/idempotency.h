/*
 * The Idempotency-Key header of a POST. Its record is a key in the call's own commit, so it
 * survives whatever the call's effect does, and of two racing nodes only one can write it.
 */
#ifndef HG_API_IDEMPOTENCY_H
#define HG_API_IDEMPOTENCY_H

#include "catalog/refusal.h"
#include "net/server.h"
#include "store/write.h"

struct hg_idempotency {
    bool asked;
    const char *header;
    struct hg_bytes body;
    struct hg_id key;       /* of the caller, the path and the header */
    struct hg_id body_hash; /* of the request */

    struct hg_bytes memo; /* what is remembered: the reply, or else `id` */
    struct hg_id id;
    int status; /* set only when an earlier call is being replayed */
};

void hg_idempotency_start(struct hg_idempotency *idempotency, const struct hg_exchange *exchange,
                          const char *caller);

/*
 * For a handler whose reply holds a payload or a token, and follows from the body and one new id:
 * has that id remembered in place of the reply or, in a replay, replaces it with the first one.
 */
void hg_idempotency_keep_id(struct hg_idempotency *idempotency, struct hg_id *id);

/* Adds the record to a write, if a key was given. */
void hg_idempotency_claim(const struct hg_idempotency *idempotency, int status,
                          struct hg_bytes reply, struct hg_write *write);

/* For a call that stores its parts apart: the key that remembers the id of one. */
struct hg_key hg_idempotency_part(const struct hg_idempotency *idempotency, size_t index,
                                  const struct hg_id *id);

/* Takes `status` and `memo` from a stored record, unless that was for another body. */
bool hg_idempotency_recall(struct hg_idempotency *idempotency, struct hg_arena *arena,
                           const struct hg_key *record, struct hg_refusal *refusal);

#endif
