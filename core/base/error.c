#include "base/error.h"

#include "base/memory.h"

bool hg_fail(struct hg_error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = hg_format_list(format, arguments);
    va_end(arguments);
    free(error->text);
    error->text = text;
    return false;
}

void hg_error_clear(struct hg_error *error)
{
    free(error->text);
    error->text = NULL;
}
