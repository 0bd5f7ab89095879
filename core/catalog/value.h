/* Whether one value of a request suits its field. */
#ifndef HG_CATALOG_VALUE_H
#define HG_CATALOG_VALUE_H

#include "catalog/field.h"

/* It does not look into an object's members. */
bool hg_value_check(const struct hg_view *view, const struct hg_field *field, const cJSON *value,
                    struct hg_refusal *refusal);

/* A URL as it may be shown, which the caller frees. */
char *hg_value_shown_url(const char *url);

/* It takes NULL for a URL that has none. */
bool hg_value_url_has_credentials(const char *url);

#endif
