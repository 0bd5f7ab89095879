/*
 * A record's value is the body's hash, one byte for the status less 200, and the memo. A reply may
 * echo a URL that is a secret, so it is sealed, by a key that only the same request makes again.
 * That needs no encryption_key, and leaves nothing to rewrite when one is set or changed.
 */
#include "api/idempotency.h"

#include "base/buffer.h"
#include "base/cipher.h"
#include "base/clock.h"
#include "base/id.h"

#include <endian.h>
#include <string.h>
#include <xxhash.h>

enum { LIFETIME = HG_DAY, STATUS_AT = sizeof(struct hg_id), MEMO_AT = STATUS_AT + 1 };
enum { SEALED = 0x80 }; /* in the status byte */

/*
 * It only tells a caller's own mistake from a repeat, so it need not resist forgery, and SHA-256 of
 * a large body would cost as much as its signature. But a body may hold a secret, so what is stored
 * must be one-way.
 */
static struct hg_id hash_body(struct hg_bytes body)
{
    XXH128_canonical_t digest;

    XXH128_canonicalFromHash(&digest, XXH3_128bits(body.data, body.size));
    return hg_id_hash(&(struct hg_bytes){&digest, sizeof digest}, 1);
}

void hg_idempotency_start(struct hg_idempotency *idempotency, const struct hg_exchange *exchange,
                          const char *caller)
{
    const char *header = hg_exchange_header(exchange, "idempotency-key");

    if (!header || !*header || strcmp(exchange->method, "POST") != 0)
        return;

    /* The query and a trailing slash are left out: they do not make it another request. */
    size_t path_length = strlen(exchange->path);
    struct hg_bytes parts[] = {
        {"idempotency", strlen("idempotency")},
        {caller, strlen(caller)},
        {exchange->path, path_length - (exchange->path[path_length - 1] == '/')},
        {header, strlen(header)},
    };
    idempotency->asked = true;
    idempotency->header = header;
    idempotency->body = exchange->body;
    idempotency->key = hg_id_hash(parts, HG_COUNT(parts));
    idempotency->body_hash = hash_body(exchange->body);
}

static struct hg_cipher *new_cipher(const struct hg_idempotency *idempotency)
{
    return hg_cipher_new(hg_cipher_derive(idempotency->header, idempotency->body));
}

static struct hg_bytes seal(const struct hg_idempotency *idempotency, struct hg_bytes reply,
                            struct hg_arena *arena)
{
    struct hg_cipher *cipher = new_cipher(idempotency);
    void *sealed = hg_arena_allocate(arena, reply.size + HG_CIPHER_OVERHEAD);

    hg_cipher_seal(cipher, "reply", reply, sealed);
    hg_cipher_free(cipher);
    return (struct hg_bytes){sealed, reply.size + HG_CIPHER_OVERHEAD};
}

static struct hg_bytes unseal(const struct hg_idempotency *idempotency, struct hg_bytes sealed,
                              struct hg_arena *arena)
{
    struct hg_cipher *cipher = new_cipher(idempotency);
    struct hg_bytes reply = hg_cipher_open(cipher, "reply", sealed, arena);

    hg_cipher_free(cipher);
    return reply;
}

void hg_idempotency_keep_id(struct hg_idempotency *idempotency, struct hg_id *id)
{
    if (idempotency->status != 0 && idempotency->memo.size == sizeof *id) {
        memcpy(id, idempotency->memo.data, sizeof *id);
    } else {
        idempotency->id = *id;
        idempotency->memo = (struct hg_bytes){&idempotency->id, sizeof idempotency->id};
    }
}

void hg_idempotency_claim(const struct hg_idempotency *idempotency, int status,
                          struct hg_bytes reply, struct hg_write *write)
{
    if (!idempotency->asked)
        return;

    bool sealed = !idempotency->memo.data;
    struct hg_bytes memo =
        sealed ? seal(idempotency, reply, &write->shared.arena) : idempotency->memo;
    struct hg_buffer value = {0};

    hg_buffer_add(&value, &idempotency->body_hash, sizeof idempotency->body_hash);
    hg_buffer_add(&value, &(uint8_t){(uint8_t)((status - 200) | (sealed ? SEALED : 0))}, 1);
    hg_buffer_add(&value, memo.data, memo.size);

    struct hg_key key = {
        idempotency->key, {value.data, value.size}, hg_clock_now() + LIFETIME, HG_KEY_CLAIM};
    hg_write_add(write, &(struct hg_row){.key = &key});
    hg_buffer_clear(&value);
}

struct hg_key hg_idempotency_part(const struct hg_idempotency *idempotency, size_t index,
                                  const struct hg_id *id)
{
    uint64_t number = htobe64(index);
    struct hg_bytes parts[] = {
        {&idempotency->key, sizeof idempotency->key},
        {&idempotency->body_hash, sizeof idempotency->body_hash},
        {&number, sizeof number},
    };

    return (struct hg_key){hg_id_hash(parts, HG_COUNT(parts)),
                           {id, sizeof *id},
                           hg_clock_now() + LIFETIME,
                           HG_KEY_CLAIM};
}

bool hg_idempotency_recall(struct hg_idempotency *idempotency, struct hg_arena *arena,
                           const struct hg_key *record, struct hg_refusal *refusal)
{
    const uint8_t *value = record->value.data;

    if (record->value.size < MEMO_AT || memcmp(value, &idempotency->body_hash, STATUS_AT) != 0)
        return hg_refuse(refusal, 409, "conflict",
                         "this idempotency-key has been used with another body");

    struct hg_bytes memo = {value + MEMO_AT, record->value.size - MEMO_AT};

    idempotency->status = 200 + (value[STATUS_AT] & ~SEALED);
    idempotency->memo =
        value[STATUS_AT] & SEALED ? unseal(idempotency, memo, arena) : hg_arena_bytes(arena, memo);
    return idempotency->memo.data ||
           hg_refuse(refusal, 409, "conflict", "this idempotency-key's stored reply is damaged");
}
