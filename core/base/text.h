/* Small judgements about text. */
#ifndef HG_BASE_TEXT_H
#define HG_BASE_TEXT_H

#include "base/buffer.h"

/* Either may be NULL, which equals only NULL. */
bool hg_text_equal(const char *a, const char *b);

/* What follows `prefix` in `text`, or NULL if it does not begin so. */
const char *hg_text_after(const char *text, const char *prefix);

enum { HG_NAME_LIMIT = 256 };
#define HG_NAME_RULE "1 to 256 letters, digits, '-', '_' and '.'"

/* Whether it keeps that rule, as a uid or an event type must. It takes NULL. */
bool hg_text_is_name(const char *text, bool may_end_in_star);

/* The length of the well-formed UTF-8 character at `data`, or 0 if there is none. */
size_t hg_text_character(const char *data, size_t size);

/* Appends any bytes as valid UTF-8, with U+FFFD for each NUL and each byte that is not. */
void hg_text_mend(struct hg_buffer *out, struct hg_bytes bytes);

/* Appends any bytes as text that is safe on one line of a terminal or a log. */
void hg_text_escape(struct hg_buffer *out, struct hg_bytes bytes);

/* Writes 2 * size lower-case digits and a NUL. */
void hg_text_hex(char *out, const void *data, size_t size);

/* Finds the known word nearest to a mistyped one: set `word`, offer each, then read `best`. */
struct hg_nearest {
    const char *word;
    const char *best;
    size_t distance;
};
void hg_nearest_offer(struct hg_nearest *nearest, const char *known);

#endif
