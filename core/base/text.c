#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

bool hg_text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *hg_text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool hg_text_is_name(const char *text, bool may_end_in_star)
{
    size_t length = 0;

    while (text &&
           (isalnum((unsigned char)text[length]) || (text[length] && strchr("-_.", text[length]))))
        length++;
    if (text && may_end_in_star && text[length] == '*')
        length++;
    return length > 0 && length <= HG_NAME_LIMIT && !text[length];
}

size_t hg_text_character(const char *data, size_t size)
{
    static const uint32_t shortest_form[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)data;

    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);

    if (length > size)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < shortest_form[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void hg_text_mend(struct hg_buffer *out, struct hg_bytes bytes)
{
    const char *data = bytes.data;

    hg_buffer_reserve(out, bytes.size);
    for (size_t at = 0; at < bytes.size;) {
        size_t length = data[at] ? hg_text_character(data + at, bytes.size - at) : 0;

        if (length > 0)
            hg_buffer_add(out, data + at, length);
        else
            hg_buffer_add_text(out, "\xef\xbf\xbd");
        at += HG_MAX(length, 1);
    }
}

/* C0 and C1 controls and DEL: terminals act on all of them. */
static bool is_control(const unsigned char *character)
{
    return character[0] < 0x20 || character[0] == 0x7f ||
           (character[0] == 0xc2 && character[1] < 0xa0);
}

void hg_text_escape(struct hg_buffer *out, struct hg_bytes bytes)
{
    const unsigned char *data = bytes.data;

    hg_buffer_reserve(out, bytes.size);
    for (size_t at = 0; at < bytes.size;) {
        size_t length = hg_text_character((const char *)data + at, bytes.size - at);

        if (length > 0 && !is_control(data + at)) {
            hg_buffer_add(out, data + at, length);
            at += length;
        } else if (data[at] == '\n') {
            hg_buffer_add_text(out, "\\n");
            at++;
        } else {
            hg_buffer_format(out, "\\x%02x", data[at++]);
        }
    }
}

void hg_text_hex(char *out, const void *data, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = data;

    for (size_t i = 0; i < size; i++) {
        *out++ = digits[bytes[i] >> 4];
        *out++ = digits[bytes[i] & 0xf];
    }
    *out = '\0';
}

/* Levenshtein's, blind to letter case, over no more than the start of each word. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { COMPARED = 64 };
    size_t a_length = strnlen(a, COMPARED);
    size_t b_length = strnlen(b, COMPARED);
    size_t row[COMPARED + 1];

    for (size_t j = 0; j <= COMPARED; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 0; j < b_length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            size_t replaced = diagonal + differ;
            size_t skipped = HG_MIN(row[j], row[j + 1]) + 1;

            diagonal = row[j + 1];
            row[j + 1] = HG_MIN(replaced, skipped);
        }
    }
    return row[b_length];
}

void hg_nearest_offer(struct hg_nearest *nearest, const char *known)
{
    size_t distance = edit_distance(nearest->word, known);

    if (!nearest->best || distance < nearest->distance) {
        nearest->best = known;
        nearest->distance = distance;
    }
}
