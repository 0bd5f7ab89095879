/*
 * A composite is its number of members, then each one's type and value. An array is its number of
 * dimensions, a flag, its element type, the length and lower bound of each dimension, then its
 * values. Lengths and counts are filled in when the nest is closed.
 */
#include "queue-postgres/wire.h"

#include "common/allocate.h"

#include <string.h>

enum { WORD = 4, ARRAY_COUNT_AT = 4 * WORD };
#define NULL_LENGTH UINT32_MAX

static char *extend(struct hg_wire *wire, size_t more)
{
    if (wire->size + more > wire->capacity) {
        wire->capacity = 2 * (wire->size + more);
        wire->data = hg_resize(wire->data, wire->capacity, 1);
    }
    wire->size += more;
    return wire->data + wire->size - more;
}

static void set_number(char *at, uint64_t number, size_t size)
{
    for (size_t i = size; i-- > 0; number >>= 8)
        at[i] = (char)(number & 0xff);
}

static void add_word(struct hg_wire *wire, uint64_t word)
{
    set_number(extend(wire, WORD), word, WORD);
}

static void begin_value(struct hg_wire *wire, enum hg_pg_type type, size_t length)
{
    wire->nest.count++;
    if (wire->nest.composite)
        add_word(wire, type);
    add_word(wire, length);
}

static void add_number(struct hg_wire *wire, enum hg_pg_type type, int64_t number, size_t size)
{
    begin_value(wire, type, size);
    set_number(extend(wire, size), (uint64_t)number, size);
}

void hg_wire_boolean(struct hg_wire *wire, bool value)
{
    add_number(wire, HG_PG_BOOLEAN, value, 1);
}

void hg_wire_integer(struct hg_wire *wire, int32_t value)
{
    add_number(wire, HG_PG_INTEGER, value, sizeof value);
}

void hg_wire_bigint(struct hg_wire *wire, int64_t value)
{
    add_number(wire, HG_PG_BIGINT, value, sizeof value);
}

void hg_wire_limit(struct hg_wire *wire, size_t value)
{
    hg_wire_bigint(wire, value < INT32_MAX ? (int64_t)value : INT32_MAX);
}

void hg_wire_bytes(struct hg_wire *wire, enum hg_pg_type type, const void *data, size_t size)
{
    begin_value(wire, type, data ? size : NULL_LENGTH);
    if (data)
        memcpy(extend(wire, size), data, size);
}

void hg_wire_text(struct hg_wire *wire, const char *text)
{
    hg_wire_bytes(wire, HG_PG_TEXT, text, text ? strlen(text) : 0);
}

void hg_wire_id(struct hg_wire *wire, const struct hg_id *id)
{
    hg_wire_bytes(wire, HG_PG_UUID, id, sizeof *id);
}

static struct hg_nest open_nest(struct hg_wire *wire, enum hg_pg_type type, bool composite)
{
    begin_value(wire, type, NULL_LENGTH);
    struct hg_nest outer = wire->nest;
    wire->nest = (struct hg_nest){.start = wire->size - WORD, .composite = composite};
    return outer;
}

struct hg_nest hg_wire_open_array(struct hg_wire *wire, enum hg_pg_type element)
{
    struct hg_nest outer =
        open_nest(wire, element == HG_PG_TEXT ? HG_PG_TEXT_ARRAY : HG_PG_OWN, false);
    const uint32_t head[] = {1, 0, element, 0, 1};
    for (size_t i = 0; i < HG_COUNT(head); i++)
        add_word(wire, head[i]);
    return outer;
}

struct hg_nest hg_wire_open_composite(struct hg_wire *wire)
{
    struct hg_nest outer = open_nest(wire, HG_PG_OWN, true);
    add_word(wire, 0);
    return outer;
}

void hg_wire_close(struct hg_wire *wire, struct hg_nest outer)
{
    struct hg_nest nest = wire->nest;
    char *start = wire->data + nest.start;
    if (nest.count == 0) {
        wire->size = nest.start + WORD;
    } else {
        set_number(start, wire->size - nest.start - WORD, WORD);
        set_number(start + (nest.composite ? WORD : ARRAY_COUNT_AT), nest.count, WORD);
    }
    wire->nest = outer;
}

static struct hg_bytes take(struct hg_reading *reading, size_t size)
{
    struct hg_bytes rest = reading->rest;
    if (!rest.data || size > rest.size) {
        reading->overrun = true;
        return (struct hg_bytes){0};
    }
    reading->rest = (struct hg_bytes){(const char *)rest.data + size, rest.size - size};
    return (struct hg_bytes){rest.data, size};
}

uint64_t hg_read_number(struct hg_reading *reading, size_t size)
{
    struct hg_bytes bytes = take(reading, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | ((const uint8_t *)bytes.data)[i];
    return number;
}

struct hg_bytes hg_read_value(struct hg_reading *reading)
{
    size_t length = hg_read_number(reading, WORD);
    return length == NULL_LENGTH ? (struct hg_bytes){0} : take(reading, length);
}

size_t hg_read_array(struct hg_reading *reading)
{
    if (!reading->rest.data || hg_read_number(reading, WORD) == 0)
        return 0;
    take(reading, 2 * (size_t)WORD);
    size_t count = hg_read_number(reading, WORD);
    take(reading, WORD);
    reading->overrun |= count > reading->rest.size / WORD;
    return reading->overrun ? 0 : count;
}
