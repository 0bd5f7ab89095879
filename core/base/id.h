/* UUIDv7 ids (RFC 9562), their two spellings, and hashes of the same size. */
#ifndef HG_BASE_ID_H
#define HG_BASE_ID_H

#include <hookgate/queue.h>

/* Ids made on one thread rise, as long as `time_ms` does not fall. */
struct hg_id hg_id_make(int64_t time_ms);

int64_t hg_id_time(struct hg_id id);

/* The first 128 bits of SHA-256 over the parts, each preceded by its length. */
struct hg_id hg_id_hash(const struct hg_bytes *parts, size_t count);

/* The same, over NULL-terminated texts. */
#define HG_ID_HASH_TEXTS(...) hg_id_hash_texts((const char *const[]){__VA_ARGS__, NULL})
struct hg_id hg_id_hash_texts(const char *const *texts);

struct hg_id_text {
    char text[48];
};

/*
 * With a NULL prefix, a UUID with its dashes; else the prefix, of at most 15 characters, and 27
 * letters and digits.
 */
struct hg_id_text hg_id_format(const char *prefix, struct hg_id id);
bool hg_id_parse(const char *prefix, const char *text, struct hg_id *id);

#endif
