/* Runs the background tasks of the applications that this node sends for. */
#ifndef HG_DISPATCH_RUNNER_H
#define HG_DISPATCH_RUNNER_H

#include "dispatch/state.h"

struct hg_runner *hg_runner_open(struct hg_dispatcher *dispatcher);
void hg_runner_close(struct hg_runner *runner);

/* Takes up a task that is running in a slot of this node's, unless it has it already. */
void hg_runner_offer(struct hg_runner *runner, const struct hg_entry *task);

/* The same for every task, after a change of slots. */
void hg_runner_survey(struct hg_runner *runner);

#endif
