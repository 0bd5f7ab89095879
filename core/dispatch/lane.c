#include "dispatch/lane.h"

#include "dispatch/destination.h"
#include "dispatch/flow.h"
#include "dispatch/record.h"
#include "dispatch/route.h"
#include "dispatch/tenant.h"
#include "dispatch/work.h"

enum {
    LINGER = HG_MINUTE, /* an idle lane keeps its window this long */
    OWN_URL_LANES = 4096,
    GUESSED_WEIGHT = 4096,
};

static bool is_idle(const struct hg_lane *lane)
{
    return lane->waiting.count + lane->flying.count + lane->settling.count == 0 &&
           !lane->fetching && !lane->recording;
}

/* When an idle lane may go, if nothing happens meanwhile; a scan brings it back for later work. */
static int64_t expiry_of(const struct hg_lane *lane, int64_t now_ms)
{
    const struct hg_tenant *tenant = lane->tenant;
    bool crowded = lane->own_url && tenant->own_url_lanes > OWN_URL_LANES / 2;

    if (!is_idle(lane))
        return HG_NEVER;
    if (!hg_slots_holds(tenant->dispatcher->slots, tenant->slot))
        return now_ms;
    if (lane->due_ms <= (lane->endpoint ? now_ms + HG_LANE_HORIZON : HG_NEVER - 1))
        return HG_NEVER;

    /* It stays long enough for its rate limit, and for a hold that is not stored. */
    int64_t expiry = lane->active_ms + (crowded ? HG_SECOND : LINGER);
    return HG_MAX(expiry, lane->health.trouble.hold_until_ms);
}

void hg_lane_review(struct hg_lane *lane)
{
    int64_t now = hg_clock_now();

    if (lane->waiting.count > 0 && hg_flow_opens(lane) > now)
        hg_work_shed(lane);

    struct hg_wants wants = hg_flow_wants(lane, now);
    hg_seat_move(&lane->send_seat, wants.socket);
    hg_seat_move(&lane->fetch_seat, wants.memory);
    if (wants.socket || wants.memory)
        hg_loop_soon(lane->tenant->dispatcher->pump);

    int64_t record_ms = hg_record_review(lane, now);
    int64_t expiry_ms = expiry_of(lane, now);
    int64_t wake_ms = HG_MIN(wants.wake_ms, HG_MIN(record_ms, expiry_ms));

    /*
     * A timer that is set too early is left: waking for nothing costs less than moving it. One
     * whose time has passed may still be far off, if the clock has stepped forward.
     */
    if (wake_ms < lane->wake_ms || (lane->wake_ms < now && wake_ms != HG_NEVER)) {
        lane->wake_ms = wake_ms;
        hg_loop_after(lane->timer, wake_ms - now);
    }
}

HG_LOOP_CALLBACK(on_timer)
{
    struct hg_lane *lane = context;
    int64_t now = hg_clock_now();

    lane->wake_ms = HG_NEVER;
    hg_record_review(lane, now);
    if (expiry_of(lane, now) <= now)
        hg_lane_free(lane);
    else
        hg_lane_review(lane);
}

static struct hg_health_rules rules_of(const struct hg_lane *lane)
{
    if (!lane->profile)
        return (struct hg_health_rules){.concurrency = 1, .disable_after_ms = HG_NEVER};

    const struct hg_profile_settings *settings = lane->profile->settings;
    int32_t own_concurrency = lane->own_url ? 0 : lane->endpoint->concurrency;

    return (struct hg_health_rules){
        .concurrency = own_concurrency ? own_concurrency : (int32_t)settings->concurrency,
        .breaker_wait_ms = settings->breaker ? settings->breaker_wait_ms : 0,
        .disable_after_ms = lane->own_url ? HG_NEVER : settings->disable_after_ms,
    };
}

static void recall_standing(struct hg_lane *lane)
{
    const struct hg_catalog *catalog = lane->tenant->dispatcher->view->catalog;
    const struct hg_standing *standing = hg_standing_find(catalog, &lane->endpoint->entry);

    lane->recorded = standing ? standing->trouble : (struct hg_trouble){0};
    lane->health = hg_health_start(lane->recorded);
    free(lane->reason);
    lane->reason = standing && standing->reason ? hg_copy_text(standing->reason) : NULL;
}

void hg_lane_configure(struct hg_lane *lane)
{
    const struct hg_view *view = lane->tenant->dispatcher->view;
    const struct hg_application *application = lane->tenant->application;
    const struct hg_endpoint *old = lane->endpoint;
    const struct hg_endpoint *endpoint =
        application ? hg_endpoint_find(view->catalog, lane->tenant->id, lane->endpoint_id) : NULL;
    const struct hg_profile *profile =
        endpoint ? hg_profiles_find(view->profiles, hg_endpoint_profile_name(application, endpoint))
                 : NULL;

    if (endpoint == old && profile == lane->profile)
        return;

    hg_work_shed(lane);
    hg_destination_drop(lane->destination);
    hg_shared_keep(endpoint);
    lane->destination = NULL;
    lane->endpoint = endpoint;
    lane->profile = profile;
    lane->rules = rules_of(lane);
    lane->purge_ms = 0;

    /* A lane that was in order knows only when its head is due. */
    if (old && old->ordered && lane->due_ms != HG_NEVER)
        lane->due_ms = 0;
    if (!old && endpoint && !lane->own_url)
        recall_standing(lane);

    bool renewed = old && endpoint && !lane->own_url && hg_endpoint_is_renewed(old, endpoint);
    if (renewed)
        lane->health = hg_health_start((struct hg_trouble){0});
    if (renewed || !endpoint || endpoint->disabled) {
        free(lane->disable_reason);
        lane->disable_reason = NULL;
    }
    hg_shared_drop(old);
}

static struct hg_lane *make(struct hg_tenant *tenant, const struct hg_lane_summary *of,
                            bool own_url)
{
    struct hg_dispatcher *dispatcher = tenant->dispatcher;
    struct hg_lane *lane = hg_allocate(sizeof *lane);

    lane->tenant = tenant;
    lane->name = hg_copy_text(of->lane);
    lane->endpoint_id = hg_copy_text(of->endpoint);
    lane->own_url = own_url;
    lane->rules = rules_of(lane);
    lane->health = hg_health_start((struct hg_trouble){0});
    lane->last_weight = GUESSED_WEIGHT;
    lane->due_ms = lane->wake_ms = HG_NEVER;
    lane->active_ms = hg_clock_now();
    lane->timer = hg_loop_timer(dispatcher->view->loop, on_timer, lane);
    hg_works_start(&lane->waiting);
    hg_works_start(&lane->flying);
    hg_works_start(&lane->settling);
    hg_lane_configure(lane);

    tenant->own_url_lanes += own_url;
    LIST_INSERT_HEAD(&tenant->lanes, lane, sibling);
    HASH_ADD_KEYPTR(hh, dispatcher->lanes, lane->name, strlen(lane->name), lane);
    return lane;
}

struct hg_lane *hg_lane_obtain(struct hg_dispatcher *dispatcher, const struct hg_lane_summary *of)
{
    struct hg_lane *lane;

    HASH_FIND_STR(dispatcher->lanes, of->lane, lane);
    if (lane)
        return lane;

    struct hg_tenant *tenant = hg_tenant_find(dispatcher, of->application);
    bool own_url = hg_route_is_own_url(of->lane);

    if (!tenant)
        tenant = hg_tenant_new(dispatcher, of->application);
    return own_url && tenant->own_url_lanes >= OWN_URL_LANES ? NULL : make(tenant, of, own_url);
}

void hg_lane_free(struct hg_lane *lane)
{
    struct hg_tenant *tenant = lane->tenant;

    hg_work_shed(lane);
    hg_seat_move(&lane->send_seat, NULL);
    hg_seat_move(&lane->fetch_seat, NULL);
    HASH_DEL(tenant->dispatcher->lanes, lane);
    LIST_REMOVE(lane, sibling);
    tenant->own_url_lanes -= lane->own_url;
    if (LIST_EMPTY(&tenant->lanes))
        hg_tenant_free(tenant);

    hg_destination_drop(lane->destination);
    hg_shared_drop(lane->endpoint);
    event_free(lane->timer);
    free(lane->disable_reason);
    free(lane->reason);
    free(lane->endpoint_id);
    free(lane->name);
    free(lane);
}
