/* Publishes the events that producers write into the queue's own storage. */
#ifndef HG_DISPATCH_INTAKE_H
#define HG_DISPATCH_INTAKE_H

#include "dispatch/state.h"

struct hg_intake_loop *hg_intake_open(struct hg_dispatcher *dispatcher);
void hg_intake_close(struct hg_intake_loop *intake);

/* A poll has found events that are this node's to take. */
void hg_intake_wake(struct hg_intake_loop *intake);

#endif
