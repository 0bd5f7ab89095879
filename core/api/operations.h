/* What the OpenAPI document says of each handler, beyond what the table of routes tells. */
#ifndef HG_API_OPERATIONS_H
#define HG_API_OPERATIONS_H

#include "api/handlers.h"
#include "catalog/field.h"

/* A kind of object: a table that the gateway works from, and those that are added to it by hand. */
struct hg_shape {
    const char *name;
    const struct hg_field *fields[4];
};

struct hg_operation {
    hg_handler *handle;
    const char *summary;
    int statuses[2];              /* of success */
    const struct hg_shape *reply; /* or NULL for an object that is not described, or with a 204 */
    bool paged;                   /* the reply is a list of those */
    const struct hg_shape *body;
    const struct hg_field *query[3];
};

/* Or NULL. */
const struct hg_operation *hg_operation_find(hg_handler *handle);

/* What a list takes and gives. */
extern const struct hg_field hg_page_parameters[], hg_page_fields[];

#endif
