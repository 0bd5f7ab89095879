/*
 * A message's fields. Those that the queue has no column for are stored as its attributes: a JSON
 * object, or no bytes at all if there are none, as for most messages.
 */
#ifndef HG_DISPATCH_MESSAGE_H
#define HG_DISPATCH_MESSAGE_H

#include "catalog/field.h"

#define HG_ATTEMPT_PREFIX "atmpt_"
#define HG_MESSAGE_PARAMETERS "transformationsParams"

extern const struct hg_field hg_message_fields[];

/* A text of a request's body that may also stand among its parameters; or NULL. */
const char *hg_message_parameter(const cJSON *body, const char *name);

/* A tree that the caller deletes, or NULL, which base/json.h reads as an empty object. */
cJSON *hg_message_attributes(const struct hg_message *message);

/* False only for a raw payload that is other text. */
bool hg_message_is_json(const struct hg_message *message);

/* A test event, which stays out of the feed and of replays. */
bool hg_message_is_test(const struct hg_message *message);

/* The key that holds an eventId. Its value is the message's id. */
struct hg_id hg_message_event_key(const char *application, const char *event_id);

/* The label under which an item of a field, "channels" or "tags", is searched. */
const char *hg_message_label(struct hg_arena *arena, const char *field, const char *item);

/* As the API shows it. The payload is its own bytes. */
cJSON *hg_message_show(const struct hg_message *message, bool with_content);

#endif
