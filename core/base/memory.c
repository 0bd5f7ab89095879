#include "base/memory.h"

#include <stdio.h>
#include <string.h>

void hg_out_of_memory(void)
{
    fputs("hookgate: out of memory\n", stderr);
    abort();
}

void *hg_must(void *allocated)
{
    if (!allocated)
        hg_out_of_memory();
    return allocated;
}

void *hg_allocate(size_t size)
{
    return hg_must(calloc(1, HG_MAX(size, 1)));
}

void *hg_resize(void *memory, size_t count, size_t size)
{
    return hg_must(reallocarray(memory, HG_MAX(count, 1), size));
}

char *hg_copy_text(const char *text)
{
    return hg_must(strdup(text));
}

char *hg_format_list(const char *format, va_list arguments)
{
    char *text;

    if (vasprintf(&text, format, arguments) < 0)
        hg_out_of_memory();
    return text;
}

char *hg_format(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = hg_format_list(format, arguments);
    va_end(arguments);
    return text;
}
