/* Lists and counts walk one application's history from the cursor on, and test each row. */
#include "queue-memory/operations.h"

#include "common/matching.h"

struct page {
    struct hg_call *call;
    const struct hg_query *query;
    size_t room;
};

static bool has_bit(uint32_t mask, int32_t bit)
{
    return mask == 0 || (bit >= 0 && bit < 32 && (mask >> bit & 1));
}

static bool is_within(int64_t value, int64_t first, int64_t end)
{
    return (first == 0 || value >= first) && (end == 0 || value < end);
}

static bool matches_id(const struct hg_id *wanted, const struct hg_id *id)
{
    return !wanted || memcmp(wanted, id, sizeof *id) == 0;
}

static bool matches_endpoint(const struct hg_query *query, const char *endpoint)
{
    return !query->endpoint || strcmp(query->endpoint, endpoint) == 0;
}

static bool is_between_sequences(const struct hg_query *query, const struct hg_message *message)
{
    return message->sequence > query->after_sequence &&
           is_within(message->sequence, 0, query->before_sequence);
}

static bool is_between_attempts(const struct hg_query *query, const struct hg_id *id)
{
    return (!query->after_attempt || memcmp(id, query->after_attempt, sizeof *id) > 0) &&
           (!query->before_attempt || memcmp(id, query->before_attempt, sizeof *id) < 0);
}

static bool matches_message(const struct hg_query *query, const struct hg_message *message)
{
    return matches_id(query->message_id, &message->id) && is_between_sequences(query, message) &&
           hg_matches_event_type(query, message->event_type) &&
           hg_matches_labels(query, message->labels, message->label_count);
}

static void emit(struct page *page, struct hg_row row)
{
    struct hg_message message = *row.message;

    if (page->room == 0)
        return;
    if (!page->query->with_payloads)
        message.payload = (struct hg_bytes){0};
    row.message = &message;
    page->call->emit(page->call, &row);
    page->room--;
}

static void list_delivery(struct page *page, const struct hg_message *message,
                          struct hg_stored_delivery *delivery)
{
    const struct hg_query *query = page->query;
    struct hg_row row = {.message = message, .delivery = &delivery->row};

    if (!matches_endpoint(query, delivery->row.endpoint) ||
        !has_bit(query->delivery_statuses, (int32_t)delivery->row.status))
        return;
    if (query->subject == HG_SUBJECT_DELIVERIES) {
        emit(page, row);
        return;
    }
    HG_TREE_WALK (node, delivery->jobs, NULL, query->descending) {
        row.job = &HG_OWNER(node, struct hg_stored_job, by_resend)->row;
        emit(page, row);
    }
}

static void list_message(struct page *page, struct hg_stored_message *message)
{
    const struct hg_query *query = page->query;

    if (!is_within(message->row.created_ms, query->since_ms, query->until_ms) ||
        !matches_message(query, &message->row))
        return;
    if (query->subject == HG_SUBJECT_MESSAGES) {
        emit(page, (struct hg_row){.message = &message->row});
        return;
    }
    HG_TREE_WALK (node, message->deliveries, NULL, query->descending)
        list_delivery(page, &message->row, HG_OWNER(node, struct hg_stored_delivery, by_endpoint));
}

static void list_messages(struct page *page, struct hg_scope *scope)
{
    const struct hg_query *query = page->query;
    int64_t cursor = query->descending ? query->before_sequence : query->after_sequence;

    HG_TREE_WALK (node, scope->messages, cursor ? &HG_NUMBERED(cursor) : NULL, query->descending) {
        struct hg_stored_message *message = HG_OWNER(node, struct hg_stored_message, by_sequence);

        if (page->room == 0 || !is_between_sequences(query, &message->row))
            break;
        list_message(page, message);
    }
}

static void list_attempt(struct page *page, const struct hg_stored_attempt *attempt)
{
    const struct hg_query *query = page->query;
    struct hg_attempt row = attempt->row;

    if (!query->with_responses)
        row.response = (struct hg_bytes){0};
    if (matches_endpoint(query, row.endpoint) &&
        is_within(row.started_ms, query->since_ms, query->until_ms) &&
        has_bit(query->outcomes, (int32_t)row.outcome) &&
        has_bit(query->status_classes, row.status / 100) &&
        matches_message(query, &attempt->message->row))
        emit(page, (struct hg_row){.message = &attempt->message->row, .attempt = &row});
}

/* Walks a scope's attempts or a message's, whose nodes are at `offset`. */
static void list_attempts(struct page *page, struct hg_node *tree, size_t offset)
{
    const struct hg_query *query = page->query;
    const struct hg_id *cursor = query->descending ? query->before_attempt : query->after_attempt;
    struct hg_tree_key from;

    /* The walk begins just short of a wanted id, or just past a cursor. */
    if (query->attempt_id)
        from = hg_tree_id_key(query->attempt_id, query->descending ? INT64_MAX : 0);
    else if (cursor)
        from = hg_tree_id_key(cursor, query->descending ? 0 : INT64_MAX);
    HG_TREE_WALK (node, tree, query->attempt_id || cursor ? &from : NULL, query->descending) {
        const struct hg_stored_attempt *attempt = hg_tree_owner(node, offset);

        if (page->room == 0 || !matches_id(query->attempt_id, &attempt->row.id) ||
            !is_between_attempts(query, &attempt->row.id))
            break;
        list_attempt(page, attempt);
    }
}

/* The message with the wanted id, or else a neighbour, which the filters will turn down. */
static struct hg_stored_message *find_by_id(struct hg_scope *scope, const struct hg_id *id)
{
    struct hg_tree_key key = hg_tree_id_key(id, 0);

    return HG_OWNER(hg_tree_next(scope->message_ids, &key, false), struct hg_stored_message, by_id);
}

static void list_scope(struct page *page, struct hg_scope *scope)
{
    const struct hg_query *query = page->query;
    struct hg_stored_message *only =
        query->message_id ? find_by_id(scope, query->message_id) : NULL;
    bool attempts = query->subject == HG_SUBJECT_ATTEMPTS;

    if (only && attempts)
        list_attempts(page, only->attempts, offsetof(struct hg_stored_attempt, in_message));
    else if (only)
        list_message(page, only);
    else if (!query->message_id && attempts)
        list_attempts(page, scope->attempts, offsetof(struct hg_stored_attempt, in_scope));
    else if (!query->message_id)
        list_messages(page, scope);
}

bool hg_memory_list(void *session, struct hg_call *call, const struct hg_query *query)
{
    struct hg_memory *memory = hg_memory_enter(session);
    struct hg_scope *scope = query->application ? hg_find_scope(memory, query->application) : NULL;
    struct page page = {call, query, query->limit};

    if (scope)
        list_scope(&page, scope);
    HG_TREE_WALK (node, query->application ? NULL : memory->scopes, NULL, false)
        list_scope(&page, HG_OWNER(node, struct hg_scope, by_name));
    return hg_memory_leave(memory, call);
}

bool hg_memory_count(void *session, struct hg_call *call, const struct hg_query *query,
                     int64_t counts[HG_DELIVERY_STATUSES])
{
    struct hg_memory *memory = hg_memory_enter(session);
    struct hg_scope *scope = hg_find_scope(memory, query->application);

    memset(counts, 0, HG_DELIVERY_STATUSES * sizeof *counts);
    HG_TREE_WALK (node, scope ? scope->messages : NULL, NULL, false) {
        struct hg_stored_message *message = HG_OWNER(node, struct hg_stored_message, by_sequence);
        struct hg_stored_delivery *delivery = hg_find_delivery(message, query->endpoint);

        if (delivery && is_within(message->row.created_ms, query->since_ms, query->until_ms))
            counts[delivery->row.status]++;
    }
    return hg_memory_leave(memory, call);
}
