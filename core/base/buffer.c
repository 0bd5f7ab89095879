#include "base/buffer.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_CAPACITY = 256 };

void hg_buffer_reserve(struct hg_buffer *buffer, size_t more)
{
    size_t needed = buffer->size + more + 1;

    if (buffer->data && needed <= buffer->capacity)
        return;
    buffer->capacity = HG_MAX(needed, HG_MAX(buffer->capacity * 2, FIRST_CAPACITY));
    buffer->data = hg_resize(buffer->data, buffer->capacity, 1);
    buffer->data[buffer->size] = '\0';
}

void hg_buffer_add(struct hg_buffer *buffer, const void *data, size_t size)
{
    hg_buffer_reserve(buffer, size);
    if (size > 0)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void hg_buffer_add_text(struct hg_buffer *buffer, const char *text)
{
    hg_buffer_add(buffer, text, strlen(text));
}

void hg_buffer_format(struct hg_buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = hg_format_list(format, arguments);
    va_end(arguments);
    hg_buffer_add_text(buffer, text);
    free(text);
}

void hg_buffer_rewind(struct hg_buffer *buffer)
{
    buffer->size = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void hg_buffer_clear(struct hg_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct hg_buffer){0};
}
