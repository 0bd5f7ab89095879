/* Tables of fields as JSON Schema, in the dialect of OpenAPI 3.1. */
#ifndef HG_API_SCHEMA_H
#define HG_API_SCHEMA_H

#include "catalog/field.h"

enum hg_schema_use {
    HG_SCHEMA_REQUEST,
    HG_SCHEMA_PATCH, /* a request in which nothing is required */
    HG_SCHEMA_REPLY,
};

/* Of one value that is not null. */
cJSON *hg_schema_of_field(const struct hg_field *field, enum hg_schema_use use);

cJSON *hg_schema_of_object(const struct hg_field *fields, enum hg_schema_use use);

/* Adds more fields to the schema of an object. It lets NULL pass. */
void hg_schema_extend(cJSON *schema, const struct hg_field *fields, enum hg_schema_use use);

#endif
