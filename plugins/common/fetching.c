#include "common/fetching.h"

#include "common/allocate.h"

#include <string.h>

int hg_compare_job_names(const void *left, const void *right)
{
    const struct hg_job_name *a = left, *b = right;

    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return (a->resend > b->resend) - (a->resend < b->resend);
}

void hg_fetching_enter_lane(struct hg_fetching *fetching, struct hg_fetch *fetch)
{
    fetching->fetch = fetch;
    fetching->lane_bytes = fetching->lane_jobs = 0;
    fetching->held = hg_resize(NULL, fetch->held_count, sizeof *fetch->held);
    if (fetch->held_count > 0)
        memcpy(fetching->held, fetch->held, fetch->held_count * sizeof *fetch->held);
    qsort(fetching->held, fetch->held_count, sizeof *fetch->held, hg_compare_job_names);
    fetch->next_ms = HG_NEVER;
}

void hg_fetching_leave_lane(struct hg_fetching *fetching)
{
    free(fetching->held);
    fetching->held = NULL;
}

enum hg_offer hg_fetching_offer(struct hg_fetching *fetching, const struct hg_job *job)
{
    struct hg_fetch *fetch = fetching->fetch;

    if (bsearch(&job->name, fetching->held, fetch->held_count, sizeof job->name,
                hg_compare_job_names))
        return HG_OFFER_PASS;
    if (job->due_ms <= fetching->now_ms && fetching->lane_jobs < fetch->max_jobs &&
        fetching->lane_bytes < fetch->max_bytes && fetching->bytes < fetching->max_bytes)
        return HG_OFFER_TAKE;
    fetch->next_ms = job->due_ms;
    return HG_OFFER_STOP;
}

void hg_fetching_took(struct hg_fetching *fetching, size_t payload_size)
{
    fetching->lane_jobs++;
    fetching->lane_bytes += payload_size;
    fetching->bytes += payload_size;
}
