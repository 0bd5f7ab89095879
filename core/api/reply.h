/* Replies as the API writes them: JSON, errors too. */
#ifndef HG_API_REPLY_H
#define HG_API_REPLY_H

#include "base/json.h"
#include "catalog/refusal.h"
#include "net/server.h"

/* Replies hold secrets and payments. Any page may read them, since it must have had a token. */
#define HG_REPLY_HEADERS "cache-control: no-store\r\naccess-control-allow-origin: *\r\n"

/* No bytes are no body. */
void hg_reply_json(struct hg_exchange *exchange, int status, struct hg_bytes json);

void hg_reply_refusal(struct hg_exchange *exchange, const struct hg_refusal *refusal);

/* The body of that reply. */
cJSON *hg_reply_show_refusal(const struct hg_refusal *refusal);

/* Tells a browser that a page of any origin may call the API. */
void hg_reply_preflight(struct hg_exchange *exchange);

#endif
