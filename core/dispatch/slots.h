/*
 * Which applications this node sends for. On a queue of its own, all of them. On a shared one it
 * leases its fair part of the slots, so that each application's limits and order have one keeper.
 */
#ifndef HG_DISPATCH_SLOTS_H
#define HG_DISPATCH_SLOTS_H

#include "catalog/view.h"

struct hg_slots;

/*
 * `changed` has a bit for each slot that was gained or lost, or in which sending has stopped or may
 * go on. Whatever was fetched for those slots before is no longer to be trusted.
 */
struct hg_slots *hg_slots_open(const struct hg_view *view,
                               void (*changed)(void *context, uint64_t slots), void *context);
void hg_slots_close(struct hg_slots *slots);

bool hg_slots_holds(const struct hg_slots *slots, int32_t slot);

/* Whether it is held, is not being given up, and by this node's own clock has not run out. */
bool hg_slots_may_send(const struct hg_slots *slots, int32_t slot);

/* The fencing token for a result: the latest that this node has had, or 0 on a queue of its own. */
int64_t hg_slots_token(const struct hg_slots *slots, int32_t slot);

/* A slot is given up only once each delivery that has entered it has left, with its result stored.
 */
void hg_slots_enter(struct hg_slots *slots, int32_t slot);
void hg_slots_leave(struct hg_slots *slots, int32_t slot);

/* Stops all sending, and gives up each slot as it drains. `changed` is called when all are gone. */
void hg_slots_resign(struct hg_slots *slots);
bool hg_slots_have_resigned(const struct hg_slots *slots);

#endif
