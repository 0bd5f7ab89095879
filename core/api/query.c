#include "api/query.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <string.h>
#include <strings.h>

char *hg_query_decode(struct hg_arena *arena, const char *text, size_t length)
{
    char *decoded = hg_arena_copy(arena, text, length);
    char *to = decoded;

    for (const char *from = decoded; *from; to++) {
        int high = *from == '%' ? OPENSSL_hexchar2int((unsigned char)from[1]) : -1;
        int low = high < 0 ? -1 : OPENSSL_hexchar2int((unsigned char)from[2]);

        if (low < 0 || high + low == 0) {
            *to = *from++;
        } else {
            *to = (char)(high << 4 | low);
            from += 3;
        }
    }
    *to = '\0';
    return decoded;
}

/* The next value of a parameter, from `*at` on; or NULL. An empty value is an absent one. */
static char *next_value(const struct hg_parameters *query, const char *name, const char **at)
{
    while (**at) {
        const char *pair = *at;
        size_t length = strcspn(pair, "&");
        const char *rest = hg_text_after(pair, name);
        const char *equals = memchr(pair, '=', length);

        *at += length + (pair[length] == '&');
        if (!rest || !equals || equals + 1 == pair + length)
            continue;
        if (rest == equals || *rest == '[' || strncasecmp(rest, "%5B", 3) == 0)
            return hg_query_decode(query->arena, equals + 1, length - (size_t)(equals + 1 - pair));
    }
    return NULL;
}

const char *hg_query_text(const struct hg_parameters *query, const char *name)
{
    const char *at = query->text;

    return next_value(query, name, &at);
}

const char *hg_query_words(const struct hg_parameters *query, const char *name)
{
    struct hg_parameters spaced = *query;
    char *text = hg_arena_text(query->arena, query->text);

    for (char *plus = text; (plus = strchr(plus, '+'));)
        *plus = ' ';
    spaced.text = text;
    return hg_query_text(&spaced, name);
}

struct hg_texts hg_query_list(const struct hg_parameters *query, const char *name)
{
    const char *at = query->text;
    const char **items = NULL;
    size_t count = 0;

    for (char *value; (value = next_value(query, name, &at));) {
        for (const char *item; (item = strsep(&value, ","));) {
            items = hg_arena_extend(query->arena, items, count, sizeof *items);
            items[count++] = item;
        }
    }
    return (struct hg_texts){items, count};
}

void hg_query_refuse(const struct hg_parameters *query, const char *name, const char *text)
{
    if (query->refusal->status != 0)
        return;
    hg_refuse_field(query->refusal, name, "%s", text);
    query->refusal->place = "query";
}

bool hg_query_flag(const struct hg_parameters *query, const char *name, bool fallback)
{
    const char *text = hg_query_text(query, name);

    if (text && (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0))
        return strcasecmp(text, "true") == 0;
    if (text)
        hg_query_refuse(query, name, "must be true or false");
    return fallback;
}

int64_t hg_query_integer(const struct hg_parameters *query, const char *name, int64_t minimum,
                         int64_t maximum, int64_t fallback)
{
    const char *text = hg_query_text(query, name);

    if (!text)
        return fallback;

    char *end;
    int64_t value = strtoll(text, &end, 10);
    if (!*end && value >= minimum && value <= maximum)
        return value;
    hg_query_refuse(query, name,
                    hg_arena_format(query->arena,
                                    "must be a whole number from %" PRId64 " to %" PRId64, minimum,
                                    maximum));
    return fallback;
}

int64_t hg_query_time(const struct hg_parameters *query, const char *name, int64_t fallback)
{
    const char *text = hg_query_text(query, name);
    int64_t time_ms;

    if (text && hg_clock_parse(text, &time_ms))
        return time_ms;
    if (text)
        hg_query_refuse(query, name, "must be a time such as 2025-03-18T12:00:00Z");
    return fallback;
}
