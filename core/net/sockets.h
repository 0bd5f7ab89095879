/* Watches the sockets of a library that does its own I/O, as libcurl and c-ares do. */
#ifndef HG_NET_SOCKETS_H
#define HG_NET_SOCKETS_H

#include "base/loop.h"

#include <stdbool.h>

struct hg_sockets;

struct hg_sockets *hg_sockets_new(struct event_base *loop, event_callback_fn ready, void *context);
void hg_sockets_free(struct hg_sockets *sockets);

/* Says what `ready` is to be called for, which may be nothing. */
void hg_sockets_watch(struct hg_sockets *sockets, int socket, bool readable, bool writable);

/* Must precede the closing of a socket that was ever watched. */
void hg_sockets_forget(struct hg_sockets *sockets, int socket);

#endif
