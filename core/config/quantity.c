#include "config/quantity.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LARGEST_SIZE (INT64_C(1) << 50)

/* Each table runs from the largest unit to the smallest, and ends with a NULL name. */
struct unit {
    const char *name;
    int64_t worth;
};

static const struct unit time_units[] = {
    {"d", HG_DAY}, {"h", HG_HOUR}, {"m", HG_MINUTE}, {"s", HG_SECOND}, {"ms", 1}, {NULL, 0},
};

static const struct unit size_units[] = {
    {"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"B", 1}, {NULL, 0},
};

/* Units must fall from left to right, which refuses slips such as 5m5m. */
static bool parse(const char *text, const struct unit *unit, int64_t limit, int64_t *total)
{
    *total = 0;
    do {
        char *end;
        int64_t count = strtoimax(text, &end, 10);
        const char *name = end + (*end == ' ');
        size_t length = strcspn(name, "0123456789");

        while (unit->name && hg_text_after(name, unit->name) != name + length)
            unit++;
        if (!isdigit((unsigned char)*text) || !unit->name || count > (limit - *total) / unit->worth)
            return false;
        *total += count * unit->worth;
        text = name + length;
        unit++;
    } while (*text);
    return true;
}

static struct hg_quantity_text format(int64_t amount, const struct unit *unit)
{
    struct hg_quantity_text out = {"0"};

    for (size_t used = 0; amount > 0; amount %= unit->worth, unit++)
        if (amount >= unit->worth)
            used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%" PRId64 "%s",
                                     amount / unit->worth, unit->name);
    return out;
}

bool hg_duration_parse(const char *text, int64_t *duration_ms)
{
    if (strcmp(text, "forever") == 0) {
        *duration_ms = INT64_MAX;
        return true;
    }
    return parse(strcmp(text, "0") == 0 ? "0s" : text, time_units, HG_LONGEST_DURATION,
                 duration_ms);
}

struct hg_quantity_text hg_duration_format(int64_t duration_ms)
{
    if (duration_ms == INT64_MAX)
        return (struct hg_quantity_text){"forever"};

    /* People count the first two days in hours: 36h, not 1d12h. */
    return format(duration_ms, duration_ms < 2 * HG_DAY ? time_units + 1 : time_units);
}

bool hg_size_parse(const char *text, int64_t *size)
{
    if (!*text || text[strspn(text, "0123456789")])
        return parse(text, size_units, LARGEST_SIZE, size);
    *size = strtoimax(text, NULL, 10);
    return *size <= LARGEST_SIZE;
}

struct hg_quantity_text hg_size_format(int64_t size)
{
    return format(size, size_units);
}
