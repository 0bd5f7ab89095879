/* What the routes that change an endpoint share. */
#ifndef HG_API_ENDPOINTS_H
#define HG_API_ENDPOINTS_H

#include "api/call.h"

/* The profile of the call's endpoint, or NULL with a refusal. */
const struct hg_profile *hg_endpoints_profile(struct hg_api_call *call);

/*
 * Ends the call by storing the endpoint's document, which it takes over, and replying 204; or, if
 * the handler has left a refusal, with that.
 */
void hg_endpoints_save(struct hg_api_call *call, cJSON *document);

#endif
