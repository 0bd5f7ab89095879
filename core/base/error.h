/* Why something failed, in words for a user. The caller owns one, zeroed, and clears it after use.
 */
#ifndef HG_BASE_ERROR_H
#define HG_BASE_ERROR_H

#include <hookgate/plugin.h>

struct hg_error {
    char *text;
};

/*
 * Sets the text, and returns false so that a function can end with `return hg_fail(...)`. The
 * arguments may include the old text, to wrap it.
 */
bool hg_fail(struct hg_error *error, const char *format, ...) HG_PRINTF(2, 3);

void hg_error_clear(struct hg_error *error);

#endif
