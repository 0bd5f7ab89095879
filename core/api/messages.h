/* For the routes that publish one message. */
#ifndef HG_API_MESSAGES_H
#define HG_API_MESSAGES_H

#include "api/call.h"
#include "dispatch/publish.h"

/* Ends the call by publishing in its application. It fills in all but `body`, `claim` and `tested`.
 */
void hg_messages_publish(struct hg_api_call *call, struct hg_publication publication);

#endif
