/* What a lane writes to the catalogue: its standing, and that its endpoint is disabled. */
#ifndef HG_DISPATCH_RECORD_H
#define HG_DISPATCH_RECORD_H

#include "dispatch/state.h"

/*
 * Starts a write if one is due, and has the lane's timer run when it ends. Returns when to ask
 * again, or HG_NEVER.
 */
int64_t hg_record_review(struct hg_lane *lane, int64_t now_ms);

#endif
