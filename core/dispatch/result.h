/*
 * What follows an attempt. It is judged twice, for the delivery's fate and for the lane's health,
 * and then written until it is stored. The caller reviews the lane.
 */
#ifndef HG_DISPATCH_RESULT_H
#define HG_DISPATCH_RESULT_H

#include "dispatch/state.h"

struct hg_ending {
    struct hg_id id;
    int64_t started_ms;
    bool probe;
    const char *url;
    const struct hg_endpoint *endpoint; /* as it was when the attempt began; or NULL */
    const struct hg_post_result *result;
};

struct hg_results *hg_results_open(struct hg_dispatcher *dispatcher);
void hg_results_close(struct hg_results *results);

/* Settles a flying work. */
void hg_result_record(struct hg_work *work, const struct hg_ending *ending);

/* Settles a waiting work with no attempt. A delivery that has not ended is then canceled. */
void hg_result_cancel(struct hg_work *work);

#endif
