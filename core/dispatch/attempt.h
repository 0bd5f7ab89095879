/* One request for a delivery: wrapped, signed and sent. */
#ifndef HG_DISPATCH_ATTEMPT_H
#define HG_DISPATCH_ATTEMPT_H

#include "dispatch/state.h"

/* Sends a lane's first waiting work, and charges `socket` until the request ends. */
void hg_attempt_start(struct hg_lane *lane, struct hg_party *socket);

#endif
