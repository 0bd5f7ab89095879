/*
 * One line on standard error for each event, from any thread. Control characters are escaped, so
 * users' text cannot forge a line. A format that repeats too often is held back and counted.
 */
#ifndef HG_BASE_LOG_H
#define HG_BASE_LOG_H

#include <hookgate/plugin.h>
#include <stdarg.h>

enum hg_log_format { HG_LOG_TEXT, HG_LOG_JSON };

/* Lines below the level are dropped. At first it is HG_LOG_INFO, and the format is text. */
void hg_log_set_level(enum hg_log_level level);
void hg_log_set_format(enum hg_log_format format);

void hg_log(enum hg_log_level level, const char *format, ...) HG_PRINTF(2, 3);

/* `source`, if not NULL, is named before the text. */
void hg_log_list(enum hg_log_level level, const char *source, const char *format, va_list arguments)
    HG_PRINTF(3, 0);

#endif
