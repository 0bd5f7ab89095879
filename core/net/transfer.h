/* One POST as a connection sees it: what to send, how far it has got, and how it ended. No I/O. */
#ifndef HG_NET_TRANSFER_H
#define HG_NET_TRANSFER_H

#include "net/post.h"
#include "net/response.h"

#include <sys/queue.h>

enum hg_transfer_end {
    HG_TRANSFER_GOING,
    HG_TRANSFER_REPLIED,     /* a final status came, and nothing more will be read */
    HG_TRANSFER_UNCONNECTED, /* another address may do better */
    HG_TRANSFER_DECLINED,    /* the receiver certainly has not acted on it */
    HG_TRANSFER_DROPPED,     /* a kept connection closed before any reply */
    HG_TRANSFER_FAILED,
};

/* What is known of one try. Zeroed, it has not begun. */
struct hg_progress {
    bool on_kept;   /* its connection has carried others */
    bool begun;     /* its head has gone to the connection's output */
    size_t taken;   /* and so much of its body */
    bool unflushed; /* some of that has yet to reach the socket */
    bool unwanted;  /* no more of it can be sent */
    bool announced; /* `answered` has been called */
    int32_t stream; /* on HTTP/2 */
    enum hg_transfer_end end;
    enum hg_outcome outcome; /* once it has ended */
};

struct hg_transfer {
    /* Neither is called from within a call that the transfer's owner makes. */
    void (*answered)(struct hg_transfer *transfer); /* it goes on after the reply's headers */
    void (*ended)(struct hg_transfer *transfer);

    const struct hg_url *url;
    const struct hg_identity *identity; /* or NULL */
    struct hg_bytes body;
    struct hg_buffer headers; /* as in a POST, and lacking only Host and Content-Length */
    struct hg_buffer peer;    /* its origin and credentials: names the connections it may use */

    struct hg_channel *channel; /* while one carries it */
    TAILQ_ENTRY(hg_transfer) link;
    struct hg_progress progress;
    struct hg_response response;
    struct hg_buffer note;
};

/* Takes a zeroed transfer, or one that has ended. */
void hg_transfer_prepare(struct hg_transfer *transfer, const struct hg_post *post);

/* Forgets a try, to make another. */
void hg_transfer_rewind(struct hg_transfer *transfer);

void hg_transfer_clear(struct hg_transfer *transfer);

/* Steps through the headers. `header` is zeroed at first; neither part ends in a NUL. */
struct hg_transfer_header {
    struct hg_bytes name, value;
    size_t next;
};
bool hg_transfer_next_header(const struct hg_transfer *transfer, struct hg_transfer_header *header);

/* Gives the next piece of the body, of up to `most` bytes, for the connection's output. */
struct hg_bytes hg_transfer_take(struct hg_transfer *transfer, size_t most);

/* Whether all of its body has reached the socket. */
bool hg_transfer_is_sent(const struct hg_transfer *transfer);

/* Whether the receiver accepted it early, and can still be sent the rest. */
bool hg_transfer_owes_body(const struct hg_transfer *transfer);

/*
 * Each ends it, unless it has ended. Once a reply's headers have come, the status alone decides:
 * nothing in the body can undo it, so a failure is then the same as hg_transfer_complete().
 */
void hg_transfer_complete(struct hg_transfer *transfer);
void hg_transfer_fail(struct hg_transfer *transfer, enum hg_transfer_end end,
                      enum hg_outcome outcome, const char *format, ...) HG_PRINTF(4, 5);

/* The failures that either protocol can meet. */
void hg_transfer_fail_as_cut(struct hg_transfer *transfer);
void hg_transfer_fail_as_malformed(struct hg_transfer *transfer);
void hg_transfer_fail_as_oversized(struct hg_transfer *transfer);

#endif
