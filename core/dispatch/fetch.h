/* How jobs get from storage into their lanes: straight from their commit, or else by a fetch. */
#ifndef HG_DISPATCH_FETCH_H
#define HG_DISPATCH_FETCH_H

#include "dispatch/state.h"

struct hg_fetcher *hg_fetcher_open(struct hg_dispatcher *dispatcher);
void hg_fetcher_close(struct hg_fetcher *fetcher);

/* Starts a fetch for the lanes whose turn it is, unless one is under way. */
void hg_fetcher_run(struct hg_fetcher *fetcher);

/* Offers a lane the job at `index` in a write that has just been stored. */
void hg_fetch_offer(struct hg_lane *lane, const struct hg_write *write, size_t index);

#endif
