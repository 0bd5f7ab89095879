/*
 * The server judges many groups at once, against what was stored before any of them. That is right
 * only if none depends on another, so a commit is cut into rounds of which that is true.
 */
#ifndef HG_POSTGRES_ROUNDS_H
#define HG_POSTGRES_ROUNDS_H

#include <hookgate/queue.h>

/* How many of the groups, at least one, form the next round. */
size_t hg_round_length(struct hg_group *const *groups, size_t count);

#endif
