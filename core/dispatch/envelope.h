/*
 * The body of a request: a payload, alone or wrapped. An envelope is stored with each delivery as
 * the names of its members, in order and between commas; an empty one means the payload alone.
 */
#ifndef HG_DISPATCH_ENVELOPE_H
#define HG_DISPATCH_ENVELOPE_H

#include "base/buffer.h"
#include "config/settings.h"

#include <hookgate/queue.h>

struct hg_envelope {
    char text[sizeof "id,type,timestamp,data,test"];
};

/* That of a test event ends in "test": true, unless the payload goes alone. */
struct hg_envelope hg_envelope_of(struct hg_texts members, const struct hg_message *message);

/* The body, which lies either in the message or in `buffer`. */
struct hg_bytes hg_envelope_wrap(const char *envelope, const struct hg_message *message,
                                 struct hg_buffer *buffer);

#endif
