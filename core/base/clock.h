/* Time, in milliseconds, and its RFC 3339 spelling. */
#ifndef HG_BASE_CLOCK_H
#define HG_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define HG_SECOND INT64_C(1000)
#define HG_MINUTE (60 * HG_SECOND)
#define HG_HOUR (60 * HG_MINUTE)
#define HG_DAY (24 * HG_HOUR)

/* Since the Unix epoch. It may step. */
int64_t hg_clock_now(void);

/*
 * Makes hg_clock_now() agree with another clock, which read `their_ms` at some moment since the
 * monotonic time `asked`. Nodes follow their shared queue's clock this way.
 */
void hg_clock_follow(int64_t their_ms, int64_t asked);

/* Since some moment in the past. It never steps. */
int64_t hg_clock_monotonic(void);
int64_t hg_clock_monotonic_us(void);

struct hg_time_text {
    char text[sizeof "2025-03-18T12:00:00.000Z"];
};

/* For times in the years 0 to 9999. */
struct hg_time_text hg_clock_format(int64_t time_ms);

/* Reads RFC 3339, within those years in UTC. A time with no offset is in UTC. */
bool hg_clock_parse(const char *text, int64_t *time_ms);

#endif
