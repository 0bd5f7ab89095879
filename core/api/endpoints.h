/* What the routes that change an endpoint share. */
#ifndef HG_API_ENDPOINTS_H
#define HG_API_ENDPOINTS_H

#include "api/call.h"

/* The profile of the call's endpoint, or NULL with a refusal. */
const struct hg_profile *hg_endpoints_profile(struct hg_api_call *call);

/* The endpoint for a document, which it takes over; or NULL, if there is or it leaves a refusal. */
struct hg_endpoint *hg_endpoints_make(struct hg_api_call *call, cJSON *document);

/* Ends the call by storing an endpoint and replying, or with its refusal. It takes both over. */
void hg_endpoints_commit(struct hg_api_call *call, struct hg_endpoint *endpoint, int status,
                         cJSON *body);

#endif
