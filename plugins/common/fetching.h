/*
 * The rules of a queue's fetch(). A queue walks each lane in the order that was asked for and
 * offers every job here, and is told whether to emit it, pass over it, or leave the lane.
 */
#ifndef HG_COMMON_FETCHING_H
#define HG_COMMON_FETCHING_H

#include <hookgate/queue.h>

/* The caller sets the first two members and zeroes the rest. */
struct hg_fetching {
    int64_t now_ms;
    size_t max_bytes;

    size_t bytes, lane_bytes, lane_jobs;
    struct hg_fetch *fetch;
    struct hg_job_name *held; /* sorted */
};

enum hg_offer { HG_OFFER_TAKE, HG_OFFER_PASS, HG_OFFER_STOP };

void hg_fetching_enter_lane(struct hg_fetching *fetching, struct hg_fetch *fetch);
void hg_fetching_leave_lane(struct hg_fetching *fetching);

/* Fills in the fetch's `next_ms` when it answers HG_OFFER_STOP. */
enum hg_offer hg_fetching_offer(struct hg_fetching *fetching, const struct hg_job *job);

/* Counts a job that was emitted. */
void hg_fetching_took(struct hg_fetching *fetching, size_t payload_size);

/* Compares two `struct hg_job_name`, in the manner of qsort(). */
int hg_compare_job_names(const void *left, const void *right);

#endif
