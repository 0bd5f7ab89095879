/*
 * Each event is handled in two steps. First bytes move between the socket and the protocol, which
 * only marks the transfers. Then those that are over leave the channel, the home hears of it, and
 * last their owners do. So an owner that sends again finds the channel free, and nothing touches a
 * channel that the home may have freed.
 *
 * The socket is always watched for input: a reply may overtake its request, and an idle connection
 * that the receiver closes is dropped at once, not when it is next wanted.
 */
#include "net/channel.h"

#include "base/memory.h"

enum {
    PIECE_SIZE = 16384, /* a TLS record */
    READS_A_TURN = 4,
};

TAILQ_HEAD(transfers, hg_transfer);

static void lose(struct hg_channel *channel)
{
    struct hg_transfer *transfer;

    channel->lost = true;
    TAILQ_FOREACH (transfer, &channel->transfers, link) {
        if (channel->stream.tls)
            hg_handshake_blame(channel->stream.tls, channel->stream.fault, transfer);
        hg_transfer_fail_as_cut(transfer);
        transfer->progress.unwanted = true;
    }
}

static void receive(struct hg_channel *channel)
{
    char data[PIECE_SIZE];

    channel->has_input = true;
    for (int i = 0; i < READS_A_TURN && channel->has_input && !channel->lost; i++) {
        ssize_t size = hg_stream_read(&channel->stream, data, sizeof data);

        channel->has_input = size > 0 && hg_stream_has_input(&channel->stream);
        if (size < 0 || (size > 0 && !channel->protocol->read(
                                         channel->protocol, (struct hg_bytes){data, (size_t)size})))
            lose(channel);
    }
}

/* Returns whether there is more to write. */
static bool refill(struct hg_channel *channel)
{
    struct hg_transfer *transfer;

    TAILQ_FOREACH (transfer, &channel->transfers, link)
        transfer->progress.unflushed = false;
    hg_buffer_rewind(&channel->output);
    channel->output_at = 0;
    if (!channel->protocol->write(channel->protocol, &channel->output, PIECE_SIZE))
        lose(channel);
    return channel->output.size > 0 && !channel->lost;
}

static void transmit(struct hg_channel *channel)
{
    struct hg_buffer *output = &channel->output;
    ssize_t size = 1;
    bool corked = false;

    while (size > 0 && (channel->output_at < output->size || refill(channel))) {
        if (!corked && output->size >= PIECE_SIZE)
            hg_stream_cork(&channel->stream, corked = true);
        size = hg_stream_write(&channel->stream, output->data + channel->output_at,
                               output->size - channel->output_at);
        channel->output_at += (size_t)HG_MAX(size, 0);
    }
    if (corked)
        hg_stream_cork(&channel->stream, false);
    if (size < 0) {
        receive(channel); /* the receiver may have said why it hung up */
        lose(channel);
    }
    if (output->size == 0)
        hg_buffer_clear(output);
    hg_stream_await_both(&channel->stream, output->size > 0);
}

static void take_off(struct hg_channel *channel, struct hg_transfer *transfer)
{
    if (channel->protocol)
        channel->protocol->remove(channel->protocol, transfer);
    TAILQ_REMOVE(&channel->transfers, transfer, link);
    channel->transfer_count--;
    transfer->channel = NULL;
}

static void report(struct hg_channel *channel)
{
    struct transfers over = TAILQ_HEAD_INITIALIZER(over);
    bool has_more_to_do = channel->has_input;

    for (struct hg_transfer *at = TAILQ_FIRST(&channel->transfers), *next; at; at = next) {
        next = TAILQ_NEXT(at, link);
        if (at->progress.end != HG_TRANSFER_GOING && !hg_transfer_owes_body(at)) {
            has_more_to_do |= at->progress.stream != 0; /* to reset it */
            take_off(channel, at);
            TAILQ_INSERT_TAIL(&over, at, link);
        } else if (at->response.status && !at->progress.announced) {
            at->progress.announced = true;
            at->answered(at);
        }
    }
    if (has_more_to_do)
        hg_loop_after(channel->prompt, 0);
    channel->home->changed(channel);

    for (struct hg_transfer *first; (first = TAILQ_FIRST(&over));) {
        TAILQ_REMOVE(&over, first, link);
        first->ended(first);
    }
}

static void shake_hands(struct hg_channel *channel)
{
    const SSL *tls = channel->stream.tls;
    ssize_t done = hg_stream_shake_hands(&channel->stream);

    if (done < 0) {
        hg_ticket_revoke(channel->handshake.ticket); /* which may be the cause */
        lose(channel);
    } else if (done > 0) {
        channel->protocol = tls && hg_handshake_chose_http2(tls) ? hg_http2_new() : hg_http1_new();
        channel->protocol->add(channel->protocol, TAILQ_FIRST(&channel->transfers));
        channel->has_input = hg_stream_has_input(&channel->stream);
    }
}

static void advance(struct hg_channel *channel, bool readable)
{
    if (!channel->protocol)
        shake_hands(channel);
    else if (readable || channel->has_input)
        receive(channel);
    if (channel->protocol && !channel->lost)
        transmit(channel);
    report(channel);
}

HG_LOOP_CALLBACK(on_socket)
{
    advance(context, true);
}

HG_LOOP_CALLBACK(on_prompt)
{
    advance(context, false);
}

static void on_dialed(void *context, int socket)
{
    struct hg_channel *channel = context;
    struct hg_transfer *transfer = TAILQ_FIRST(&channel->transfers);
    SSL *tls = NULL;

    channel->dial = NULL;
    if (socket >= 0) {
        if (transfer->url->secure &&
            !(tls = hg_handshake_prepare(&channel->handshake, channel->home->tls, transfer)))
            hg_transfer_fail(transfer, HG_TRANSFER_FAILED, HG_OUTCOME_TLS,
                             "TLS handshake failed: the client certificate cannot be used");
        hg_stream_open(&channel->stream, channel->home->loop, socket, tls, on_socket, channel);
    }
    if (transfer->progress.end == HG_TRANSFER_GOING) {
        advance(channel, false);
    } else {
        channel->lost = true;
        report(channel);
    }
}

static void put_on(struct hg_channel *channel, struct hg_transfer *transfer)
{
    transfer->channel = channel;
    TAILQ_INSERT_TAIL(&channel->transfers, transfer, link);
    channel->transfer_count++;
}

void hg_channel_open(struct hg_channel *channel, struct hg_channel_home *home,
                     const struct hg_path *path, struct hg_ticket *ticket,
                     struct hg_transfer *transfer)
{
    *channel = (struct hg_channel){
        .home = home,
        .handshake.ticket = ticket,
        .dial = hg_dial_start(home->dialer, path, transfer, on_dialed, channel),
        .prompt = hg_loop_timer(home->loop, on_prompt, channel),
    };
    TAILQ_INIT(&channel->transfers);
    put_on(channel, transfer);
}

void hg_channel_close(struct hg_channel *channel)
{
    if (channel->protocol) {
        channel->protocol->free(channel->protocol);
        if (!channel->lost)
            hg_stream_end_output(&channel->stream);
    }
    if (channel->stream.event) {
        hg_stream_close(&channel->stream);
        channel->home->sockets.used--;
    }
    event_free(channel->prompt);
    hg_buffer_clear(&channel->output);
}

bool hg_channel_is_empty(const struct hg_channel *channel)
{
    return channel->transfer_count == 0;
}

bool hg_channel_has_room(const struct hg_channel *channel)
{
    return channel->protocol && !channel->lost && !channel->doubted &&
           channel->transfer_count < channel->protocol->capacity(channel->protocol);
}

void hg_channel_send(struct hg_channel *channel, struct hg_transfer *transfer)
{
    transfer->progress.on_kept = true;
    put_on(channel, transfer);
    channel->protocol->add(channel->protocol, transfer);
    hg_loop_soon(channel->prompt);
    channel->home->changed(channel);
}

void hg_channel_abandon(struct hg_transfer *transfer)
{
    struct hg_channel *channel = transfer->channel;

    if (channel->dial)
        hg_dial_cancel(channel->dial);
    channel->dial = NULL;
    channel->doubted |= !transfer->response.status;
    take_off(channel, transfer);
    hg_loop_soon(channel->prompt);
    channel->home->changed(channel);
}
