/* Each structure is a table of its members, which one function writes and another reads. */
#include "queue-postgres/shapes.h"

#include "common/allocate.h"

#include <string.h>

enum kind {
    BOOLEAN,
    INTEGER, /* an enumeration too */
    BIGINT,
    SEQUENCE,
    LIMIT,
    ID,
    ID_POINTER,
    BYTES,
    TEXT,
    TEXT_AS_BYTES,
    TEXTS, /* a pointer, and the count that follows it */
};

struct texts {
    const char *const *items;
    size_t count;
};

struct member {
    enum kind kind;
    size_t offset;
};

struct hg_shape {
    const struct member *members;
    size_t count;
};

#define SHAPE(...)                                                                             \
    {                                                                                          \
        (const struct member[]){__VA_ARGS__}, HG_COUNT(((const struct member[]){__VA_ARGS__})) \
    }

/* clang-format off */
#define AT(name) offsetof(struct hg_message, name)
const struct hg_shape hg_message_shape = SHAPE(
    {ID, AT(id)}, {SEQUENCE, AT(sequence)}, {BIGINT, AT(created_ms)}, {TEXT, AT(event_type)},
    {TEXTS, AT(labels)}, {BYTES, AT(attributes)}, {BYTES, AT(payload)},
    {BIGINT, AT(payload_expires_ms)}, {BIGINT, AT(history_expires_ms)});
#undef AT

#define AT(name) offsetof(struct hg_delivery, name)
const struct hg_shape hg_delivery_shape = SHAPE(
    {SEQUENCE, AT(sequence)}, {TEXT, AT(endpoint)}, {TEXT, AT(lane)}, {TEXT, AT(envelope)},
    {INTEGER, AT(status)}, {BIGINT, AT(next_ms)});
#undef AT

#define AT(name) offsetof(struct hg_job, name)
const struct hg_shape hg_job_shape = SHAPE(
    {TEXT, AT(lane)}, {SEQUENCE, AT(name.sequence)}, {BIGINT, AT(name.resend)},
    {TEXT, AT(endpoint)}, {INTEGER, AT(revision)}, {INTEGER, AT(attempts)}, {BIGINT, AT(due_ms)});
#undef AT

#define AT(name) offsetof(struct hg_attempt, name)
const struct hg_shape hg_attempt_shape = SHAPE(
    {ID, AT(id)}, {SEQUENCE, AT(sequence)}, {TEXT, AT(endpoint)}, {BIGINT, AT(started_ms)},
    {INTEGER, AT(duration_ms)}, {INTEGER, AT(outcome)}, {INTEGER, AT(status)},
    {BOOLEAN, AT(manual)}, {TEXT, AT(url)}, {TEXT_AS_BYTES, AT(note)}, {BYTES, AT(response)});
#undef AT

#define AT(name) offsetof(struct hg_record, name)
const struct hg_shape hg_record_shape = SHAPE(
    {TEXT, AT(scope)}, {TEXT, AT(name)}, {BYTES, AT(document)});
#undef AT

#define AT(name) offsetof(struct hg_key, name)
const struct hg_shape hg_key_shape = SHAPE(
    {ID, AT(hash)}, {BYTES, AT(value)}, {BIGINT, AT(expires_ms)}, {INTEGER, AT(action)});
#undef AT

#define AT(name) offsetof(struct hg_erasure, name)
const struct hg_shape hg_erasure_shape = SHAPE(
    {INTEGER, AT(extent)}, {SEQUENCE, AT(sequence)}, {ID, AT(attempt)});
#undef AT

#define AT(name) offsetof(struct hg_lane_summary, name)
static const struct hg_shape lane_shape = SHAPE(
    {TEXT, AT(lane)}, {TEXT, AT(endpoint)}, {BIGINT, AT(due_ms)});
#undef AT

#define AT(name) offsetof(struct hg_intake, name)
static const struct hg_shape intake_shape = SHAPE(
    {BIGINT, AT(number)}, {ID, AT(message_id)}, {BIGINT, AT(created_ms)}, {BYTES, AT(document)},
    {TEXT_AS_BYTES, AT(rejection)});
#undef AT

#define AT(name) offsetof(struct hg_query, name)
const struct hg_shape hg_query_shape = SHAPE(
    {INTEGER, AT(subject)}, {BOOLEAN, AT(descending)}, {LIMIT, AT(limit)},
    {BOOLEAN, AT(with_payloads)}, {BOOLEAN, AT(with_responses)}, {ID_POINTER, AT(message_id)},
    {BIGINT, AT(after_sequence)}, {BIGINT, AT(before_sequence)}, {TEXTS, AT(event_types)},
    {TEXTS, AT(labels)}, {BIGINT, AT(since_ms)}, {BIGINT, AT(until_ms)}, {TEXT, AT(endpoint)},
    {INTEGER, AT(delivery_statuses)}, {ID_POINTER, AT(attempt_id)}, {ID_POINTER, AT(after_attempt)},
    {ID_POINTER, AT(before_attempt)}, {INTEGER, AT(outcomes)}, {INTEGER, AT(status_classes)});
#undef AT
/* clang-format on */

static void write_texts(struct hg_wire *wire, const void *member)
{
    struct texts texts;
    memcpy(&texts, member, sizeof texts);
    struct hg_nest outer = hg_wire_open_array(wire, HG_PG_TEXT);
    for (size_t i = 0; i < texts.count; i++)
        hg_wire_text(wire, texts.items[i]);
    hg_wire_close(wire, outer);
}

static void write_member(struct hg_wire *wire, enum kind kind, const void *member)
{
    const struct hg_bytes *bytes = member;
    const char *const *text = member;
    switch (kind) {
    case BOOLEAN:
        hg_wire_boolean(wire, *(const bool *)member);
        break;
    case INTEGER:
        hg_wire_integer(wire, *(const int32_t *)member);
        break;
    case BIGINT:
    case SEQUENCE:
        hg_wire_bigint(wire, *(const int64_t *)member);
        break;
    case LIMIT:
        hg_wire_limit(wire, *(const size_t *)member);
        break;
    case ID:
        hg_wire_id(wire, member);
        break;
    case ID_POINTER:
        hg_wire_id(wire, *(const struct hg_id *const *)member);
        break;
    case BYTES:
        hg_wire_bytes(wire, HG_PG_BYTEA, bytes->data, bytes->size);
        break;
    case TEXT:
        hg_wire_text(wire, *text);
        break;
    case TEXT_AS_BYTES:
        hg_wire_bytes(wire, HG_PG_BYTEA, *text, strlen(*text));
        break;
    case TEXTS:
        write_texts(wire, member);
        break;
    }
}

struct hg_nest hg_shape_open(struct hg_wire *wire, struct hg_owner owner)
{
    struct hg_nest outer = hg_wire_open_composite(wire);
    hg_wire_integer(wire, owner.place);
    hg_wire_text(wire, owner.application);
    return outer;
}

void hg_shape_write(struct hg_wire *wire, const struct hg_shape *shape, struct hg_owner owner,
                    const void *structure)
{
    struct hg_nest outer = hg_shape_open(wire, owner);
    for (size_t i = 0; i < shape->count; i++) {
        struct member member = shape->members[i];
        if (member.kind == SEQUENCE && owner.has_message)
            hg_wire_bytes(wire, HG_PG_BIGINT, NULL, 0);
        else
            write_member(wire, member.kind, (const char *)structure + member.offset);
    }
    hg_wire_close(wire, outer);
}

/* Room for one row's texts, which arrive without a NUL, and for the pointers to its labels. */
struct room {
    char *texts, *next;
    const char **labels;
};

static const char *read_text(struct room *room, struct hg_bytes value)
{
    if (!value.data)
        return NULL;
    char *text = memcpy(room->next, value.data, value.size);
    text[value.size] = '\0';
    room->next += value.size + 1;
    return text;
}

static void read_texts(struct room *room, struct hg_reading *array, void *member)
{
    struct texts texts = {.count = hg_read_array(array)};
    texts.items = room->labels = hg_resize(room->labels, texts.count, sizeof(char *));
    for (size_t i = 0; i < texts.count; i++)
        room->labels[i] = read_text(room, hg_read_value(array));
    memcpy(member, &texts, sizeof texts);
}

static bool read_member(struct room *room, enum kind kind, struct hg_bytes value, void *member)
{
    struct hg_reading reading = {.rest = value};
    if (!value.data)
        return true;
    switch (kind) {
    case BOOLEAN:
        *(bool *)member = hg_read_number(&reading, 1);
        break;
    case INTEGER:
        *(int32_t *)member = (int32_t)hg_read_number(&reading, sizeof(int32_t));
        break;
    case BIGINT:
    case SEQUENCE:
        *(int64_t *)member = (int64_t)hg_read_number(&reading, sizeof(int64_t));
        break;
    case ID:
        for (size_t i = 0; i < sizeof(struct hg_id); i++)
            ((struct hg_id *)member)->bytes[i] = (uint8_t)hg_read_number(&reading, 1);
        break;
    case BYTES:
        *(struct hg_bytes *)member = value;
        break;
    case TEXT:
    case TEXT_AS_BYTES:
        *(const char **)member = read_text(room, value);
        break;
    case TEXTS:
        read_texts(room, &reading, member);
        break;
    case LIMIT:
    case ID_POINTER:
        return false;
    }
    return !reading.overrun;
}

static bool read_members(struct room *room, struct hg_reading *composite,
                         const struct hg_shape *shape, void *structure)
{
    for (size_t i = 0; i < shape->count; i++) {
        hg_read_number(composite, sizeof(Oid));
        if (!read_member(room, shape->members[i].kind, hg_read_value(composite),
                         (char *)structure + shape->members[i].offset))
            return false;
    }
    return !composite->overrun;
}

static struct hg_reading read_cell(const PGresult *result, int row, int column)
{
    if (row < 0 || column < 0 || PQgetisnull(result, row, column))
        return (struct hg_reading){0};
    return (struct hg_reading){
        .rest = {PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column)}};
}

static bool emit_row(const PGresult *result, int number, struct room *room, struct hg_call *call)
{
    static const struct member owner_members[] = {
        {INTEGER, offsetof(struct hg_owner, place)},
        {TEXT, offsetof(struct hg_owner, application)},
    };
    static const struct hg_shape owner_shape = {owner_members, HG_COUNT(owner_members)};

    struct hg_message message = {0};
    struct hg_delivery delivery = {0};
    struct hg_job job = {0};
    struct hg_attempt attempt = {0};
    struct hg_record record = {0};
    struct hg_key key = {0};
    struct hg_lane_summary lane = {0};
    struct hg_intake intake = {0};
    struct hg_row row = {0};
#define PART(name, shape)                   \
    {                                       \
#name, &(shape), &(name), &row.name \
    }
    const struct {
        const char *column;
        const struct hg_shape *shape;
        void *structure, *pointer;
    } parts[] = {
        PART(message, hg_message_shape), PART(delivery, hg_delivery_shape), PART(job, hg_job_shape),
        PART(attempt, hg_attempt_shape), PART(record, hg_record_shape),     PART(key, hg_key_shape),
        PART(lane, lane_shape),          PART(intake, intake_shape),
    };
#undef PART

    bool any = false;
    for (size_t i = 0; i < HG_COUNT(parts); i++) {
        struct hg_reading cell = read_cell(result, number, PQfnumber(result, parts[i].column));
        if (!cell.rest.data)
            continue;
        struct hg_owner owner = {0};
        if (hg_read_number(&cell, sizeof(int32_t)) != owner_shape.count + parts[i].shape->count ||
            !read_members(room, &cell, &owner_shape, &owner) ||
            !read_members(room, &cell, parts[i].shape, parts[i].structure))
            return false;
        memcpy(parts[i].pointer, &parts[i].structure, sizeof(void *));
        if (owner.place > 0)
            row.index = (size_t)owner.place - 1;
        if (owner.application)
            message.application = lane.application = owner.application;
        any = true;
    }
    if (any)
        call->emit(call, &row);
    return true;
}

bool hg_shape_emit(const PGresult *result, struct hg_call *call)
{
    struct room room = {0};
    bool sound = true;
    for (int row = 0; sound && row < PQntuples(result); row++) {
        size_t size = 0;
        for (int column = 0; column < PQnfields(result); column++)
            size += (size_t)PQgetlength(result, row, column);
        room.next = room.texts = hg_resize(room.texts, size, 1);
        sound = emit_row(result, row, &room, call);
    }
    free(room.texts);
    free(room.labels);
    return sound;
}

bool hg_shape_numbers(const PGresult *result, int64_t *numbers, size_t count)
{
    struct hg_reading array =
        read_cell(result, PQntuples(result) - 1, PQfnumber(result, "numbers"));
    bool sound = hg_read_array(&array) == count;
    for (size_t i = 0; sound && i < count; i++)
        sound = read_member(NULL, BIGINT, hg_read_value(&array), &numbers[i]);
    return sound && !array.overrun;
}
