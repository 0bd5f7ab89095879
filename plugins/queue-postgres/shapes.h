/* The structures of <hookgate/queue.h>, to and from the composite types of 002-shapes.sql. */
#ifndef HG_POSTGRES_SHAPES_H
#define HG_POSTGRES_SHAPES_H

#include "queue-postgres/wire.h"

#include <libpq-fe.h>

struct hg_shape;

extern const struct hg_shape hg_message_shape, hg_delivery_shape, hg_job_shape, hg_attempt_shape,
    hg_record_shape, hg_key_shape, hg_erasure_shape, hg_query_shape;

/* Whose something is: the two members with which every composite begins. */
struct hg_owner {
    int32_t place;
    const char *application;
    bool has_message; /* so that sequences are written as null */
};

struct hg_nest hg_shape_open(struct hg_wire *wire, struct hg_owner owner);
void hg_shape_write(struct hg_wire *wire, const struct hg_shape *shape, struct hg_owner owner,
                    const void *structure);

/* Emits the rows of a result. Returns false if one does not have the shape that it should. */
bool hg_shape_emit(const PGresult *result, struct hg_call *call);

/* Reads the `numbers` of a result's last row. Returns false unless there are just `count`. */
bool hg_shape_numbers(const PGresult *result, int64_t *numbers, size_t count);

#endif
