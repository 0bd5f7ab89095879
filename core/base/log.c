#include "base/log.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { LINES_A_PERIOD = 20, PERIOD = 10 * HG_SECOND, ALLOWANCES = 256 };

/* Formats are told apart by their address. */
struct allowance {
    const char *format;
    int64_t period_ends;
    unsigned lines;
    unsigned held_back;
};

struct line {
    struct hg_time_text time;
    const char *level, *source;
    struct hg_bytes text;
    unsigned held_back;
};

static _Atomic enum hg_log_level threshold = HG_LOG_INFO;
static _Atomic enum hg_log_format layout = HG_LOG_TEXT;
static struct allowance allowances[ALLOWANCES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void hg_log_set_level(enum hg_log_level level)
{
    threshold = level;
}

void hg_log_set_format(enum hg_log_format format)
{
    layout = format;
}

/* Once all are taken, a new format shares one. */
static struct allowance *allowance_of(const char *format)
{
    struct allowance *allowance = NULL;

    for (size_t i = 0; i < ALLOWANCES; i++) {
        allowance = &allowances[((uintptr_t)format / sizeof(void *) + i) % ALLOWANCES];
        if (!allowance->format)
            allowance->format = format;
        if (allowance->format == format)
            break;
    }
    return allowance;
}

/* Whether a line may be written; if so, `held_back` is how many like it were not. */
static bool allow(const char *format, unsigned *held_back)
{
    int64_t now = hg_clock_monotonic();

    pthread_mutex_lock(&lock);
    struct allowance *allowance = allowance_of(format);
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

static void write_text(struct hg_buffer *out, const struct line *line)
{
    hg_buffer_format(out, "%s %s: ", line->time.text, line->level);
    if (line->source)
        hg_buffer_format(out, "%s: ", line->source);
    hg_text_escape(out, line->text);
    if (line->held_back > 0)
        hg_buffer_format(out, " (and %u more like this)", line->held_back);
}

static void write_json(struct hg_buffer *out, const struct line *line)
{
    struct hg_arena arena = {0};
    cJSON *object = cJSON_CreateObject();

    hg_json_set_text(object, "time", line->time.text);
    hg_json_set_text(object, "level", line->level);
    if (line->source)
        hg_json_set_text(object, "source", line->source);
    hg_json_set(object, "message", hg_json_mended(line->text));
    if (line->held_back > 0)
        hg_json_set_integer(object, "suppressed", line->held_back);
    hg_buffer_add_text(out, hg_json_print(&arena, object).data);
    cJSON_Delete(object);
    hg_arena_clear(&arena);
}

void hg_log_list(enum hg_log_level level, const char *source, const char *format, va_list arguments)
{
    static const char *const names[] = {"debug", "info", "warning", "error"};
    unsigned held_back = 0;

    /* Whoever asks for debug lines wants all of them. */
    if (level < threshold || (level > HG_LOG_DEBUG && !allow(format, &held_back)))
        return;

    char *text = hg_format_list(format, arguments);
    struct line line = {hg_clock_format(hg_clock_now()),
                        names[HG_MIN(level, HG_LOG_ERROR)],
                        source,
                        {text, strlen(text)},
                        held_back};
    struct hg_buffer out = {0};

    (layout == HG_LOG_JSON ? write_json : write_text)(&out, &line);
    hg_buffer_add_text(&out, "\n");
    fputs(out.data, stderr);
    hg_buffer_clear(&out);
    free(text);
}

void hg_log(enum hg_log_level level, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    hg_log_list(level, NULL, format, arguments);
    va_end(arguments);
}
