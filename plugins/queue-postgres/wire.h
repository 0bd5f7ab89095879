/*
 * Postgres's binary format. A value is its length, or -1 for null, and then its bytes. The
 * arguments of a statement are written one after another into one buffer.
 */
#ifndef HG_POSTGRES_WIRE_H
#define HG_POSTGRES_WIRE_H

#include <hookgate/queue.h>

#define HG_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum hg_pg_type {
    HG_PG_BOOLEAN = 16,
    HG_PG_BYTEA = 17,
    HG_PG_BIGINT = 20,
    HG_PG_INTEGER = 23,
    HG_PG_TEXT = 25,
    HG_PG_TEXT_ARRAY = 1009,
    HG_PG_UUID = 2950,
    HG_PG_OWN = 16384, /* any type of the schema's: the server checks only built-in numbers */
};

/* The array or composite that is being written. */
struct hg_nest {
    size_t start;
    uint32_t count;
    bool composite;
};

/* A zeroed one is empty. */
struct hg_wire {
    char *data;
    size_t size, capacity;
    struct hg_nest nest;
};

void hg_wire_boolean(struct hg_wire *wire, bool value);
void hg_wire_integer(struct hg_wire *wire, int32_t value);
void hg_wire_bigint(struct hg_wire *wire, int64_t value);

/* A limit, as a bigint; SIZE_MAX becomes one that is just as surely never reached. */
void hg_wire_limit(struct hg_wire *wire, size_t value);

/* These three write NULL as null. */
void hg_wire_bytes(struct hg_wire *wire, enum hg_pg_type type, const void *data, size_t size);
void hg_wire_text(struct hg_wire *wire, const char *text);
void hg_wire_id(struct hg_wire *wire, const struct hg_id *id);

/* What is written until hg_wire_close() goes inside. An array that stays empty becomes null. */
struct hg_nest hg_wire_open_array(struct hg_wire *wire, enum hg_pg_type element);
struct hg_nest hg_wire_open_composite(struct hg_wire *wire);
void hg_wire_close(struct hg_wire *wire, struct hg_nest outer);

/* Bytes being read. Reading past their end yields zeros and nulls, and sets `overrun`. */
struct hg_reading {
    struct hg_bytes rest;
    bool overrun;
};

/* A big-endian number of `size` bytes. */
uint64_t hg_read_number(struct hg_reading *reading, size_t size);
struct hg_bytes hg_read_value(struct hg_reading *reading);

/* Reads the head of an array, and returns how many values follow. */
size_t hg_read_array(struct hg_reading *reading);

#endif
