/* One connection to a receiver, from its dial to its end, and the transfers that it carries. */
#ifndef HG_NET_CHANNEL_H
#define HG_NET_CHANNEL_H

#include "net/dial.h"
#include "net/handshake.h"
#include "net/protocol.h"
#include "net/stream.h"

/* What the channels of one loop share. */
struct hg_channel_home {
    struct event_base *loop;
    struct hg_dialer *dialer;
    struct hg_socket_budget sockets;
    SSL_CTX *tls;

    /* Its room, or what it carries, may have changed. This may close and free an empty channel. */
    void (*changed)(struct hg_channel *channel);
};

/* Only channel.c reads its fields. It stays in place. */
struct hg_channel {
    struct hg_channel_home *home;
    struct hg_handshake handshake;
    struct hg_dial *dial;         /* until there is a socket */
    struct hg_stream stream;      /* zeroed until then */
    struct hg_protocol *protocol; /* from the end of the handshake */
    struct event *prompt;
    struct hg_buffer output;
    size_t output_at;
    TAILQ_HEAD(, hg_transfer) transfers;
    size_t transfer_count;
    bool lost;
    bool doubted; /* a transfer was given up with no reply, so it takes no more */
    bool has_input;
};

/* Begins to connect, for a first transfer. `ticket` must outlive the channel. */
void hg_channel_open(struct hg_channel *channel, struct hg_channel_home *home,
                     const struct hg_path *path, struct hg_ticket *ticket,
                     struct hg_transfer *transfer);

/* It must be empty. */
void hg_channel_close(struct hg_channel *channel);

bool hg_channel_is_empty(const struct hg_channel *channel);
bool hg_channel_has_room(const struct hg_channel *channel);

/* It must have room. The request leaves later in this turn of the loop. */
void hg_channel_send(struct hg_channel *channel, struct hg_transfer *transfer);

/* Takes a transfer whose time is up off its channel. Its callbacks are not called. */
void hg_channel_abandon(struct hg_transfer *transfer);

#endif
