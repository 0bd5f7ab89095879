/* What is kept of a receiver's reply, gathered from the lines and pieces that libcurl hands over.
 */
#ifndef HG_NET_RESPONSE_H
#define HG_NET_RESPONSE_H

#include "base/buffer.h"

enum { HG_RESPONSE_HEAD_LIMIT = 128 * 1024 };

/* Zeroed, it is ready for use. */
struct hg_response {
    bool whole;    /* the caller's to set: all of the body that is read is kept */
    bool answered; /* a final status line and all its headers have come */
    int status;
    int64_t retry_after_ms;
    struct hg_buffer location, body;
    size_t head_size, body_size; /* as received */
};

/* Each returns false when the reply is not worth reading further. */
bool hg_response_add_line(struct hg_response *response, const char *line, size_t size);
bool hg_response_add_body(struct hg_response *response, const char *data, size_t size);

void hg_response_clear(struct hg_response *response);

/* The wait that a Retry-After value asks for: 0 for junk or the past, and a year at most. */
int64_t hg_response_retry_after(const char *value, int64_t now_ms);

#endif
