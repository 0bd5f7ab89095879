/*
 * Tasks take turns, one step at a time. A replay takes its next step only when its lanes have taken
 * up the jobs of the last, so a live message never waits behind more than about one step of it, and
 * the replay goes at the pace of the receiver.
 */
#include "dispatch/runner.h"

#include "base/clock.h"
#include "dispatch/flow.h"
#include "dispatch/step.h"

enum { PAUSE = 10, RETRY_WAIT = HG_SECOND };

struct run {
    TAILQ_ENTRY(run) link;
    char *id;
    size_t limit;          /* that the last step left */
    struct hg_write *last; /* or NULL */
    size_t taken_up;       /* how many of its jobs have left storage */
};

struct hg_runner {
    struct hg_dispatcher *dispatcher;
    TAILQ_HEAD(, run) runs; /* in the order of their turns */
    struct event *timer;
    struct run *stepping; /* or NULL */
    struct hg_step step;
    struct hg_task refresh;
};

static bool is_ours(const struct hg_runner *runner, const struct hg_background *task)
{
    return task && task->entry.document && hg_background_is_running(task) &&
           hg_slots_holds(runner->dispatcher->slots, hg_write_slot(task->query.application));
}

static void release(struct run *run)
{
    hg_shared_drop(run->last);
    free(run->id);
    free(run);
}

/* One origin that is down must not hold up the messages for all others. */
static bool still_waits(const struct hg_runner *runner, const struct hg_job *job, int64_t now_ms)
{
    const struct hg_lane *lane;

    HASH_FIND_STR(runner->dispatcher->lanes, job->lane, lane);
    if (!lane || !lane->endpoint || job->due_ms > now_ms || hg_flow_is_shut(lane) ||
        (lane->own_url && !lane->endpoint->paused && hg_flow_opens(lane) > now_ms))
        return false;
    return lane->fetching || lane->due_ms <= job->due_ms;
}

static bool may_step(const struct hg_runner *runner, struct run *run)
{
    const struct hg_group *last = run->last ? &run->last->group : NULL;
    int64_t now = hg_clock_now();

    for (; last && run->taken_up < last->job_count; run->taken_up++)
        if (still_waits(runner, last->jobs[run->taken_up], now))
            return false;
    return true;
}

static void end_step(struct hg_runner *runner, int64_t wait_ms)
{
    runner->stepping->limit = runner->step.limit;
    runner->stepping = NULL;
    hg_shared_drop(runner->step.task);
    hg_step_clear(&runner->step);
    runner->dispatcher->errands--;
    hg_loop_soon(runner->dispatcher->pump);
    hg_loop_after(runner->timer, wait_ms);
}

static void on_refreshed(struct hg_task *task)
{
    end_step(HG_CONTAINER(task, struct hg_runner, refresh), task->succeeded ? PAUSE : RETRY_WAIT);
}

static void on_written(struct hg_write *write)
{
    struct hg_runner *runner = write->context;
    struct run *run = runner->stepping;
    enum hg_group_status status = write->group.status;

    if (status == HG_GROUP_STORED) {
        hg_shared_drop(run->last);
        run->last = write;
        run->taken_up = 0;
        end_step(runner, PAUSE);
        return;
    }
    hg_shared_drop(write);
    if (status == HG_GROUP_CONFLICT)
        hg_link_refresh(runner->dispatcher->view->link, &runner->refresh);
    else
        end_step(runner, status == HG_GROUP_STALE ? PAUSE : RETRY_WAIT);
}

static void on_read(struct hg_task *errand)
{
    struct hg_runner *runner = HG_CONTAINER(errand, struct hg_runner, step.errand);
    struct hg_dispatcher *dispatcher = runner->dispatcher;

    if (!errand->succeeded) {
        end_step(runner, RETRY_WAIT);
        return;
    }

    struct hg_write *write = hg_step_write(dispatcher->view, &runner->step);
    write->group.lease = hg_slots_token(dispatcher->slots, write->group.slot);
    hg_link_commit(dispatcher->view->link, write, on_written, runner);
}

static void begin_step(struct hg_runner *runner, struct run *run, const struct hg_background *task)
{
    TAILQ_REMOVE(&runner->runs, run, link);
    TAILQ_INSERT_TAIL(&runner->runs, run, link);
    hg_shared_keep(task);
    runner->stepping = run;
    runner->step = (struct hg_step){
        .task = task, .limit = run->limit, .errand = {.run = hg_step_read, .done = on_read}};
    runner->dispatcher->errands++;
    hg_link_submit(runner->dispatcher->view->link, HG_ROLE_READER, &runner->step.errand);
}

HG_LOOP_CALLBACK(take_turn)
{
    struct hg_runner *runner = context;

    if (runner->stepping || runner->dispatcher->stopping)
        return;
    for (struct run *run = TAILQ_FIRST(&runner->runs), *next; run; run = next) {
        const struct hg_background *task = (const void *)hg_catalog_find(
            runner->dispatcher->view->catalog, HG_KIND_BACKGROUND, HG_BACKGROUND_SCOPE, run->id);

        next = TAILQ_NEXT(run, link);
        if (!is_ours(runner, task)) {
            TAILQ_REMOVE(&runner->runs, run, link);
            release(run);
        } else if (may_step(runner, run)) {
            begin_step(runner, run, task);
            return;
        }
    }
    if (!TAILQ_EMPTY(&runner->runs))
        hg_loop_after(runner->timer, PAUSE);
}

void hg_runner_offer(struct hg_runner *runner, const struct hg_entry *task)
{
    struct run *run;

    if (!is_ours(runner, (const struct hg_background *)task))
        return;
    TAILQ_FOREACH (run, &runner->runs, link)
        if (strcmp(run->id, task->id) == 0)
            return;
    run = hg_allocate(sizeof *run);
    run->id = hg_copy_text(task->id);
    TAILQ_INSERT_TAIL(&runner->runs, run, link);
    hg_loop_soon(runner->timer);
}

void hg_runner_survey(struct hg_runner *runner)
{
    struct hg_entries tasks =
        hg_catalog_list(runner->dispatcher->view->catalog, HG_KIND_BACKGROUND, NULL);

    for (size_t i = 0; i < tasks.count; i++)
        hg_runner_offer(runner, tasks.items[i]);
}

struct hg_runner *hg_runner_open(struct hg_dispatcher *dispatcher)
{
    struct hg_runner *runner = hg_allocate(sizeof *runner);

    runner->dispatcher = dispatcher;
    TAILQ_INIT(&runner->runs);
    runner->timer = hg_loop_timer(dispatcher->view->loop, take_turn, runner);
    runner->refresh.done = on_refreshed;
    hg_runner_survey(runner);
    return runner;
}

void hg_runner_close(struct hg_runner *runner)
{
    for (struct run *run = TAILQ_FIRST(&runner->runs), *next; run; run = next) {
        next = TAILQ_NEXT(run, link);
        release(run);
    }
    event_free(runner->timer);
    free(runner);
}
