/* A reply as HTTP/1.1 bytes. No I/O. */
#ifndef HG_NET_REPLY_H
#define HG_NET_REPLY_H

#include "base/buffer.h"
#include "net/server.h"

/* `head_only` answers a HEAD request; `last` announces that the connection will close. */
void hg_reply_write(struct hg_buffer *out, const struct hg_reply *reply, bool head_only, bool last);

#endif
