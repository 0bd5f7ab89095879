/*
 * Each thing is one allocation with its texts behind it, except that content which can be erased is
 * apart. All of it is counted in hg_memory.size, as the allocator rounds it.
 */
#include "queue-memory/store.h"

#include "common/allocate.h"

#include <malloc.h>
#include <string.h>
#include <sys/param.h>

static size_t cost_of(void *block)
{
    return block ? malloc_usable_size(block) + sizeof(size_t) : 0;
}

/* Zeroes the first `size` bytes, and leaves `tail` at the `extra` ones that follow. */
static void *take(struct hg_memory *memory, size_t size, size_t extra, char **tail)
{
    char *block = hg_resize(NULL, size + extra, 1);

    memory->size += cost_of(block);
    *tail = block + size;
    return memset(block, 0, size);
}

static void give_back(struct hg_memory *memory, const void *block)
{
    memory->size -= cost_of((void *)block);
    free((void *)block);
}

static size_t size_of(const char *text)
{
    return strlen(text) + 1;
}

static struct hg_bytes put_bytes(char **tail, struct hg_bytes bytes)
{
    if (bytes.data) {
        bytes.data = memcpy(*tail, bytes.data, bytes.size);
        *tail += bytes.size;
    }
    return bytes;
}

static const char *put_text(char **tail, const char *text)
{
    return put_bytes(tail, (struct hg_bytes){text, size_of(text)}).data;
}

static struct hg_bytes copy_content(struct hg_memory *memory, struct hg_bytes content)
{
    char *tail;

    if (content.data)
        take(memory, 0, content.size, &tail);
    return put_bytes(&tail, content);
}

static void erase_content(struct hg_memory *memory, struct hg_bytes *content)
{
    give_back(memory, content->data);
    *content = (struct hg_bytes){0};
}

/* Finds or makes a scope or a lane, each of which begins with its node. */
static void *need_named(struct hg_memory *memory, struct hg_node **tree, const char *name,
                        size_t size)
{
    struct hg_node *node = hg_tree_find(*tree, HG_NAMED(name));
    char *tail;

    if (!node) {
        node = take(memory, size, size_of(name), &tail);
        hg_tree_add(tree, node, HG_NAMED(put_text(&tail, name)));
    }
    return node;
}

static void drop_named(struct hg_memory *memory, struct hg_node **tree, struct hg_node *node)
{
    hg_tree_remove(tree, node);
    give_back(memory, node);
}

struct hg_scope *hg_find_scope(struct hg_memory *memory, const char *name)
{
    return HG_OWNER(hg_tree_find(memory->scopes, HG_NAMED(name)), struct hg_scope, by_name);
}

struct hg_stored_message *hg_find_message(struct hg_scope *scope, int64_t sequence)
{
    return HG_OWNER(hg_tree_find(scope ? scope->messages : NULL, HG_NUMBERED(sequence)),
                    struct hg_stored_message, by_sequence);
}

struct hg_stored_delivery *hg_find_delivery(struct hg_stored_message *message, const char *endpoint)
{
    return HG_OWNER(hg_tree_find(message->deliveries, HG_NAMED(endpoint)),
                    struct hg_stored_delivery, by_endpoint);
}

struct hg_lane *hg_find_lane(struct hg_memory *memory, const char *name)
{
    return HG_OWNER(hg_tree_find(memory->lanes, HG_NAMED(name)), struct hg_lane, by_name);
}

struct hg_stored_job *hg_find_job(struct hg_memory *memory, const char *lane_name,
                                  struct hg_job_name name)
{
    struct hg_lane *lane = hg_find_lane(memory, lane_name);

    return HG_OWNER(
        hg_tree_find(lane ? lane->by_order : NULL, HG_NUMBERED(name.sequence, name.resend)),
        struct hg_stored_job, by_order);
}

struct hg_stored_key *hg_find_key(struct hg_memory *memory, const struct hg_id *hash)
{
    return HG_OWNER(hg_tree_find(memory->keys, hg_tree_id_key(hash, 0)), struct hg_stored_key,
                    by_hash);
}

/* Only a message with no job is where the sweep and hg_make_room() look. */
static void mark_finished(struct hg_memory *memory, struct hg_stored_message *message)
{
    const struct hg_message *row = &message->row;
    int64_t expires_ms =
        MIN(message->swept ? HG_NEVER : row->payload_expires_ms, row->history_expires_ms);

    hg_tree_add(&memory->finished, &message->finished, HG_NUMBERED(row->sequence));
    hg_tree_add(&memory->expiring, &message->expiring, HG_NUMBERED(expires_ms, row->sequence));
}

static void unmark_finished(struct hg_memory *memory, struct hg_stored_message *message)
{
    hg_tree_remove(&memory->finished, &message->finished);
    hg_tree_remove(&memory->expiring, &message->expiring);
}

struct hg_stored_message *hg_write_message(struct hg_memory *memory, const char *application,
                                           const struct hg_message *row)
{
    struct hg_scope *scope = need_named(memory, &memory->scopes, application, sizeof *scope);
    size_t list_size = row->label_count * sizeof *row->labels;
    size_t extra = size_of(row->event_type) + row->attributes.size;
    char *tail;

    for (size_t i = 0; i < row->label_count; i++)
        extra += size_of(row->labels[i]);

    struct hg_stored_message *message = take(memory, sizeof *message + list_size, extra, &tail);
    const char **labels = (const char **)(message + 1);

    for (size_t i = 0; i < row->label_count; i++)
        labels[i] = put_text(&tail, row->labels[i]);
    message->scope = scope;
    message->row = *row;
    message->row.application = scope->by_name.key.text;
    message->row.sequence = ++memory->last_sequence;
    message->row.event_type = put_text(&tail, row->event_type);
    message->row.labels = labels;
    message->row.attributes = put_bytes(&tail, row->attributes);
    message->row.payload = copy_content(memory, row->payload);
    hg_tree_add(&scope->messages, &message->by_sequence, HG_NUMBERED(message->row.sequence));
    hg_tree_add(&scope->message_ids, &message->by_id,
                hg_tree_id_key(&row->id, message->row.sequence));
    mark_finished(memory, message);
    return message;
}

void hg_write_delivery(struct hg_memory *memory, struct hg_stored_message *message,
                       const struct hg_delivery *row)
{
    struct hg_stored_delivery *delivery = hg_find_delivery(message, row->endpoint);
    char *tail;

    if (!delivery) {
        delivery =
            take(memory, sizeof *delivery,
                 size_of(row->endpoint) + size_of(row->lane) + size_of(row->envelope), &tail);
        delivery->row.sequence = message->row.sequence;
        delivery->row.endpoint = put_text(&tail, row->endpoint);
        delivery->row.lane = put_text(&tail, row->lane);
        delivery->row.envelope = put_text(&tail, row->envelope);
        hg_tree_add(&message->deliveries, &delivery->by_endpoint, HG_NAMED(delivery->row.endpoint));
    }
    if (delivery->row.status != HG_DELIVERY_SUCCEEDED) {
        delivery->row.status = row->status;
        delivery->row.next_ms = row->next_ms;
    }
}

static void schedule(struct hg_stored_job *job, const struct hg_job *row)
{
    struct hg_job_name name = job->row.name;

    job->row.revision = row->revision;
    job->row.attempts = row->attempts;
    job->row.due_ms = row->due_ms;
    hg_tree_add(&job->lane->by_due, &job->by_due,
                HG_NUMBERED(row->due_ms, name.sequence, name.resend));
}

static void add_job(struct hg_memory *memory, struct hg_stored_message *message,
                    struct hg_stored_delivery *delivery, const struct hg_job *row)
{
    struct hg_job_name name = {message->row.sequence, row->name.resend};
    char *tail;
    struct hg_stored_job *job = take(memory, sizeof *job, 0, &tail);

    job->lane = need_named(memory, &memory->lanes, row->lane, sizeof *job->lane);
    job->message = message;
    job->delivery = delivery;
    job->row = (struct hg_job){
        .lane = job->lane->by_name.key.text, .name = name, .endpoint = delivery->row.endpoint};
    hg_tree_add(&delivery->jobs, &job->by_resend, HG_NUMBERED(name.resend));
    hg_tree_add(&job->lane->by_order, &job->by_order, HG_NUMBERED(name.sequence, name.resend));
    schedule(job, row);
    memory->job_count++;
    if (message->job_count++ == 0)
        unmark_finished(memory, message);
}

static void remove_job(struct hg_memory *memory, struct hg_stored_job *job)
{
    hg_tree_remove(&job->delivery->jobs, &job->by_resend);
    hg_tree_remove(&job->lane->by_order, &job->by_order);
    hg_tree_remove(&job->lane->by_due, &job->by_due);
    if (!job->lane->by_order)
        drop_named(memory, &memory->lanes, &job->lane->by_name);
    memory->job_count--;
    if (--job->message->job_count == 0)
        mark_finished(memory, job->message);
    give_back(memory, job);
}

void hg_write_job(struct hg_memory *memory, struct hg_stored_message *message,
                  const struct hg_job *row)
{
    struct hg_stored_delivery *delivery = hg_find_delivery(message, row->endpoint);
    struct hg_stored_job *job =
        HG_OWNER(hg_tree_find(delivery ? delivery->jobs : NULL, HG_NUMBERED(row->name.resend)),
                 struct hg_stored_job, by_resend);

    if (row->revision == 0) {
        if (delivery && !job)
            add_job(memory, message, delivery, row);
    } else if (job && row->due_ms == HG_NEVER) {
        remove_job(memory, job);
    } else if (job) {
        hg_tree_remove(&job->lane->by_due, &job->by_due);
        schedule(job, row);
    }
}

void hg_write_attempt(struct hg_memory *memory, struct hg_stored_message *message,
                      const struct hg_attempt *row)
{
    struct hg_tree_key key = hg_tree_id_key(&row->id, message->row.sequence);
    char *tail;

    if (hg_tree_find(message->attempts, key))
        return;

    struct hg_stored_attempt *attempt =
        take(memory, sizeof *attempt,
             size_of(row->endpoint) + size_of(row->url) + size_of(row->note), &tail);

    /* A result cannot be refused, so what gives way to pending work is its response. */
    bool fits = memory->finished || memory->size + row->response.size <= memory->max_size;

    attempt->message = message;
    attempt->row = *row;
    attempt->row.sequence = message->row.sequence;
    attempt->row.endpoint = put_text(&tail, row->endpoint);
    attempt->row.url = put_text(&tail, row->url);
    attempt->row.note = put_text(&tail, row->note);
    attempt->row.response = fits ? copy_content(memory, row->response) : (struct hg_bytes){0};
    hg_tree_add(&message->attempts, &attempt->in_message, key);
    hg_tree_add(&message->scope->attempts, &attempt->in_scope, key);
}

static void remove_record(struct hg_memory *memory, struct hg_scope *scope,
                          struct hg_stored_record *record)
{
    hg_tree_remove(&scope->records, &record->by_name);
    hg_tree_remove(&memory->records, &record->by_version);
    give_back(memory, record);
}

void hg_write_record(struct hg_memory *memory, const struct hg_record *row)
{
    struct hg_scope *scope = need_named(memory, &memory->scopes, row->scope, sizeof *scope);
    struct hg_stored_record *record = HG_OWNER(hg_tree_find(scope->records, HG_NAMED(row->name)),
                                               struct hg_stored_record, by_name);
    char *tail;

    if (record)
        remove_record(memory, scope, record);
    record = take(memory, sizeof *record, size_of(row->name) + row->document.size, &tail);
    record->row.scope = scope->by_name.key.text;
    record->row.name = put_text(&tail, row->name);
    record->row.document = put_bytes(&tail, row->document);
    scope->catalog_version = memory->catalog_version;
    hg_tree_add(&scope->records, &record->by_name, HG_NAMED(record->row.name));
    hg_tree_add(&memory->records, &record->by_version,
                HG_NUMBERED(memory->catalog_version, ++memory->last_number));
}

static void remove_key(struct hg_memory *memory, struct hg_stored_key *key)
{
    hg_tree_remove(&memory->keys, &key->by_hash);
    hg_tree_remove(&memory->key_expiry, &key->by_expiry);
    hg_tree_remove(key->holder, &key->in_holder);
    give_back(memory, key);
}

static void hand_key_to(struct hg_node **holder, struct hg_stored_key *key)
{
    key->holder = holder;
    hg_tree_add(holder, &key->in_holder, key->by_expiry.key);
}

void hg_write_key(struct hg_memory *memory, struct hg_stored_message *message,
                  const struct hg_key *row)
{
    struct hg_stored_key *key = hg_find_key(memory, &row->hash);
    char *tail;

    if (key)
        remove_key(memory, key);
    if (row->action == HG_KEY_RELEASE)
        return;
    key = take(memory, sizeof *key, row->value.size, &tail);
    key->row = (struct hg_key){
        .hash = row->hash, .value = put_bytes(&tail, row->value), .expires_ms = row->expires_ms};
    hg_tree_add(&memory->keys, &key->by_hash, hg_tree_id_key(&row->hash, 0));
    hg_tree_add(&memory->key_expiry, &key->by_expiry,
                HG_NUMBERED(row->expires_ms, ++memory->last_number));
    hand_key_to(message ? &message->keys : &memory->loose_keys, key);
}

/* Its content has been erased. */
static void remove_message(struct hg_memory *memory, struct hg_stored_message *message)
{
    struct hg_scope *scope = message->scope;

    while (message->deliveries) {
        struct hg_stored_delivery *delivery =
            HG_OWNER(message->deliveries, struct hg_stored_delivery, by_endpoint);

        while (delivery->jobs)
            remove_job(memory, HG_OWNER(delivery->jobs, struct hg_stored_job, by_resend));
        hg_tree_remove(&message->deliveries, &delivery->by_endpoint);
        give_back(memory, delivery);
    }
    while (message->attempts) {
        struct hg_stored_attempt *attempt =
            HG_OWNER(message->attempts, struct hg_stored_attempt, in_message);

        hg_tree_remove(&message->attempts, &attempt->in_message);
        hg_tree_remove(&scope->attempts, &attempt->in_scope);
        give_back(memory, attempt);
    }
    while (message->keys) {
        struct hg_stored_key *key = HG_OWNER(message->keys, struct hg_stored_key, in_holder);

        hg_tree_remove(&message->keys, &key->in_holder);
        hand_key_to(&memory->loose_keys, key);
    }
    unmark_finished(memory, message);
    hg_tree_remove(&scope->messages, &message->by_sequence);
    hg_tree_remove(&scope->message_ids, &message->by_id);
    give_back(memory, message);
    if (!scope->messages && !scope->records)
        drop_named(memory, &memory->scopes, &scope->by_name);
}

void hg_erase(struct hg_memory *memory, struct hg_stored_message *message,
              enum hg_erasure_extent extent, const struct hg_id *attempt)
{
    HG_TREE_WALK (node, message->attempts, NULL, false) {
        struct hg_attempt *row = &HG_OWNER(node, struct hg_stored_attempt, in_message)->row;

        if (extent != HG_ERASE_RESPONSE || memcmp(&row->id, attempt, sizeof *attempt) == 0)
            erase_content(memory, &row->response);
    }
    if (extent != HG_ERASE_RESPONSE)
        erase_content(memory, &message->row.payload);
    if (extent == HG_ERASE_MESSAGE)
        remove_message(memory, message);
}

bool hg_expire_one(struct hg_memory *memory, int64_t now_ms)
{
    struct hg_stored_key *key =
        HG_OWNER(hg_tree_first(memory->key_expiry), struct hg_stored_key, by_expiry);
    struct hg_stored_message *message =
        HG_OWNER(hg_tree_first(memory->expiring), struct hg_stored_message, expiring);

    if (key && key->row.expires_ms <= now_ms) {
        remove_key(memory, key);
    } else if (!message || message->expiring.key.numbers[0] > now_ms) {
        return false;
    } else if (message->row.history_expires_ms <= now_ms) {
        hg_erase(memory, message, HG_ERASE_MESSAGE, NULL);
    } else {
        hg_erase(memory, message, HG_ERASE_CONTENT, NULL);
        unmark_finished(memory, message);
        message->swept = true;
        mark_finished(memory, message);
    }
    return true;
}

/* A key that never expires is part of the catalogue, and is not forgotten. */
static bool forget_first_key(struct hg_memory *memory, struct hg_node *holder)
{
    struct hg_stored_key *key = HG_OWNER(hg_tree_first(holder), struct hg_stored_key, in_holder);

    if (!key || (key->row.expires_ms == HG_NEVER && key->holder == &memory->loose_keys))
        return false;
    remove_key(memory, key);
    return true;
}

bool hg_make_room(struct hg_memory *memory, size_t size)
{
    if (size > memory->max_size)
        return false;
    while (memory->size > memory->max_size - size) {
        struct hg_stored_message *oldest =
            HG_OWNER(hg_tree_first(memory->finished), struct hg_stored_message, finished);

        if (!oldest && !forget_first_key(memory, memory->loose_keys))
            return false;
        if (oldest && !forget_first_key(memory, oldest->keys))
            hg_erase(memory, oldest, HG_ERASE_MESSAGE, NULL);
    }
    return true;
}

void hg_forget_all(struct hg_memory *memory)
{
    while (memory->keys)
        remove_key(memory, HG_OWNER(memory->keys, struct hg_stored_key, by_hash));
    while (memory->scopes) {
        struct hg_scope *scope = HG_OWNER(memory->scopes, struct hg_scope, by_name);

        if (scope->messages)
            hg_erase(memory, HG_OWNER(scope->messages, struct hg_stored_message, by_sequence),
                     HG_ERASE_MESSAGE, NULL);
        else if (scope->records)
            remove_record(memory, scope,
                          HG_OWNER(scope->records, struct hg_stored_record, by_name));
        else
            drop_named(memory, &memory->scopes, &scope->by_name);
    }
}
