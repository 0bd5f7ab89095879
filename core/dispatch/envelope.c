#include "dispatch/envelope.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/text.h"
#include "dispatch/message.h"

#include <string.h>

enum { ROOM_AROUND_PAYLOAD = 512 };

/* The configuration allows each of the four members once, so they fit. */
struct hg_envelope hg_envelope_of(struct hg_texts members, const struct hg_message *message)
{
    struct hg_envelope envelope = {""};
    char *end = envelope.text;

    for (size_t i = 0; i < members.count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? "," : ""), members.items[i]);
    if (members.count > 0 && hg_message_is_test(message))
        stpcpy(end, ",test");
    return envelope;
}

/* Ids, times and event types hold nothing that JSON would escape. */
static void add_string(struct hg_buffer *buffer, const char *text)
{
    hg_buffer_add_text(buffer, "\"");
    hg_buffer_add_text(buffer, text);
    hg_buffer_add_text(buffer, "\"");
}

static void add_value(struct hg_buffer *buffer, const char *name, const struct hg_message *message)
{
    if (hg_text_after(name, "id"))
        add_string(buffer, hg_id_format(NULL, message->id).text);
    else if (hg_text_after(name, "type"))
        add_string(buffer, message->event_type);
    else if (hg_text_after(name, "timestamp"))
        add_string(buffer, hg_clock_format(message->created_ms).text);
    else if (hg_text_after(name, "test"))
        hg_buffer_add_text(buffer, "true");
    else
        hg_buffer_add(buffer, message->payload.data, message->payload.size);
}

struct hg_bytes hg_envelope_wrap(const char *envelope, const struct hg_message *message,
                                 struct hg_buffer *buffer)
{
    if (!*envelope)
        return message->payload;

    hg_buffer_reserve(buffer, message->payload.size + ROOM_AROUND_PAYLOAD);
    for (const char *name = envelope; *name; name += *name == ',') {
        size_t length = strcspn(name, ",");

        hg_buffer_add_text(buffer, name == envelope ? "{\"" : ",\"");
        hg_buffer_add(buffer, name, length);
        hg_buffer_add_text(buffer, "\":");
        add_value(buffer, name, message);
        name += length;
    }
    hg_buffer_add_text(buffer, "}");
    return (struct hg_bytes){buffer->data, buffer->size};
}
