/*
 * A backlog stays in storage, and is fetched lane by lane as each has room: one query for "the next
 * due" would let a dead endpoint's jobs crowd out all others. A lane with no backlog takes a new
 * job straight from its commit, and is never fetched for.
 *
 * No job is taken twice or missed, since fetches run on the writer and its news arrives in order. A
 * job offered while its lane's fetch is out was committed before that fetch ran, so the fetch has
 * it.
 */
#include "dispatch/fetch.h"

#include "dispatch/flow.h"
#include "dispatch/lane.h"
#include "dispatch/result.h"
#include "dispatch/work.h"

enum {
    LANES_A_FETCH = 64,
    BYTES_A_FETCH = 4 << 20,
    RETRY_WAIT = 500,
    PURGE_PAUSE_LIMIT = HG_HOUR,
};

struct fetched {
    struct hg_shared shared;
    struct hg_row row;
};

struct order {
    struct hg_fetch fetch;
    struct hg_lane *lane;
    struct hg_party *memory; /* charged with `fetch.max_bytes` meanwhile */
};

struct hg_fetcher {
    struct hg_dispatcher *dispatcher;
    struct event *retry_timer;
    bool busy;

    struct hg_task task;
    struct hg_arena arena;
    struct order orders[LANES_A_FETCH];
    size_t order_count;
    bool for_deleted; /* all of the orders are for deleted endpoints, or else none */
    struct fetched **rows;
    size_t row_count;
};

void hg_fetch_offer(struct hg_lane *lane, const struct hg_write *write, size_t index)
{
    const struct hg_group *group = &write->group;
    const struct hg_job *job = group->jobs[index];
    int64_t now = hg_clock_now();
    struct hg_party *memory = hg_flow_memory(lane);

    if (lane->fetching)
        return;

    /* Order is settled by storage alone: another node may have committed an earlier message. */
    bool direct = group->message && job->due_ms <= now && lane->due_ms > now &&
                  !hg_flow_is_ordered(lane) && hg_flow_opens(lane) <= now &&
                  hg_flow_room(lane) > 0 && hg_party_has_room(memory);
    if (direct) {
        struct hg_row row = {
            .message = group->message, .delivery = group->deliveries[index], .job = job};

        hg_work_add(lane, write, &row, memory);
    } else {
        lane->due_ms = HG_MIN(lane->due_ms, job->due_ms);
    }
}

/* Each row gets memory of its own, to be freed as soon as it is sent. */
static void keep_row(struct hg_call *call, const struct hg_row *row)
{
    struct hg_fetcher *fetcher = HG_CONTAINER(call, struct hg_fetcher, task.call);
    struct fetched *fetched = hg_shared_new(sizeof *fetched);

    fetched->row = hg_row_copy(&fetched->shared.arena, row);
    fetcher->rows =
        hg_arena_extend(&fetcher->arena, fetcher->rows, fetcher->row_count, sizeof(void *));
    fetcher->rows[fetcher->row_count++] = fetched;
}

static bool run_fetch(struct hg_task *task, struct hg_session *session)
{
    struct hg_fetcher *fetcher = HG_CONTAINER(task, struct hg_fetcher, task);
    struct hg_fetch *fetches[LANES_A_FETCH];

    for (size_t i = 0; i < fetcher->order_count; i++)
        fetches[i] = &fetcher->orders[i].fetch;
    task->call.emit = keep_row;

    /* Their jobs are canceled now, however far off they were due. */
    if (fetcher->for_deleted)
        task->call.now_ms = HG_NEVER - 1;
    return hg_session_fetch(session, &task->call, fetches, fetcher->order_count, BYTES_A_FETCH);
}

/* The catalogue is as new as the row by now, so an endpoint that it lacks has been deleted. */
static void take_row(const struct order *order, const struct fetched *fetched, int64_t now_ms)
{
    struct hg_lane *lane = order->lane;
    const struct hg_row *row = &fetched->row;
    struct hg_work *work = hg_work_add(lane, fetched, row, order->memory);
    int64_t expires_ms = row->message->payload_expires_ms;
    bool shut = hg_flow_is_shut(lane);
    bool resent = work->name.resend == 0 && row->delivery->status == HG_DELIVERY_SUCCEEDED;

    if (!lane->endpoint || !row->message->payload.data || resent || (shut && expires_ms <= now_ms))
        hg_result_cancel(work);
    else if (shut && lane->waiting.count == 1)
        lane->purge_ms = HG_MIN(expires_ms, now_ms + PURGE_PAUSE_LIMIT);
}

static void on_fetched(struct hg_task *task)
{
    struct hg_fetcher *fetcher = HG_CONTAINER(task, struct hg_fetcher, task);
    int64_t now = hg_clock_now();

    for (size_t i = 0; i < fetcher->row_count; i++) {
        const struct order *order = &fetcher->orders[fetcher->rows[i]->row.index];

        if (task->succeeded && !order->lane->fetch_spoiled)
            take_row(order, fetcher->rows[i], now);
        hg_shared_drop(fetcher->rows[i]);
    }
    for (size_t i = 0; i < fetcher->order_count; i++) {
        const struct order *order = &fetcher->orders[i];
        struct hg_lane *lane = order->lane;
        int64_t due_ms = task->succeeded && !lane->fetch_spoiled ? order->fetch.next_ms : 0;

        hg_party_refund(order->memory, order->fetch.max_bytes);
        lane->due_ms = HG_MIN(lane->due_ms, due_ms);
        lane->fetching = lane->fetch_spoiled = false;
        hg_lane_review(lane);
    }

    hg_arena_clear(&fetcher->arena);
    fetcher->order_count = fetcher->row_count = 0;
    fetcher->dispatcher->errands--;
    fetcher->busy = !task->succeeded;
    if (fetcher->busy)
        hg_loop_after(fetcher->retry_timer, RETRY_WAIT);
    hg_loop_soon(fetcher->dispatcher->pump);
}

static void list_held(struct hg_arena *arena, const struct hg_lane *lane, struct hg_fetch *fetch)
{
    const struct hg_works *lists[] = {&lane->waiting, &lane->flying, &lane->settling};
    size_t count = lane->waiting.count + lane->flying.count + lane->settling.count;
    struct hg_job_name *names = hg_arena_allocate(arena, count * sizeof *names);
    const struct hg_work *work;

    for (size_t i = 0; i < HG_COUNT(lists); i++)
        TAILQ_FOREACH (work, &lists[i]->list, link)
            names[fetch->held_count++] = work->name;
    fetch->held = names;
}

static void add_order(struct hg_fetcher *fetcher, struct hg_lane *lane, struct hg_party *memory)
{
    struct order *order = &fetcher->orders[fetcher->order_count++];

    /* The share for a lane's first work would not go far if it paid for the rest. */
    bool first = memory == &lane->tenant->memory.parties[HG_TIER_FIRST];
    size_t jobs = first ? 1 : hg_flow_room(lane);

    *order = (struct order){
        .fetch = {.lane = lane->name,
                  .in_order = hg_flow_is_ordered(lane),
                  .max_jobs = jobs,
                  .max_bytes = jobs * lane->last_weight},
        .lane = lane,
        .memory = memory,
    };
    list_held(&fetcher->arena, lane, &order->fetch);
    hg_party_charge(memory, order->fetch.max_bytes);
    lane->fetching = true;
    lane->due_ms = HG_NEVER;
}

void hg_fetcher_run(struct hg_fetcher *fetcher)
{
    struct hg_dispatcher *dispatcher = fetcher->dispatcher;
    size_t bytes = 0;

    if (fetcher->busy)
        return;
    while (fetcher->order_count < LANES_A_FETCH && bytes < BYTES_A_FETCH) {
        struct hg_seat *seat = hg_budget_next(&dispatcher->memory);

        if (!seat)
            break;

        struct hg_lane *lane = HG_CONTAINER(seat, struct hg_lane, fetch_seat);
        if (fetcher->order_count > 0 && fetcher->for_deleted != !lane->endpoint)
            break;
        fetcher->for_deleted = !lane->endpoint;
        if (hg_flow_wants(lane, hg_clock_now()).memory == seat->party) {
            add_order(fetcher, lane, seat->party);
            bytes += fetcher->orders[fetcher->order_count - 1].fetch.max_bytes;
        }
        hg_lane_review(lane);
    }
    if (fetcher->order_count == 0)
        return;
    fetcher->busy = true;
    dispatcher->errands++;
    hg_link_submit(dispatcher->view->link, HG_ROLE_WRITER, &fetcher->task);
}

HG_LOOP_CALLBACK(on_retry_timer)
{
    struct hg_fetcher *fetcher = context;

    fetcher->busy = false;
    hg_loop_soon(fetcher->dispatcher->pump);
}

struct hg_fetcher *hg_fetcher_open(struct hg_dispatcher *dispatcher)
{
    struct hg_fetcher *fetcher = hg_allocate(sizeof *fetcher);

    fetcher->dispatcher = dispatcher;
    fetcher->retry_timer = hg_loop_timer(dispatcher->view->loop, on_retry_timer, fetcher);
    fetcher->task = (struct hg_task){.run = run_fetch, .done = on_fetched};
    return fetcher;
}

void hg_fetcher_close(struct hg_fetcher *fetcher)
{
    if (!fetcher)
        return;
    event_free(fetcher->retry_timer);
    free(fetcher);
}
