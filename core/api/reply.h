/* Replies as the API writes them: JSON, errors too. */
#ifndef HG_API_REPLY_H
#define HG_API_REPLY_H

#include "catalog/refusal.h"
#include "net/server.h"

/* No bytes are no body. */
void hg_reply_json(struct hg_exchange *exchange, int status, struct hg_bytes json);

void hg_reply_refusal(struct hg_exchange *exchange, const struct hg_refusal *refusal);

#endif
