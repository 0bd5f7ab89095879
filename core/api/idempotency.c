/* A record's value is the body's hash, one byte for the status less 200, and the memo. */
#include "api/idempotency.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/id.h"

#include <string.h>

enum { LIFETIME = HG_DAY, STATUS_AT = sizeof(struct hg_id), MEMO_AT = STATUS_AT + 1 };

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
    idempotency->key = hg_id_hash(parts, HG_COUNT(parts));
    idempotency->body_hash = hg_id_hash(&exchange->body, 1);
}

void hg_idempotency_claim(const struct hg_idempotency *idempotency, int status,
                          struct hg_bytes reply, struct hg_write *write)
{
    if (!idempotency->asked)
        return;

    struct hg_bytes memo = idempotency->memo.data ? idempotency->memo : reply;
    struct hg_buffer value = {0};

    hg_buffer_add(&value, &idempotency->body_hash, sizeof idempotency->body_hash);
    hg_buffer_add(&value, &(uint8_t){(uint8_t)(status - 200)}, 1);
    hg_buffer_add(&value, memo.data, memo.size);

    struct hg_key key = {
        idempotency->key, {value.data, value.size}, hg_clock_now() + LIFETIME, HG_KEY_CLAIM};
    hg_write_add(write, &(struct hg_row){.key = &key});
    hg_buffer_clear(&value);
}

bool hg_idempotency_recall(struct hg_idempotency *idempotency, struct hg_arena *arena,
                           const struct hg_key *record, struct hg_refusal *refusal)
{
    const uint8_t *value = record->value.data;

    if (record->value.size < MEMO_AT || memcmp(value, &idempotency->body_hash, STATUS_AT) != 0)
        return hg_refuse(refusal, 409, "conflict",
                         "this idempotency-key has been used with another body");
    idempotency->status = 200 + value[STATUS_AT];
    idempotency->memo =
        hg_arena_bytes(arena, (struct hg_bytes){value + MEMO_AT, record->value.size - MEMO_AT});
    return true;
}
