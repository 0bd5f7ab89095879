/* The OAuth2 tokens of the delivery loop's endpoints. They are held in memory alone. */
#ifndef HG_DISPATCH_BEARER_H
#define HG_DISPATCH_BEARER_H

#include "net/client.h"

#include <sys/queue.h>

struct hg_bearers;

/* An attempt's need for a token. It stays in place, with all that it points to, until answered. */
struct hg_bearer_wish {
    const char *revision;          /* of the endpoint's `auth`, which names the token */
    const struct hg_post *request; /* that gets a new one; its `done` is not used */

    /* It gets a token or else a failure, either of which is good until it returns. */
    void (*answered)(struct hg_bearer_wish *wish, const char *token,
                     const struct hg_post_result *failure);
    TAILQ_ENTRY(hg_bearer_wish) link;
};

struct hg_bearers *hg_bearers_new(struct event_base *loop, struct hg_client *client);

/* No wish may be waiting. */
void hg_bearers_free(struct hg_bearers *bearers);

/* Answers now or later. If the token in hand is `refused`, which may be NULL, it is given up. */
void hg_bearer_ask(struct hg_bearers *bearers, struct hg_bearer_wish *wish, const char *refused);

/* Whether this is still the token in hand. */
bool hg_bearer_is_current(const struct hg_bearers *bearers, const char *revision,
                          const char *token);

#endif
