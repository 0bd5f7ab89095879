/* The deliveries of one destination. A lane is made when there is work for it, and goes when idle.
 */
#ifndef HG_DISPATCH_LANE_H
#define HG_DISPATCH_LANE_H

#include "base/clock.h"
#include "dispatch/state.h"

/* A lane with a job due within this time stays in memory. Scans must come more often. */
enum { HG_LANE_HORIZON = 90 * HG_SECOND };

/* Finds or makes it. NULL if its application already has as many own-URL lanes as it may. */
struct hg_lane *hg_lane_obtain(struct hg_dispatcher *dispatcher, const struct hg_lane_summary *of);

/* Reads its endpoint and profile again, after a change to either. */
void hg_lane_configure(struct hg_lane *lane);

/* Puts it in line for what it wants, and sets its timer. Call it after any change to a lane. */
void hg_lane_review(struct hg_lane *lane);

/* It may hold no flying or settling work. Its tenant goes with its last lane. */
void hg_lane_free(struct hg_lane *lane);

#endif
