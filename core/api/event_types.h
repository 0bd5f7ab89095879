/* For the routes that name an event type. */
#ifndef HG_API_EVENT_TYPES_H
#define HG_API_EVENT_TYPES_H

#include "api/call.h"
#include "catalog/event_type.h"

/* Its document, which the caller deletes; or NULL if there is none that the call's token may see.
 */
cJSON *hg_event_types_open(const struct hg_api_call *call, const char *name);

#endif
