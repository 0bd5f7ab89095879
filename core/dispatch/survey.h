/*
 * Finds the lanes that have jobs of which this loop has not heard: by a scan, at the start, after
 * any doubt and on a timer; and on a shared queue by polling for what other nodes have added.
 */
#ifndef HG_DISPATCH_SURVEY_H
#define HG_DISPATCH_SURVEY_H

#include "dispatch/state.h"

struct hg_survey *hg_survey_open(struct hg_dispatcher *dispatcher);
void hg_survey_close(struct hg_survey *survey);

/* Has a whole scan begin within this time, or as soon after as the last one has ended. */
void hg_survey_rescan(struct hg_survey *survey, int64_t within_ms);

/* The lane, if this node sends for it and has room for it; if only room is lacking, a scan follows.
 */
struct hg_lane *hg_survey_lane(struct hg_survey *survey, const struct hg_lane_summary *summary);

#endif
