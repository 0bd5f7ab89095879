/* A job in memory, and its passage through its lane's three lists. */
#ifndef HG_DISPATCH_WORK_H
#define HG_DISPATCH_WORK_H

#include "dispatch/state.h"

void hg_works_start(struct hg_works *works);

/* Adds a waiting work for a row that lies in the shared object `owner`, and charges its memory. */
struct hg_work *hg_work_add(struct hg_lane *lane, const void *owner, const struct hg_row *row,
                            struct hg_party *memory);

/* From waiting to flying. */
void hg_work_launch(struct hg_work *work);

/* From flying to settling. It lets go of the message. */
void hg_work_settle(struct hg_work *work);

/* The end of a settling work. */
void hg_work_finish(struct hg_work *work);

/* Lets a lane's waiting works go, with any that are being fetched, to be fetched again. */
void hg_work_shed(struct hg_lane *lane);

#endif
