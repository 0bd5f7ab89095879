#include "signer-rfc9421/dictionary.h"

#include <string.h>

/* The first `wanted` that is not within a string, or else `end`. */
static const char *seek(const char *at, const char *end, char wanted)
{
    for (bool quoted = false; at < end && (quoted || *at != wanted); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (quoted && *at == '\\' && at + 1 < end)
            at++;
    }
    return at;
}

static struct hg_bytes trimmed(const char *from, const char *to)
{
    while (from < to && (*from == ' ' || *from == '\t'))
        from++;
    while (from < to && (to[-1] == ' ' || to[-1] == '\t'))
        to--;
    return (struct hg_bytes){from, (size_t)(to - from)};
}

bool hg_dictionary_next(struct hg_bytes *list, char separator, struct hg_bytes *key,
                        struct hg_bytes *value)
{
    if (list->size == 0)
        return false;

    const char *start = list->data, *end = start + list->size;
    const char *stop = seek(start, end, separator), *sign = seek(start, stop, '=');

    *key = trimmed(start, sign);
    *value = trimmed(sign + (sign < stop), stop);
    *list = trimmed(stop + (stop < end), end);
    return true;
}

struct hg_bytes hg_dictionary_find(struct hg_bytes list, char separator, struct hg_bytes key)
{
    struct hg_bytes found = {0}, name, value;

    while (hg_dictionary_next(&list, separator, &name, &value))
        if (name.size == key.size && memcmp(name.data, key.data, key.size) == 0)
            found = value;
    return found;
}

struct hg_bytes hg_dictionary_base64(struct hg_bytes value)
{
    const char *text = value.data;

    if (value.size < 2 || text[0] != ':' || text[value.size - 1] != ':')
        return (struct hg_bytes){"", 0};
    return (struct hg_bytes){text + 1, value.size - 2};
}
