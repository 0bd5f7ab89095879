/*
 * A version of HTTP, on one connection: transfers in and bytes out, bytes in and replies out. It
 * does no I/O and calls nobody back. What it learns, it writes in the transfer.
 */
#ifndef HG_NET_PROTOCOL_H
#define HG_NET_PROTOCOL_H

#include "net/transfer.h"

struct hg_protocol {
    /* How many transfers it can carry at once; 0 if it will take no more. */
    size_t (*capacity)(struct hg_protocol *protocol);

    void (*add)(struct hg_protocol *protocol, struct hg_transfer *transfer);

    /* Whether or not the transfer has ended, it is not touched again. */
    void (*remove)(struct hg_protocol *protocol, struct hg_transfer *transfer);

    /*
     * Each returns false if the connection is of no more use. `write` adds about `enough` bytes to
     * an empty buffer, or all that there is to send if that is less.
     */
    bool (*read)(struct hg_protocol *protocol, struct hg_bytes input);
    bool (*write)(struct hg_protocol *protocol, struct hg_buffer *output, size_t enough);

    /* It holds no transfer. */
    void (*free)(struct hg_protocol *protocol);
};

struct hg_protocol *hg_http1_new(void);
struct hg_protocol *hg_http2_new(void);

#endif
