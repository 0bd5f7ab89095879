/* A connected socket, plain or under TLS, that calls back when it is worth trying again. */
#ifndef HG_NET_STREAM_H
#define HG_NET_STREAM_H

#include "base/loop.h"

#include <openssl/ssl.h>
#include <stdbool.h>
#include <sys/types.h>

struct hg_stream {
    struct event *event;
    short awaited;
    int socket;
    SSL *tls;            /* or NULL */
    unsigned long fault; /* the error of OpenSSL that ended it, or 0 */
};

/* Takes over the socket, and `tls`, which is NULL for plain bytes. */
void hg_stream_open(struct hg_stream *stream, struct event_base *loop, int socket, SSL *tls,
                    event_callback_fn ready, void *context);
void hg_stream_close(struct hg_stream *stream);

/* Each returns the bytes moved; or 0, and calls back later; or -1 when the stream has ended. */
ssize_t hg_stream_read(struct hg_stream *stream, void *data, size_t size);
ssize_t hg_stream_write(struct hg_stream *stream, const void *data, size_t size);

/* While it is corked, the kernel joins what is written into full segments. */
void hg_stream_cork(struct hg_stream *stream, bool corked);

/* Returns 1 once the handshake is done, or else as a read does. A read does it too. */
ssize_t hg_stream_shake_hands(struct hg_stream *stream);

/* Whether OpenSSL has read ahead. The socket will not announce that. */
bool hg_stream_has_input(const struct hg_stream *stream);

/* Calls back when the socket has input, and when it has room, if `writing` waits for that. */
void hg_stream_await_both(struct hg_stream *stream, bool writing);

/* Calls back when there is something to read. */
void hg_stream_await_input(struct hg_stream *stream);

/* Stops calling back. */
void hg_stream_rest(struct hg_stream *stream);

/* Tells the peer that no more will be written. What is read afterwards is fit only to discard. */
void hg_stream_end_output(struct hg_stream *stream);

#endif
