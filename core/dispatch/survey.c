#include "dispatch/survey.h"

#include "base/log.h"
#include "dispatch/intake.h"
#include "dispatch/lane.h"

enum {
    SCAN_PAGE = 1000,
    SCAN_PERIOD = HG_LANE_HORIZON / 3,
    POLL_PERIOD = 20,
    RETRY_WAIT = HG_SECOND,
};

struct hg_survey {
    struct hg_dispatcher *dispatcher;

    struct hg_task scan;
    struct event *scan_timer;
    int64_t next_scan; /* monotonic */
    char *scanned_to;  /* the last lane of the scan that is under way, or NULL between scans */

    struct hg_task poll;
    struct event *poll_timer;
    struct hg_news news;
};

static void submit(struct hg_survey *survey, struct hg_task *task)
{
    if (survey->dispatcher->stopping)
        return;
    survey->dispatcher->errands++;
    hg_link_submit(survey->dispatcher->view->link, HG_ROLE_WRITER, task);
}

void hg_survey_rescan(struct hg_survey *survey, int64_t within_ms)
{
    int64_t now = hg_clock_monotonic();

    survey->next_scan = HG_MIN(survey->next_scan, now + within_ms);
    if (!survey->scanned_to)
        hg_loop_after(survey->scan_timer, survey->next_scan - now);
}

struct hg_lane *hg_survey_lane(struct hg_survey *survey, const struct hg_lane_summary *summary)
{
    struct hg_dispatcher *dispatcher = survey->dispatcher;

    if (!hg_slots_holds(dispatcher->slots, hg_write_slot(summary->application)))
        return NULL;

    struct hg_lane *lane = hg_lane_obtain(dispatcher, summary);
    if (!lane) {
        hg_log(HG_LOG_WARNING, "%s has work for more origins than are served at once: some wait",
               summary->application);
        hg_survey_rescan(survey, RETRY_WAIT);
    }
    return lane;
}

/* A lane is wanted if it will soon have something to send, or has jobs to cancel. */
static void take_lanes(struct hg_survey *survey, struct hg_task *task)
{
    const struct hg_catalog *catalog = survey->dispatcher->view->catalog;
    int64_t horizon = hg_clock_now() + HG_LANE_HORIZON;

    for (size_t i = 0; task->succeeded && i < task->rows.count; i++) {
        const struct hg_lane_summary *summary = task->rows.items[i].lane;
        bool wanted = summary->due_ms <= horizon ||
                      !hg_endpoint_find(catalog, summary->application, summary->endpoint);
        struct hg_lane *lane = wanted ? hg_survey_lane(survey, summary) : NULL;

        if (lane) {
            lane->due_ms = HG_MIN(lane->due_ms, summary->due_ms);
            hg_lane_review(lane);
        }
    }
    hg_rows_clear(&task->rows);
    survey->dispatcher->errands--;
    hg_loop_soon(survey->dispatcher->pump);
}

static bool run_scan(struct hg_task *task, struct hg_session *session)
{
    const struct hg_survey *survey = HG_CONTAINER(task, struct hg_survey, scan);

    return hg_session_scan(session, &task->call, survey->scanned_to, SCAN_PAGE);
}

static void on_scanned(struct hg_task *task)
{
    struct hg_survey *survey = HG_CONTAINER(task, struct hg_survey, scan);
    bool more = task->succeeded && task->rows.count == SCAN_PAGE;
    char *last = more ? hg_copy_text(task->rows.items[SCAN_PAGE - 1].lane->lane) : NULL;

    take_lanes(survey, task);
    free(survey->scanned_to);
    survey->scanned_to = last;
    if (more)
        submit(survey, task);
    else
        hg_survey_rescan(survey, task->succeeded ? SCAN_PERIOD : RETRY_WAIT);
}

HG_LOOP_CALLBACK(begin_scan)
{
    struct hg_survey *survey = context;

    survey->next_scan = HG_NEVER;
    survey->scanned_to = hg_copy_text("");
    submit(survey, &survey->scan);
}

static bool run_poll(struct hg_task *task, struct hg_session *session)
{
    return hg_task_poll(task, session, &HG_CONTAINER(task, struct hg_survey, poll)->news);
}

static void on_polled(struct hg_task *task)
{
    struct hg_survey *survey = HG_CONTAINER(task, struct hg_survey, poll);

    take_lanes(survey, task);
    if (task->succeeded && survey->news.intake)
        hg_intake_wake(survey->dispatcher->intake);

    /* A poll that failed may have used up news that it never gave. */
    if (!task->succeeded)
        hg_survey_rescan(survey, RETRY_WAIT);
    hg_loop_after(survey->poll_timer, task->succeeded ? POLL_PERIOD : RETRY_WAIT);
}

HG_LOOP_CALLBACK(begin_poll)
{
    struct hg_survey *survey = context;

    submit(survey, &survey->poll);
}

struct hg_survey *hg_survey_open(struct hg_dispatcher *dispatcher)
{
    struct hg_survey *survey = hg_allocate(sizeof *survey);
    const struct hg_view *view = dispatcher->view;

    *survey = (struct hg_survey){
        .dispatcher = dispatcher,
        .scan = {.run = run_scan, .done = on_scanned},
        .scan_timer = hg_loop_timer(view->loop, begin_scan, survey),
        .next_scan = HG_NEVER,
        .poll = {.run = run_poll, .done = on_polled},
        .poll_timer = hg_loop_timer(view->loop, begin_poll, survey),
    };
    hg_survey_rescan(survey, 0);
    if (hg_queue_is_shared(hg_store_queue(view->store)))
        hg_loop_soon(survey->poll_timer);
    return survey;
}

void hg_survey_close(struct hg_survey *survey)
{
    if (!survey)
        return;
    event_free(survey->scan_timer);
    event_free(survey->poll_timer);
    free(survey->scanned_to);
    free(survey);
}
