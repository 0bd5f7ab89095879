/* Durations and sizes as people write them: whole numbers with units, such as 1h30m or 512KiB. */
#ifndef HG_CONFIG_QUANTITY_H
#define HG_CONFIG_QUANTITY_H

#include "base/clock.h"

/* No finite duration is longer, so a sum of a few times and durations cannot overflow. */
#define HG_LONGEST_DURATION (36500 * HG_DAY)

struct hg_quantity_text {
    char text[48];
};

/* In milliseconds; `forever` is INT64_MAX. Only 0 may go without a unit. */
bool hg_duration_parse(const char *text, int64_t *duration_ms);
struct hg_quantity_text hg_duration_format(int64_t duration_ms);

/* In bytes, which is also what a number with no unit counts. */
bool hg_size_parse(const char *text, int64_t *size);
struct hg_quantity_text hg_size_format(int64_t size);

#endif
