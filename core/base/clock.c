#include "base/clock.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static _Atomic int64_t correction;

static int64_t read_us(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

int64_t hg_clock_now(void)
{
    return read_us(CLOCK_REALTIME) / 1000 + atomic_load_explicit(&correction, memory_order_relaxed);
}

void hg_clock_follow(int64_t their_ms, int64_t asked)
{
    enum { TOLERANCE = 25 };
    int64_t now_ms = hg_clock_now();
    int64_t elapsed = hg_clock_monotonic() - asked;
    int64_t ours_ms = now_ms - elapsed / 2;

    /*
     * A difference that the round trip could explain is left, so that time does not jitter. The
     * trip ends after our own reading, since the thread may have been held up anywhere.
     */
    if (llabs(their_ms - ours_ms) > elapsed + TOLERANCE)
        correction += their_ms - ours_ms;
}

int64_t hg_clock_monotonic(void)
{
    return read_us(CLOCK_MONOTONIC) / 1000;
}

int64_t hg_clock_monotonic_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

struct hg_time_text hg_clock_format(int64_t time_ms)
{
    struct hg_time_text out = {"0000-00-00T00:00:00.000Z"};
    int milliseconds = (int)((time_ms % HG_SECOND + HG_SECOND) % HG_SECOND);
    time_t seconds = (time_t)((time_ms - milliseconds) / HG_SECOND);
    struct tm parts;

    gmtime_r(&seconds, &parts);
    size_t end = strftime(out.text, sizeof out.text, "%4Y-%m-%dT%H:%M:%S.", &parts);
    for (int unit = 100; unit > 0; unit /= 10)
        out.text[end++] = (char)('0' + milliseconds / unit % 10);
    return out;
}

bool hg_clock_parse(const char *text, int64_t *time_ms)
{
    static const int64_t year_0 = -719528 * HG_DAY, year_10000 = 2932897 * HG_DAY;
    struct tm parts = {0};
    const char *at = strptime(text, "%Y-%m-%d", &parts);

    if (!at || !*at || !strchr("Tt ", *at))
        return false;
    at = strptime(at + 1, "%H:%M:%S", &parts);
    if (!at)
        return false;

    int64_t fraction = 0;
    if (*at == '.') {
        at++;
        for (int64_t unit = 100; isdigit((unsigned char)*at); unit /= 10)
            fraction += (*at++ - '0') * unit;
    }
    if (*at)
        at = *at == 'z' ? at + 1 : strptime(at, "%z", &parts);
    if (!at || *at)
        return false;

    /* timegm() drops the offset, and moves a day that its month does not have into the next. */
    int64_t offset = parts.tm_gmtoff;
    int month = parts.tm_mon;
    *time_ms = (timegm(&parts) - offset) * HG_SECOND + fraction;
    return parts.tm_mon == month && *time_ms >= year_0 && *time_ms < year_10000;
}
