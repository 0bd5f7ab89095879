/*
 * A bufferevent reads at most 4 KiB a turn, asks the kernel for the size first, and waits for
 * writability before each write. Here a request costs one read and its reply one write, and the
 * socket's event changes only when a call would block in the other direction.
 */
#include "net/stream.h"

#include "base/memory.h"

#include <errno.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <sys/socket.h>
#include <unistd.h>

void hg_stream_open(struct hg_stream *stream, struct event_base *loop, int socket, SSL *tls,
                    event_callback_fn ready, void *context)
{
    *stream = (struct hg_stream){
        .event = hg_must(event_new(loop, socket, 0, ready, context)),
        .socket = socket,
        .tls = tls,
    };
    if (tls) {
        SSL_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
        SSL_set_read_ahead(tls, 1);
        SSL_set_fd(tls, socket);
    }
}

void hg_stream_close(struct hg_stream *stream)
{
    event_free(stream->event);
    SSL_free(stream->tls);
    close(stream->socket);
}

static void await(struct hg_stream *stream, short events)
{
    struct event *event = stream->event;

    if (stream->awaited == events)
        return;
    stream->awaited = events;
    event_del(event);
    if (!events)
        return;
    event_assign(event, event_get_base(event), stream->socket, events | EV_PERSIST,
                 event_get_callback(event), event_get_callback_arg(event));
    event_add(event, NULL);
}

static ssize_t settle_plain(struct hg_stream *stream, ssize_t moved, short events)
{
    if (moved > 0)
        return moved;
    if (moved == 0 || (errno != EAGAIN && errno != EINTR))
        return -1;
    await(stream, events);
    return 0;
}

static ssize_t settle_tls(struct hg_stream *stream, int moved)
{
    if (moved > 0)
        return moved;

    int reason = SSL_get_error(stream->tls, moved);
    if (reason != SSL_ERROR_WANT_READ && reason != SSL_ERROR_WANT_WRITE) {
        stream->fault = ERR_peek_last_error();
        return -1;
    }
    await(stream, reason == SSL_ERROR_WANT_READ ? EV_READ : EV_WRITE);
    return 0;
}

ssize_t hg_stream_read(struct hg_stream *stream, void *data, size_t size)
{
    if (!stream->tls)
        return settle_plain(stream, recv(stream->socket, data, size, 0), EV_READ);

    /* SSL_get_error() would take anything left in the thread's queue for this call's error. */
    ERR_clear_error();
    return settle_tls(stream, SSL_read(stream->tls, data, (int)HG_MIN(size, INT_MAX)));
}

ssize_t hg_stream_write(struct hg_stream *stream, const void *data, size_t size)
{
    if (!stream->tls)
        return settle_plain(stream, send(stream->socket, data, size, MSG_NOSIGNAL), EV_WRITE);
    ERR_clear_error();
    return settle_tls(stream, SSL_write(stream->tls, data, (int)HG_MIN(size, INT_MAX)));
}

void hg_stream_cork(struct hg_stream *stream, bool corked)
{
    setsockopt(stream->socket, IPPROTO_TCP, TCP_CORK, &(int){corked}, sizeof(int));
}

ssize_t hg_stream_shake_hands(struct hg_stream *stream)
{
    if (!stream->tls)
        return 1;
    ERR_clear_error();
    return settle_tls(stream, SSL_do_handshake(stream->tls));
}

bool hg_stream_has_input(const struct hg_stream *stream)
{
    return stream->tls && SSL_has_pending(stream->tls);
}

void hg_stream_await_both(struct hg_stream *stream, bool writing)
{
    /* In a renegotiation, a write may be waiting for input, and a read for room. */
    if (stream->tls)
        writing = SSL_want_write(stream->tls);
    await(stream, writing ? EV_READ | EV_WRITE : EV_READ);
}

void hg_stream_await_input(struct hg_stream *stream)
{
    await(stream, EV_READ);
    if (hg_stream_has_input(stream))
        hg_loop_soon(stream->event);
}

void hg_stream_rest(struct hg_stream *stream)
{
    await(stream, 0);
}

void hg_stream_end_output(struct hg_stream *stream)
{
    if (stream->tls) {
        SSL_shutdown(stream->tls);
        SSL_free(stream->tls);
        stream->tls = NULL;
    }
    shutdown(stream->socket, SHUT_WR);
}
