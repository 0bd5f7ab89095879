/*
 * The real API on the memory queue, spoken to over socket pairs. There is no delivery loop, so
 * nothing is ever sent.
 *
 * It starts with the applications a, b and c, and three event types. Application a has the
 * endpoints e, f and g, and five messages, of which one has the eventId m.
 */
#ifndef HG_FUZZ_RIG_H
#define HG_FUZZ_RIG_H

#include "base/json.h"

#define OPERATOR_TOKEN "the-token-of-the-operator"

struct answer {
    int status; /* or 0 if there was no reply */
    const char *body;
};

/* Starts it, unless it is running. */
void rig_start(void);
void rig_stop(void);

/* A token of application a. */
const char *rig_application_token(void);

/*
 * Sends the bytes on a connection of their own, checks what must hold of any reply, and returns
 * the first.
 */
struct answer rig_send(struct hg_arena *arena, struct hg_bytes wire);

/* `head` is a method, a path below /api/v1, and perhaps header lines after a line feed. */
struct answer rig_request(struct hg_arena *arena, const char *token, const char *head,
                          struct hg_bytes body);

#endif
