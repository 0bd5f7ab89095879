/*
 * A queue's indexes may come into play only after thousands of rows, which no conformance rule
 * writes. So it is given a long random history beside the memory queue, which has no such indexes,
 * and both must answer every question alike.
 */
#ifndef HG_TESTS_QUEUE_MODEL_H
#define HG_TESTS_QUEUE_MODEL_H

#include "queue-rig.h"

enum { MODEL_ROUNDS = 60 };

struct model_plan {
    int rounds; /* up to MODEL_ROUNDS */

    /* The memory queue has just committed these groups, and they bear its statuses and sequences.
     */
    void (*commit)(struct rig *subject, struct rig *memory, struct hg_group **groups, size_t count);

    /* Between a round's writes and its questions. */
    void (*tend)(struct rig *subject, struct rig *memory);
};

/* Opens the rig, and frees it. */
void run_model(struct rig *subject, const struct model_plan *plan);

#endif
