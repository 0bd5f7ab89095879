/* Bytes that grow at the end, always followed by a NUL. A zeroed buffer is empty, with NULL data.
 */
#ifndef HG_BASE_BUFFER_H
#define HG_BASE_BUFFER_H

#include <hookgate/plugin.h>

struct hg_buffer {
    char *data;
    size_t size;
    size_t capacity;
};

/* Makes room for `more` bytes, so that adding them does not move the data. */
void hg_buffer_reserve(struct hg_buffer *buffer, size_t more);

void hg_buffer_add(struct hg_buffer *buffer, const void *data, size_t size);
void hg_buffer_add_text(struct hg_buffer *buffer, const char *text);
void hg_buffer_format(struct hg_buffer *buffer, const char *format, ...) HG_PRINTF(2, 3);

/* Empties the buffer, and keeps its memory. */
void hg_buffer_rewind(struct hg_buffer *buffer);

/* Empties the buffer, and frees its memory. */
void hg_buffer_clear(struct hg_buffer *buffer);

#endif
