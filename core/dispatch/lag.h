/* Measures how far behind this node is with the attempts that nothing but its own pace holds up. */
#ifndef HG_DISPATCH_LAG_H
#define HG_DISPATCH_LAG_H

#include "dispatch/state.h"

/* Keeps `hg_metrics.lag_ms` current, until the timer that it returns is freed. */
struct event *hg_lag_watch(struct hg_dispatcher *dispatcher);

#endif
