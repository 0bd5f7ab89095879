/*
 * The keys under which the catalogue's documents are stored. Those are random, and lie in one more
 * record, the ring, once for each `encryption_key` and sealed by it. So any configured key opens
 * the queue, and nodes can change theirs one at a time.
 *
 * Whoever had a configured key may have seen the ring. When such a key is dropped, the ring
 * therefore gains a data key, which seals from then on. The older ones stay in it, for what a node
 * writes before it hears the news.
 */
#ifndef HG_STORE_KEYRING_H
#define HG_STORE_KEYRING_H

#include "config/settings.h"
#include "store/rows.h"

/* For one thread at a time. */
struct hg_keyring;

/* With no configured key, it seals nothing. */
struct hg_keyring *hg_keyring_new(struct hg_texts configured);
void hg_keyring_free(struct hg_keyring *keyring);

/* If the ring is among the records, takes it out and opens it. */
bool hg_keyring_follow(struct hg_keyring *keyring, struct hg_rows *records, struct hg_error *error);

/* The ring that the configured keys call for, or NULL if that is the one last followed. */
const struct hg_record *hg_keyring_revise(const struct hg_keyring *keyring, struct hg_arena *arena);

/* Whether a stored record is as hg_keyring_seal() would now leave it. */
bool hg_keyring_is_current(const struct hg_keyring *keyring, const struct hg_record *record);

/* The record as it is to be stored: perhaps itself. */
const struct hg_record *hg_keyring_seal(struct hg_keyring *keyring, const struct hg_record *record,
                                        struct hg_arena *arena);

/* Turns stored records into plain ones. */
bool hg_keyring_unseal(struct hg_keyring *keyring, struct hg_rows *records, struct hg_error *error);

#endif
