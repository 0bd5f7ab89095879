#include "dispatch/work.h"

#include "base/clock.h"

/* About what a work takes besides its payload. */
enum { OVERHEAD = 2048 };

void hg_works_start(struct hg_works *works)
{
    TAILQ_INIT(&works->list);
}

static void put(struct hg_works *works, struct hg_work *work)
{
    TAILQ_INSERT_TAIL(&works->list, work, link);
    works->count++;
}

static void take(struct hg_works *works, struct hg_work *work)
{
    TAILQ_REMOVE(&works->list, work, link);
    works->count--;
}

static void stop_waiting(struct hg_work *work)
{
    take(&work->lane->waiting, work);
    work->lane->waiting_weight -= work->weight;
}

static void release_message(struct hg_work *work)
{
    hg_party_refund(work->memory, work->weight);
    hg_shared_drop(work->owner);
    hg_loop_soon(work->lane->tenant->dispatcher->pump);
}

struct hg_work *hg_work_add(struct hg_lane *lane, const void *owner, const struct hg_row *row,
                            struct hg_party *memory)
{
    struct hg_work *work = hg_resize(NULL, 1, sizeof *work);

    *work = (struct hg_work){
        .lane = lane,
        .name = {row->message->sequence, row->job->name.resend},
        .owner = owner,
        .message = row->message,
        .delivery = row->delivery,
        .job = row->job,
        .memory = memory,
        .weight = row->message->payload.size + OVERHEAD,
    };
    hg_shared_keep(owner);
    hg_party_charge(memory, work->weight);
    put(&lane->waiting, work);
    lane->waiting_weight += work->weight;
    lane->last_weight = work->weight;
    return work;
}

void hg_work_launch(struct hg_work *work)
{
    struct hg_tenant *tenant = work->lane->tenant;

    stop_waiting(work);
    put(&work->lane->flying, work);
    work->started = hg_clock_monotonic();
    tenant->dispatcher->flying++;
    hg_slots_enter(tenant->dispatcher->slots, tenant->slot);
}

void hg_work_settle(struct hg_work *work)
{
    struct hg_dispatcher *dispatcher = work->lane->tenant->dispatcher;

    take(&work->lane->flying, work);
    put(&work->lane->settling, work);
    dispatcher->flying--;
    dispatcher->settling++;
    release_message(work);
}

void hg_work_finish(struct hg_work *work)
{
    struct hg_tenant *tenant = work->lane->tenant;

    take(&work->lane->settling, work);
    tenant->dispatcher->settling--;
    hg_slots_leave(tenant->dispatcher->slots, tenant->slot);
    hg_loop_soon(tenant->dispatcher->pump);
    free(work);
}

void hg_work_shed(struct hg_lane *lane)
{
    struct hg_work *next = TAILQ_FIRST(&lane->waiting.list);

    for (struct hg_work *work = next; work; work = next) {
        next = TAILQ_NEXT(work, link);
        lane->due_ms = HG_MIN(lane->due_ms, work->job->due_ms);
        stop_waiting(work);
        release_message(work);
        free(work);
    }
    lane->fetch_spoiled = lane->fetching;
}
