/* What is kept of a receiver's reply, on either protocol. */
#ifndef HG_NET_RESPONSE_H
#define HG_NET_RESPONSE_H

#include "base/buffer.h"

enum { HG_RESPONSE_HEAD_LIMIT = 64 * 1024 };

/* Zeroed, it is ready for use. */
struct hg_response {
    bool whole; /* the caller's to set: all of the body that is read is kept */
    int status; /* 0 until a final status line and all its headers have come */
    int64_t retry_after_ms;
    struct hg_buffer location, body;
    size_t head_size, body_size; /* as received */
};

/* Trailers are passed over. */
void hg_response_add_header(struct hg_response *response, struct hg_bytes name,
                            struct hg_bytes value);

/* Ends an interim head or the final one. Returns false if the status can be neither's. */
bool hg_response_end_head(struct hg_response *response, int status);

/* Each returns false when the reply is not worth reading further. */
bool hg_response_count_head(struct hg_response *response, size_t size);
bool hg_response_add_body(struct hg_response *response, const void *data, size_t size);

/* Forgets all but `whole`. */
void hg_response_clear(struct hg_response *response);

/* The wait that a Retry-After value asks for: 0 for junk or the past, and a year at most. */
int64_t hg_response_retry_after(const char *value, int64_t now_ms);

#endif
