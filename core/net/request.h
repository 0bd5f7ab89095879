/* Reads one HTTP/1.x request after another from bytes that arrive in any pieces. No I/O. */
#ifndef HG_NET_REQUEST_H
#define HG_NET_REQUEST_H

#include "base/buffer.h"
#include "net/server.h"

enum hg_request_step {
    HG_REQUEST_MORE,      /* the request goes on */
    HG_REQUEST_HEAD,      /* the headers have ended */
    HG_REQUEST_END,       /* the request is whole */
    HG_REQUEST_MALFORMED, /* `fault` says how */
    HG_REQUEST_OVERSIZED, /* the request line and headers pass HG_REQUEST_HEAD_LIMIT */
};

struct hg_request {
    /* Known from HG_REQUEST_HEAD on. */
    const char *method, *path, *query;
    uint64_t length; /* as declared; 0 if the body is chunked */
    bool chunked, keep_alive, expects_continue;

    struct hg_bytes piece; /* the part of the body that the last read found, within its input */
    const char *fault;
};

struct hg_request *hg_request_new(void);
void hg_request_free(struct hg_request *request);

/* Forgets the request, to read the next. */
void hg_request_rewind(struct hg_request *request);

/* Takes bytes from the front of `input`, which is not empty, until it has something to report. */
enum hg_request_step hg_request_read(struct hg_request *request, struct hg_bytes *input);

bool hg_request_next_header(const struct hg_request *request, struct hg_header *header);
const char *hg_request_header(const struct hg_request *request, const char *name);

/* The reason phrase of a status, or "". */
const char *hg_request_status_text(int status);

#endif
