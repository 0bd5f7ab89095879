#include "dispatch/expunge.h"

#include "base/clock.h"

enum { ABOUT_TO_START = 5 * HG_SECOND };

void hg_expunge_job(const struct hg_row *row, struct hg_write *write)
{
    struct hg_job job = *row->job;
    struct hg_delivery delivery = *row->delivery;

    if (job.due_ms < hg_clock_now() + ABOUT_TO_START)
        return;
    job.revision++;
    job.due_ms = delivery.next_ms = HG_NEVER;
    delivery.status = HG_DELIVERY_CANCELED;
    hg_write_add(write, &(struct hg_row){.job = &job, .delivery = &delivery});
}
