/* What a lane may do at a given time. These only read. */
#ifndef HG_DISPATCH_FLOW_H
#define HG_DISPATCH_FLOW_H

#include "dispatch/state.h"

/* Whether it sends one at a time, in commit order. */
bool hg_flow_is_ordered(const struct hg_lane *lane);

/* Whether its endpoint is disabled or has no URL: it keeps its jobs until their payloads expire. */
bool hg_flow_is_shut(const struct hg_lane *lane);

/* When it may next send, rate limits aside; HG_NEVER if only some change can let it. */
int64_t hg_flow_opens(const struct hg_lane *lane);

/* How many more works it may keep waiting. */
size_t hg_flow_room(const struct hg_lane *lane);

/* The party through which it gets memory for more works. */
struct hg_party *hg_flow_memory(const struct hg_lane *lane);

struct hg_wants {
    struct hg_party *socket; /* the line in which to wait for a turn to send, or NULL */
    struct hg_party *memory; /* the same, to fetch */
    int64_t wake_ms;         /* when time alone will change this, or HG_NEVER */
};
struct hg_wants hg_flow_wants(const struct hg_lane *lane, int64_t now_ms);

#endif
