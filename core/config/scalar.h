/* The types of <hookgate/plugin.h>: what text each accepts, and what value it gives. */
#ifndef HG_CONFIG_SCALAR_H
#define HG_CONFIG_SCALAR_H

#include "base/error.h"

/*
 * Fills in the rest of `value` from its text. The error is the end of a sentence about the text,
 * such as "is not a whole number", and does not quote it.
 */
bool hg_scalar_parse(const struct hg_option *option, struct hg_value *value,
                     struct hg_error *error);

#endif
