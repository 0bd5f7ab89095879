#include "store/rows.h"

#define COPY(arena, pointer) hg_arena_copy(arena, pointer, sizeof *(pointer))

static const struct hg_message *copy_message(struct hg_arena *arena, const struct hg_message *from)
{
    struct hg_message *to = COPY(arena, from);
    const char **labels = hg_arena_allocate(arena, from->label_count * sizeof *labels);

    for (size_t i = 0; i < from->label_count; i++)
        labels[i] = hg_arena_text(arena, from->labels[i]);
    to->labels = labels;
    to->application = hg_arena_text(arena, from->application);
    to->event_type = hg_arena_text(arena, from->event_type);
    to->attributes = hg_arena_bytes(arena, from->attributes);
    to->payload = hg_arena_bytes(arena, from->payload);
    return to;
}

static const struct hg_delivery *copy_delivery(struct hg_arena *arena,
                                               const struct hg_delivery *from)
{
    struct hg_delivery *to = COPY(arena, from);

    to->endpoint = hg_arena_text(arena, from->endpoint);
    to->lane = hg_arena_text(arena, from->lane);
    to->envelope = hg_arena_text(arena, from->envelope);
    return to;
}

static const struct hg_job *copy_job(struct hg_arena *arena, const struct hg_job *from)
{
    struct hg_job *to = COPY(arena, from);

    to->lane = hg_arena_text(arena, from->lane);
    to->endpoint = hg_arena_text(arena, from->endpoint);
    return to;
}

static const struct hg_attempt *copy_attempt(struct hg_arena *arena, const struct hg_attempt *from)
{
    struct hg_attempt *to = COPY(arena, from);

    to->endpoint = hg_arena_text(arena, from->endpoint);
    to->url = hg_arena_text(arena, from->url);
    to->note = hg_arena_text(arena, from->note);
    to->response = hg_arena_bytes(arena, from->response);
    return to;
}

static const struct hg_record *copy_record(struct hg_arena *arena, const struct hg_record *from)
{
    struct hg_record *to = COPY(arena, from);

    to->scope = hg_arena_text(arena, from->scope);
    to->name = hg_arena_text(arena, from->name);
    to->document = hg_arena_bytes(arena, from->document);
    return to;
}

static const struct hg_key *copy_key(struct hg_arena *arena, const struct hg_key *from)
{
    struct hg_key *to = COPY(arena, from);

    to->value = hg_arena_bytes(arena, from->value);
    return to;
}

static const struct hg_lane_summary *copy_lane(struct hg_arena *arena,
                                               const struct hg_lane_summary *from)
{
    struct hg_lane_summary *to = COPY(arena, from);

    to->lane = hg_arena_text(arena, from->lane);
    to->application = hg_arena_text(arena, from->application);
    to->endpoint = hg_arena_text(arena, from->endpoint);
    return to;
}

static const struct hg_intake *copy_intake(struct hg_arena *arena, const struct hg_intake *from)
{
    struct hg_intake *to = COPY(arena, from);

    to->document = hg_arena_bytes(arena, from->document);
    to->rejection = hg_arena_text(arena, from->rejection);
    return to;
}

struct hg_row hg_row_copy(struct hg_arena *arena, const struct hg_row *row)
{
    return (struct hg_row){
        .index = row->index,
        .message = row->message ? copy_message(arena, row->message) : NULL,
        .delivery = row->delivery ? copy_delivery(arena, row->delivery) : NULL,
        .job = row->job ? copy_job(arena, row->job) : NULL,
        .attempt = row->attempt ? copy_attempt(arena, row->attempt) : NULL,
        .record = row->record ? copy_record(arena, row->record) : NULL,
        .key = row->key ? copy_key(arena, row->key) : NULL,
        .lane = row->lane ? copy_lane(arena, row->lane) : NULL,
        .intake = row->intake ? copy_intake(arena, row->intake) : NULL,
    };
}

void hg_rows_add(struct hg_rows *rows, const struct hg_row *row)
{
    if (rows->count == rows->capacity) {
        rows->capacity = 2 * rows->capacity + 4;
        rows->items = hg_resize(rows->items, rows->capacity, sizeof *rows->items);
    }
    rows->items[rows->count++] = hg_row_copy(&rows->arena, row);
    rows->content_bytes += row->message ? row->message->payload.size : 0;
    rows->content_bytes += row->attempt ? row->attempt->response.size : 0;
}

void hg_rows_clear(struct hg_rows *rows)
{
    hg_arena_clear(&rows->arena);
    free(rows->items);
    *rows = (struct hg_rows){0};
}
