#include "dispatch/dispatcher.h"

#include "base/log.h"
#include "dispatch/attempt.h"
#include "dispatch/bearer.h"
#include "dispatch/fetch.h"
#include "dispatch/flow.h"
#include "dispatch/intake.h"
#include "dispatch/lag.h"
#include "dispatch/lane.h"
#include "dispatch/result.h"
#include "dispatch/runner.h"
#include "dispatch/survey.h"
#include "dispatch/tenant.h"
#include "dispatch/work.h"

enum {
    MEMORY_BUDGET = 48 << 20,
    STARTS_A_TURN = 32,
    SETTLING_LIMIT = 4096, /* each is a delivery that a crash would repeat */
    /* A commit that began before we took a slot told the old holder, and may end after our scan. */
    SECOND_SCAN_WAIT = 2 * HG_SECOND,
};

/*
 * A turn of the loop takes in every reply, but starts only a few requests. So requests pile up only
 * while receivers are slow, and not while we are: then each would want a connection of its own, and
 * the handshakes would make us slower still.
 *
 * A start that needs a handshake is its share's last in the turn. The other shares go on, or a
 * thousand lanes that reconnect after a timeout would hold a healthy one to their pace.
 */
static void give_turns(struct hg_dispatcher *dispatcher)
{
    for (struct hg_seat *seat;
         dispatcher->starts < STARTS_A_TURN && (seat = hg_budget_next(&dispatcher->sockets));) {
        struct hg_lane *lane = HG_CONTAINER(seat, struct hg_lane, send_seat);
        struct hg_party *party = seat->party;
        size_t connecting = hg_client_connecting(dispatcher->client);

        if (hg_flow_wants(lane, hg_clock_now()).socket == party) {
            hg_attempt_start(lane, party);
            party->share->resting = hg_client_connecting(dispatcher->client) > connecting;
            dispatcher->starts++;
        }
        hg_lane_review(lane);
    }
    if (dispatcher->starts > 0)
        hg_loop_after(dispatcher->next_turn, 0);
}

HG_LOOP_CALLBACK(on_next_turn)
{
    struct hg_dispatcher *dispatcher = context;

    /* Lookups can end together, and leave more handshakes waiting than a turn begins. */
    bool behind = hg_client_connecting(dispatcher->client) > HG_TIERS;

    dispatcher->starts = 0;
    for (size_t tier = 0; tier < HG_TIERS; tier++)
        dispatcher->sockets.shares[tier].resting = behind && tier != HG_TIER_HEALTHY;
    if (behind)
        hg_loop_after(dispatcher->next_turn, 0);
    hg_loop_soon(dispatcher->pump);
}

HG_LOOP_CALLBACK(pump)
{
    struct hg_dispatcher *dispatcher = context;

    if (dispatcher->stopping) {
        if (dispatcher->flying + dispatcher->settling + dispatcher->errands == 0 &&
            hg_slots_have_resigned(dispatcher->slots))
            event_base_loopbreak(dispatcher->view->loop);
    } else if (dispatcher->settling < SETTLING_LIMIT) {
        give_turns(dispatcher);
        hg_fetcher_run(dispatcher->fetcher);
    }
}

static void on_stored(void *context, const struct hg_write *write)
{
    struct hg_dispatcher *dispatcher = context;
    const struct hg_group *group = &write->group;
    struct hg_tenant *erased =
        group->erasure_count ? hg_tenant_find(dispatcher, group->scope) : NULL;

    for (struct hg_lane *lane = erased ? LIST_FIRST(&erased->lanes) : NULL; lane;
         lane = LIST_NEXT(lane, sibling)) {
        hg_work_shed(lane);
        hg_lane_review(lane);
    }
    for (size_t i = 0; i < group->job_count; i++) {
        const struct hg_job *job = group->jobs[i];
        struct hg_lane_summary summary = {job->lane, group->scope, job->endpoint, job->due_ms};
        struct hg_lane *lane = hg_survey_lane(dispatcher->survey, &summary);

        if (lane) {
            hg_fetch_offer(lane, write, i);
            hg_lane_review(lane);
        }
    }
}

static void on_uncertain(void *context)
{
    struct hg_dispatcher *dispatcher = context;

    hg_survey_rescan(dispatcher->survey, HG_SECOND);
}

static void on_catalog(void *context, const struct hg_entry *entry)
{
    struct hg_dispatcher *dispatcher = context;
    struct hg_tenant *tenant = hg_tenant_find(dispatcher, entry->scope);
    struct hg_lane *lane;

    /* Its lane may have left memory, with jobs that are due only much later. */
    if (entry->kind == HG_KIND_ENDPOINT && !entry->document)
        hg_survey_rescan(dispatcher->survey, HG_SECOND);
    if (entry->kind == HG_KIND_BACKGROUND)
        hg_runner_offer(dispatcher->runner, entry);
    if (!tenant)
        return;

    bool whole = entry->kind == HG_KIND_APPLICATION;
    if (whole)
        hg_tenant_configure(tenant);
    LIST_FOREACH (lane, &tenant->lanes, sibling) {
        if (whole || strcmp(lane->endpoint_id, entry->id) == 0) {
            hg_lane_configure(lane);
            hg_lane_review(lane);
        }
    }
}

static void on_slots(void *context, uint64_t slots)
{
    struct hg_dispatcher *dispatcher = context;

    for (struct hg_lane *lane = dispatcher->lanes; lane; lane = lane->hh.next) {
        if (slots >> lane->tenant->slot & 1) {
            hg_work_shed(lane);
            hg_lane_review(lane);
        }
    }
    hg_survey_rescan(dispatcher->survey, 0);
    hg_runner_survey(dispatcher->runner);
    hg_loop_after(dispatcher->second_scan, SECOND_SCAN_WAIT);
    hg_loop_soon(dispatcher->pump);
}

HG_LOOP_CALLBACK(scan_again)
{
    struct hg_dispatcher *dispatcher = context;

    hg_survey_rescan(dispatcher->survey, 0);
}

struct hg_dispatcher *hg_dispatcher_open(struct hg_view *view, size_t max_sockets,
                                         struct hg_error *error)
{
    struct hg_client *client =
        hg_client_open(view->loop, &view->settings->egress, view->guard, max_sockets, error);

    if (!client)
        return NULL;

    struct hg_dispatcher *dispatcher = hg_allocate(sizeof *dispatcher);
    dispatcher->view = view;
    dispatcher->client = client;
    dispatcher->bearers = hg_bearers_new(view->loop, client);
    dispatcher->pump = hg_loop_timer(view->loop, pump, dispatcher);
    dispatcher->next_turn = hg_loop_timer(view->loop, on_next_turn, dispatcher);
    dispatcher->second_scan = hg_loop_timer(view->loop, scan_again, dispatcher);
    dispatcher->lag_timer = hg_lag_watch(dispatcher);
    dispatcher->slots = hg_slots_open(view, on_slots, dispatcher);
    dispatcher->survey = hg_survey_open(dispatcher);
    dispatcher->intake = hg_intake_open(dispatcher);
    dispatcher->fetcher = hg_fetcher_open(dispatcher);
    dispatcher->results = hg_results_open(dispatcher);
    dispatcher->runner = hg_runner_open(dispatcher);
    hg_budget_start(&dispatcher->sockets, max_sockets / 2);
    hg_budget_start(&dispatcher->memory, MEMORY_BUDGET);
    hg_catalog_watch(view->catalog, on_catalog, dispatcher);
    return dispatcher;
}

struct hg_observer hg_dispatcher_observer(struct hg_dispatcher *dispatcher)
{
    return (struct hg_observer){
        .mailbox = hg_link_mailbox(dispatcher->view->link),
        .stored = on_stored,
        .uncertain = on_uncertain,
        .context = dispatcher,
    };
}

static void *run(void *context)
{
    struct hg_dispatcher *dispatcher = context;

    pthread_setname_np(pthread_self(), "delivery");
    event_base_dispatch(dispatcher->view->loop);
    return NULL;
}

bool hg_dispatcher_start(struct hg_dispatcher *dispatcher, struct hg_error *error)
{
    int failure = pthread_create(&dispatcher->thread, NULL, run, dispatcher);

    dispatcher->started = !failure;
    return dispatcher->started || hg_fail(error, "cannot start a thread: %s", strerror(failure));
}

struct reload {
    struct hg_letter letter;
    struct hg_dispatcher *dispatcher;
    struct hg_profiles *profiles;
    X509_STORE *roots;
};

static void open_reload_letter(struct hg_letter *letter)
{
    struct reload *reload = HG_CONTAINER(letter, struct reload, letter);
    struct hg_dispatcher *dispatcher = reload->dispatcher;
    struct hg_profiles *old = hg_view_adopt(dispatcher->view, reload->profiles);

    hg_client_trust(dispatcher->client, reload->roots);
    for (struct hg_lane *lane = dispatcher->lanes; lane; lane = lane->hh.next) {
        hg_lane_configure(lane);
        hg_lane_review(lane);
    }
    hg_profiles_close(old);
    free(reload);
}

void hg_dispatcher_reload(struct hg_dispatcher *dispatcher, struct hg_profiles *profiles,
                          X509_STORE *roots)
{
    struct reload *reload = hg_allocate(sizeof *reload);

    *reload = (struct reload){{.open = open_reload_letter}, dispatcher, profiles, roots};
    hg_mailbox_post(hg_link_mailbox(dispatcher->view->link), &reload->letter);
}

static void open_stop_letter(struct hg_letter *letter)
{
    struct hg_dispatcher *dispatcher = HG_CONTAINER(letter, struct hg_dispatcher, stop_letter);

    if (dispatcher->flying > 0)
        hg_log(HG_LOG_INFO, "waiting for %zu attempts under way", dispatcher->flying);
    dispatcher->stopping = true;
    hg_slots_resign(dispatcher->slots);
}

void hg_dispatcher_stop(struct hg_dispatcher *dispatcher)
{
    if (!dispatcher || !dispatcher->started)
        return;
    dispatcher->stop_letter.open = open_stop_letter;
    hg_mailbox_post(hg_link_mailbox(dispatcher->view->link), &dispatcher->stop_letter);
    pthread_join(dispatcher->thread, NULL);
    dispatcher->started = false;
}

void hg_dispatcher_close(struct hg_dispatcher *dispatcher)
{
    if (!dispatcher)
        return;

    /* News from the writer can outlast the loop. */
    hg_mailbox_open_all(hg_link_mailbox(dispatcher->view->link));
    while (dispatcher->lanes)
        hg_lane_free(dispatcher->lanes);
    hg_runner_close(dispatcher->runner);
    hg_results_close(dispatcher->results);
    hg_fetcher_close(dispatcher->fetcher);
    hg_intake_close(dispatcher->intake);
    hg_survey_close(dispatcher->survey);
    hg_slots_close(dispatcher->slots);
    hg_bearers_free(dispatcher->bearers);
    hg_client_close(dispatcher->client);
    event_free(dispatcher->lag_timer);
    event_free(dispatcher->second_scan);
    event_free(dispatcher->next_turn);
    event_free(dispatcher->pump);
    hg_buffer_clear(&dispatcher->headers);
    free(dispatcher);
}
