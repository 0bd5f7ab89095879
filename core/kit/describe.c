/* Every member that a queue must keep is spelt out; bytes appear as their size and a hash. */
#include "kit/describe.h"

#include "base/buffer.h"
#include "base/id.h"

#include <inttypes.h>

static void add_bytes(struct hg_buffer *out, const char *name, struct hg_bytes bytes)
{
    hg_buffer_format(out, ", %s of %zu bytes", name, bytes.size);
    if (bytes.size > 0)
        hg_buffer_format(out, " with hash %.8s", hg_id_format("", hg_id_hash(&bytes, 1)).text);
}

static void add_optional_bytes(struct hg_buffer *out, const char *name, struct hg_bytes bytes)
{
    if (bytes.data)
        add_bytes(out, name, bytes);
    else
        hg_buffer_format(out, ", no %s", name);
}

static void add_message(struct hg_buffer *out, const struct hg_message *message)
{
    hg_buffer_format(out,
                     "\n  message %s of %s, sequence %" PRId64 ", type \"%s\", created %" PRId64
                     ", expires %" PRId64 " and %" PRId64,
                     hg_id_format(NULL, message->id).text, message->application, message->sequence,
                     message->event_type, message->created_ms, message->payload_expires_ms,
                     message->history_expires_ms);
    for (size_t i = 0; i < message->label_count; i++)
        hg_buffer_format(out, ", label \"%s\"", message->labels[i]);
    add_bytes(out, "attributes", message->attributes);
    add_optional_bytes(out, "payload", message->payload);
}

static void add_delivery(struct hg_buffer *out, const struct hg_delivery *delivery)
{
    hg_buffer_format(
        out, "\n  delivery of %" PRId64 " to %s in %s, envelope \"%s\", status %d, next %" PRId64,
        delivery->sequence, delivery->endpoint, delivery->lane, delivery->envelope,
        (int)delivery->status, delivery->next_ms);
}

static void add_job(struct hg_buffer *out, const struct hg_job *job)
{
    hg_buffer_format(out,
                     "\n  job %" PRId64 "+%" PRId64 " to %s in %s, revision %" PRId32
                     ", attempts %" PRId32 ", due %" PRId64,
                     job->name.sequence, job->name.resend, job->endpoint, job->lane, job->revision,
                     job->attempts, job->due_ms);
}

static void add_attempt(struct hg_buffer *out, const struct hg_attempt *attempt)
{
    hg_buffer_format(out,
                     "\n  %s attempt %s of %" PRId64 " to %s at %s, started %" PRId64
                     ", took %" PRId32 ", outcome %d, status %" PRId32 ", note \"%s\"",
                     attempt->manual ? "manual" : "scheduled", hg_id_format(NULL, attempt->id).text,
                     attempt->sequence, attempt->endpoint, attempt->url, attempt->started_ms,
                     attempt->duration_ms, (int)attempt->outcome, attempt->status, attempt->note);
    add_optional_bytes(out, "response", attempt->response);
}

const char *hg_describe_row(struct hg_arena *arena, const struct hg_row *row)
{
    struct hg_buffer out = {0};
    hg_buffer_format(&out, "index %zu", row->index);
    if (row->message)
        add_message(&out, row->message);
    if (row->delivery)
        add_delivery(&out, row->delivery);
    if (row->job)
        add_job(&out, row->job);
    if (row->attempt)
        add_attempt(&out, row->attempt);
    if (row->record) {
        hg_buffer_format(&out, "\n  record %s in %s", row->record->name, row->record->scope);
        add_optional_bytes(&out, "document", row->record->document);
    }
    if (row->key) {
        hg_buffer_format(&out, "\n  key %s, expires %" PRId64,
                         hg_id_format("", row->key->hash).text, row->key->expires_ms);
        add_bytes(&out, "value", row->key->value);
    }
    if (row->lane)
        hg_buffer_format(&out, "\n  lane %s of %s to %s", row->lane->lane, row->lane->application,
                         row->lane->endpoint);
    if (row->intake) {
        const struct hg_intake *intake = row->intake;
        hg_buffer_format(&out, "\n  event for message %s, created %" PRId64,
                         hg_id_format(NULL, intake->message_id).text, intake->created_ms);
        add_bytes(&out, "document", intake->document);
        if (intake->rejection)
            hg_buffer_format(&out, ", rejected: %s", intake->rejection);
    }
    const char *text = hg_arena_text(arena, out.data);
    hg_buffer_clear(&out);
    return text;
}

const char *hg_describe_status(enum hg_group_status status)
{
    static const char *const names[] = {
        "given no status",
        [HG_GROUP_STORED] = "stored",
        [HG_GROUP_FENCED] = "fenced",
        [HG_GROUP_STALE] = "stale",
        [HG_GROUP_SUPERSEDED] = "superseded",
        [HG_GROUP_CONFLICT] = "in conflict",
        [HG_GROUP_FULL] = "refused for lack of room",
    };
    return names[(size_t)status < HG_COUNT(names) ? status : 0];
}
