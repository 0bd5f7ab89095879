#include "base/log.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { LINES_A_PERIOD = 20, PERIOD = 10 * HG_SECOND, ALLOWANCES = 256 };

/* Formats are told apart by their address. Two that share an allowance take it from each other. */
struct allowance {
    const char *format;
    int64_t period_ends;
    unsigned lines;
    unsigned held_back;
};

static _Atomic enum hg_log_level threshold = HG_LOG_INFO;
static struct allowance allowances[ALLOWANCES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void hg_log_set_level(enum hg_log_level level)
{
    threshold = level;
}

/* Whether a line may be written; if so, `held_back` is how many like it were not. */
static bool allow(const char *format, unsigned *held_back)
{
    struct allowance *allowance = &allowances[(uintptr_t)format / sizeof(void *) % ALLOWANCES];
    int64_t now = hg_clock_monotonic();

    pthread_mutex_lock(&lock);
    if (allowance->format != format)
        *allowance = (struct allowance){.format = format};
    if (now >= allowance->period_ends) {
        allowance->period_ends = now + PERIOD;
        allowance->lines = 0;
    }
    bool allowed = allowance->lines < LINES_A_PERIOD;
    *held_back = allowance->held_back;
    allowance->lines += allowed;
    allowance->held_back = allowed ? 0 : allowance->held_back + 1;
    pthread_mutex_unlock(&lock);
    return allowed;
}

void hg_log_list(enum hg_log_level level, const char *source, const char *format, va_list arguments)
{
    static const char *const names[] = {"debug", "info", "warning", "error"};
    unsigned held_back = 0;

    /* Whoever asks for debug lines wants all of them. */
    if (level < threshold || (level > HG_LOG_DEBUG && !allow(format, &held_back)))
        return;

    struct hg_buffer line = {0};
    char *text = hg_format_list(format, arguments);

    hg_buffer_format(&line, "%s %s: ", hg_clock_format(hg_clock_now()).text,
                     names[HG_MIN(level, HG_LOG_ERROR)]);
    if (source)
        hg_buffer_format(&line, "%s: ", source);
    hg_text_escape(&line, (struct hg_bytes){text, strlen(text)});
    if (held_back > 0)
        hg_buffer_format(&line, " (and %u more like this)", held_back);
    hg_buffer_add_text(&line, "\n");
    fputs(line.data, stderr);
    hg_buffer_clear(&line);
    free(text);
}

void hg_log(enum hg_log_level level, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    hg_log_list(level, NULL, format, arguments);
    va_end(arguments);
}
