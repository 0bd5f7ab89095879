#include "cli/print.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

void hg_print_bytes(struct hg_bytes bytes)
{
    struct hg_buffer line = {0};

    hg_text_escape(&line, bytes);
    puts(line.data ? line.data : "");
    hg_buffer_clear(&line);
}

void hg_print_line(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *line = hg_format_list(format, arguments);
    va_end(arguments);
    hg_print_bytes((struct hg_bytes){line, strlen(line)});
    free(line);
}
