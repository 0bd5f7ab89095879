#include "dispatch/record.h"

#include "base/clock.h"
#include "base/log.h"
#include "dispatch/operational.h"

#include <string.h>

enum {
    /* A failure soon followed by a success is not worth a write that every node must read. */
    FAILING_WORTH_RECORDING = HG_SECOND,
    LAST_FAILURE_PRECISION = HG_HOUR,
    RETRY_WAIT = HG_SECOND,
};

/* When its standing should be brought up to date. */
static int64_t standing_due(const struct hg_lane *lane, int64_t now_ms)
{
    const struct hg_trouble *now = &lane->health.trouble;
    const struct hg_trouble *was = &lane->recorded;
    bool has_standing = was->failing_since_ms || was->hold_until_ms;

    if (!hg_trouble_is_current(now, now_ms))
        return has_standing ? now_ms : HG_NEVER;
    if (now->trips != was->trips ||
        (now->hold_until_ms > now_ms && now->hold_until_ms != was->hold_until_ms))
        return now_ms;
    if (now->failing_since_ms != was->failing_since_ms ||
        now->failed_last_ms - was->failed_last_ms > LAST_FAILURE_PRECISION)
        return now->failing_since_ms + FAILING_WORTH_RECORDING;
    return HG_NEVER;
}

struct recording {
    struct hg_lane *lane;
    struct hg_trouble trouble;
    const char *disabled; /* why, if the write disables the endpoint */
};

static void on_recorded(struct hg_write *write)
{
    const struct recording *recording = write->context;
    struct hg_lane *lane = recording->lane;
    struct hg_dispatcher *dispatcher = lane->tenant->dispatcher;

    if (write->group.status == HG_GROUP_STORED)
        lane->recorded = recording->trouble;
    else if (write->group.status != HG_GROUP_STALE)
        lane->record_after_ms = hg_clock_now() + RETRY_WAIT;
    if (write->group.status == HG_GROUP_STORED && recording->disabled)
        hg_log(HG_LOG_WARNING, "disabled the endpoint %s: %s", lane->name, recording->disabled);
    lane->recording = false;
    dispatcher->errands--;
    hg_loop_soon(lane->timer);
    hg_loop_soon(dispatcher->pump);
    hg_shared_drop(write);
}

static void tell(const struct hg_lane *lane, const struct hg_trouble *trouble,
                 struct hg_write *write)
{
    int64_t since = trouble->failing_since_ms;
    int64_t was_since = lane->recorded.failing_since_ms;
    const char *event_type = since ? "endpoint.failing" : "endpoint.recovered";
    const char *reason = since ? lane->reason : NULL;

    if (lane->disable_reason) {
        event_type = "endpoint.disabled";
        reason = lane->disable_reason;
    } else if (!since == !was_since) {
        return;
    }

    cJSON *details = cJSON_CreateObject();
    since = since ? since : was_since;
    hg_json_set_time(details, "failSince", since ? since : hg_clock_now());
    if (reason)
        hg_json_set(details, "reason", hg_json_mended((struct hg_bytes){reason, strlen(reason)}));
    hg_notice_add(lane->tenant->dispatcher->view, event_type, lane->tenant->application,
                  &lane->endpoint->entry, details, write);
}

/* The write is stale if the endpoint has been changed or deleted meanwhile, and is then made anew.
 */
static void record(struct hg_lane *lane, int64_t now_ms)
{
    struct hg_tenant *tenant = lane->tenant;
    struct hg_dispatcher *dispatcher = tenant->dispatcher;
    struct hg_write *write = hg_view_write(dispatcher->view, tenant->id);
    struct recording *recording = hg_arena_allocate(&write->shared.arena, sizeof *recording);
    bool troubled = hg_trouble_is_current(&lane->health.trouble, now_ms);

    recording->lane = lane;
    recording->disabled = hg_arena_text(&write->shared.arena, lane->disable_reason);
    if (troubled)
        recording->trouble = lane->health.trouble;
    hg_standing_store(&lane->endpoint->entry, troubled ? &recording->trouble : NULL, lane->reason,
                      write);
    if (lane->disable_reason)
        hg_endpoint_disable(lane->endpoint, lane->disable_reason, write);
    tell(lane, &recording->trouble, write);

    write->group.lease = hg_slots_token(dispatcher->slots, tenant->slot);
    lane->recording = true;
    dispatcher->errands++;
    hg_operational_commit(dispatcher->view, write, on_recorded, recording);
}

int64_t hg_record_review(struct hg_lane *lane, int64_t now_ms)
{
    if (lane->recording || lane->own_url || !lane->endpoint)
        return HG_NEVER;

    const struct hg_tenant *tenant = lane->tenant;
    int64_t due_ms = lane->disable_reason ? now_ms : standing_due(lane, now_ms);

    if (due_ms == HG_NEVER || !hg_slots_holds(tenant->dispatcher->slots, tenant->slot))
        return HG_NEVER;
    due_ms = HG_MAX(due_ms, lane->record_after_ms);
    if (due_ms > now_ms)
        return due_ms;
    record(lane, now_ms);
    return HG_NEVER;
}
