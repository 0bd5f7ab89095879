/*
 * Environment variables within a value: ${NAME}, ${NAME:-default} for one that is unset or empty,
 * and $${ for a literal ${. What a variable holds is never read as YAML, or expanded again.
 */
#ifndef HG_CONFIG_VARIABLES_H
#define HG_CONFIG_VARIABLES_H

#include "base/error.h"

/* Returns text for the caller to free, or NULL with an error that quotes only a variable's name. */
char *hg_variables_expand(const char *text, struct hg_error *error);

/* The length of the variable's name with which `text` begins, or 0. */
size_t hg_variables_name_length(const char *text);

#endif
