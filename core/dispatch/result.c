#include "dispatch/result.h"

#include "base/id.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/random.h"
#include "dispatch/flow.h"
#include "dispatch/lane.h"
#include "dispatch/message.h"
#include "dispatch/operational.h"
#include "dispatch/work.h"

enum {
    FAILURES_WORTH_TELLING = 4, /* of one delivery, as Svix has it */
    REWRITE_WAIT = 250,
    PATIENCE_WHEN_STOPPING = 5 * HG_SECOND,
};

/* The results that storage has failed to take. They are offered again, together. */
struct hg_results {
    struct hg_dispatcher *dispatcher;
    struct hg_write **refused;
    size_t count;
    struct hg_arena arena;
    struct event *timer;
    int64_t give_up_at; /* monotonic; 0 until a write fails during a stop */
};

/* What becomes of a job and its delivery. */
struct fate {
    int32_t attempts;
    int64_t due_ms; /* HG_NEVER: the job is done */
    enum hg_delivery_status status;
    struct hg_decision decision;
};

static void on_written(struct hg_write *write);

static void submit(struct hg_write *write, struct hg_work *work)
{
    struct hg_dispatcher *dispatcher = work->lane->tenant->dispatcher;

    write->group.lease = hg_slots_token(dispatcher->slots, write->group.slot);
    hg_operational_commit(dispatcher->view, write, on_written, work);
}

static void finish(struct hg_write *write)
{
    struct hg_work *work = write->context;
    struct hg_lane *lane = work->lane;

    /* Unless this very write was stored, only storage knows where the job stands. */
    int64_t due_ms = write->group.status == HG_GROUP_STORED ? write->group.jobs[0]->due_ms : 0;

    if (due_ms != HG_NEVER && hg_flow_is_ordered(lane))
        hg_work_shed(lane);
    lane->due_ms = HG_MIN(lane->due_ms, due_ms);
    lane->active_ms = hg_clock_now();
    hg_work_finish(work);
    hg_shared_drop(write);
    hg_lane_review(lane);
}

static void on_written(struct hg_write *write)
{
    const struct hg_work *work = write->context;
    struct hg_results *results = work->lane->tenant->dispatcher->results;

    if (write->group.status != 0) {
        finish(write);
        return;
    }
    if (results->count == 0)
        hg_loop_after(results->timer, REWRITE_WAIT);
    results->refused =
        hg_arena_extend(&results->arena, results->refused, results->count, sizeof(void *));
    results->refused[results->count++] = write;
}

HG_LOOP_CALLBACK(rewrite)
{
    struct hg_results *results = context;

    if (results->dispatcher->stopping && results->give_up_at == 0)
        results->give_up_at = hg_clock_monotonic() + PATIENCE_WHEN_STOPPING;

    bool give_up = results->give_up_at != 0 && hg_clock_monotonic() >= results->give_up_at;
    if (give_up)
        hg_log(HG_LOG_WARNING, "%zu results could not be stored: those attempts will be repeated",
               results->count);
    for (size_t i = 0; i < results->count; i++) {
        if (give_up)
            finish(results->refused[i]);
        else
            submit(results->refused[i], results->refused[i]->context);
    }
    results->count = 0;
    hg_arena_clear(&results->arena);
}

struct hg_results *hg_results_open(struct hg_dispatcher *dispatcher)
{
    struct hg_results *results = hg_allocate(sizeof *results);

    results->dispatcher = dispatcher;
    results->timer = hg_loop_timer(dispatcher->view->loop, rewrite, results);
    return results;
}

void hg_results_close(struct hg_results *results)
{
    if (!results)
        return;
    event_free(results->timer);
    free(results);
}

static bool is_manual(const struct hg_work *work)
{
    return work->name.resend != 0;
}

static void measure(const struct hg_work *work, const struct fate *fate,
                    const struct hg_attempt *attempt)
{
    if (attempt) {
        hg_metric_add(&hg_metrics.attempts[attempt->outcome], 1);
        hg_histogram_observe(&hg_metrics.attempt_time, attempt->duration_ms * INT64_C(1000));
    }
    if (is_manual(work) || work->delivery->status == HG_DELIVERY_SUCCEEDED)
        return;
    if (attempt)
        hg_histogram_observe(&hg_metrics.attempt_delay,
                             (attempt->started_ms - work->job->due_ms) * 1000);
    hg_metric_add(&hg_metrics.exhausted, fate->status == HG_DELIVERY_FAILED);
    hg_metric_add(&hg_metrics.canceled, fate->status == HG_DELIVERY_CANCELED);
}

/* The operational event that an attempt causes, or NULL. */
static const char *event_of(const struct hg_work *work, const struct fate *fate)
{
    enum hg_delivery_status before = work->delivery->status;

    if (before == HG_DELIVERY_SUCCEEDED)
        return NULL;
    if (fate->status == HG_DELIVERY_SUCCEEDED)
        return before == HG_DELIVERY_FAILED || work->job->attempts >= FAILURES_WORTH_TELLING
                   ? "message.attempt.recovered"
                   : NULL;
    if (is_manual(work) || fate->attempts == work->job->attempts)
        return NULL;
    if (fate->status == HG_DELIVERY_FAILED)
        return "message.attempt.exhausted";
    return fate->attempts == FAILURES_WORTH_TELLING ? "message.attempt.failing" : NULL;
}

static void tell(const struct hg_work *work, const struct fate *fate,
                 const struct hg_attempt *attempt, struct hg_write *write)
{
    const struct hg_lane *lane = work->lane;
    const char *event_type = attempt ? event_of(work, fate) : NULL;

    if (!event_type || !lane->endpoint || hg_message_is_test(work->message))
        return;

    cJSON *attributes = hg_message_attributes(work->message);
    cJSON *details = cJSON_CreateObject();

    hg_json_set_text(details, "msgId", hg_id_format(NULL, work->message->id).text);
    hg_json_set_text(details, "msgEventId", hg_json_text(attributes, "eventId"));

    cJSON *last = cJSON_AddObjectToObject(details, "lastAttempt");
    hg_json_set_text(last, "id", hg_id_format(HG_ATTEMPT_PREFIX, attempt->id).text);
    hg_json_set_integer(last, "responseStatusCode", attempt->status);
    hg_json_set_time(last, "timestamp", attempt->started_ms);
    hg_notice_add(lane->tenant->dispatcher->view, event_type, lane->tenant->application,
                  &lane->endpoint->entry, details, write);
    cJSON_Delete(attributes);
}

static void settle(struct hg_work *work, const struct fate *fate, const struct hg_attempt *attempt)
{
    struct hg_write *write = hg_write_new(work->lane->tenant->id, HG_NEVER);
    struct hg_job job = *work->job;
    struct hg_delivery delivery = *work->delivery;

    /* A resend that does not succeed leaves the delivery to its schedule, if it still has one. */
    bool decides = !is_manual(work) || fate->status == HG_DELIVERY_SUCCEEDED ||
                   (delivery.next_ms == HG_NEVER && fate->due_ms == HG_NEVER &&
                    delivery.status != HG_DELIVERY_FAILED);

    job.name = work->name;
    job.revision++;
    job.attempts = fate->attempts;
    job.due_ms = fate->due_ms;
    delivery.sequence = work->name.sequence;
    delivery.status = fate->status;
    delivery.next_ms = fate->due_ms;
    hg_write_add(
        write,
        &(struct hg_row){.job = &job, .delivery = decides ? &delivery : NULL, .attempt = attempt});
    tell(work, fate, attempt, write);
    measure(work, fate, attempt);
    hg_work_settle(work);
    submit(write, work);
}

void hg_result_cancel(struct hg_work *work)
{
    struct fate fate = {work->job->attempts, HG_NEVER, HG_DELIVERY_CANCELED, {0}};

    hg_work_launch(work);
    settle(work, &fate, NULL);
}

static struct fate decide(const struct hg_work *work, const struct hg_post_result *result,
                          int64_t now_ms)
{
    const struct hg_lane *lane = work->lane;
    struct fate fate = {work->job->attempts + 1, HG_NEVER, HG_DELIVERY_SUCCEEDED, {0}};

    if (result->outcome == HG_OUTCOME_SUCCESS)
        return fate;

    /* Our own fault spends no attempt. If the endpoint has gone, the next fetch cancels the job. */
    if (result->outcome == HG_OUTCOME_INTERNAL || !lane->profile)
        return (struct fate){work->job->attempts, now_ms, work->delivery->status, {0}};

    struct hg_failure failure = {
        .attempt = fate.attempts,
        .age_ms = HG_MAX(now_ms - work->message->created_ms, 0),
        .outcome = result->outcome,
        .status = result->status,
        .retry_after_ms = result->retry_after_ms,
        .random = hg_random_fraction(),
    };
    fate.decision = hg_retry_decide(lane->profile->retry, &failure);
    fate.status = HG_DELIVERY_FAILED;
    if (fate.decision.verdict == HG_VERDICT_RETRY && !is_manual(work)) {
        fate.status = HG_DELIVERY_RETRYING;
        fate.due_ms = now_ms + fate.decision.delay_ms;
    }
    return fate;
}

static void note_failure(struct hg_lane *lane, const struct hg_post_result *result,
                         const struct fate *fate)
{
    free(lane->reason);
    lane->reason = result->outcome == HG_OUTCOME_STATUS
                       ? hg_format("the receiver answered %d", result->status)
                       : hg_copy_text(result->note);
    if (lane->own_url || lane->disable_reason || lane->endpoint->disabled)
        return;
    if (fate->decision.verdict == HG_VERDICT_DISABLE)
        lane->disable_reason = hg_copy_text(lane->reason);
    else if (hg_health_is_hopeless(&lane->health, &lane->rules))
        lane->disable_reason =
            hg_format("every attempt has failed since %s; the last time, %s",
                      hg_clock_format(lane->health.trouble.failing_since_ms).text, lane->reason);
}

static void observe(const struct hg_work *work, const struct hg_ending *ending,
                    const struct fate *fate, const struct hg_attempt *attempt, int64_t now_ms)
{
    struct hg_lane *lane = work->lane;
    struct hg_observation seen = {
        .outcome = attempt->outcome,
        .status = attempt->status,
        .sequence = attempt->sequence,
        .duration_ms = attempt->duration_ms,
        .hold_ms = fate->decision.hold_ms,
        .probe = ending->probe,
        .now_ms = now_ms,
        .random = hg_random_fraction(),
    };

    /* What an old URL said is no evidence about the new one. */
    if (!lane->endpoint || (ending->endpoint && !lane->own_url &&
                            hg_endpoint_is_renewed(ending->endpoint, lane->endpoint)))
        return;
    hg_health_observe(&lane->health, &lane->rules, &seen);
    if (seen.outcome != HG_OUTCOME_SUCCESS)
        note_failure(lane, ending->result, fate);
}

static void report(const struct hg_work *work, const struct hg_attempt *attempt,
                   const struct fate *fate)
{
    if (attempt->outcome == HG_OUTCOME_SUCCESS)
        return;

    struct hg_id_text id = hg_id_format(NULL, work->message->id);
    char *cause = attempt->outcome == HG_OUTCOME_STATUS ? hg_format("status %d", attempt->status)
                                                        : hg_copy_text(attempt->note);

    if (attempt->outcome == HG_OUTCOME_INTERNAL)
        hg_log(HG_LOG_ERROR, "cannot send %s to %s: %s", id.text, work->lane->name, cause);
    else if (fate->due_ms == HG_NEVER)
        hg_log(HG_LOG_WARNING, "attempt %d of %s to %s failed (%s), and was the last",
               fate->attempts, id.text, work->lane->name, cause);
    else
        hg_log(HG_LOG_INFO, "attempt %d of %s to %s failed (%s); the next is at %s", fate->attempts,
               id.text, work->lane->name, cause, hg_clock_format(fate->due_ms).text);
    free(cause);
}

void hg_result_record(struct hg_work *work, const struct hg_ending *ending)
{
    const struct hg_post_result *result = ending->result;
    int64_t now = hg_clock_now();
    struct fate fate = decide(work, result, now);
    struct hg_attempt attempt = {
        .id = ending->id,
        .sequence = work->name.sequence,
        .endpoint = work->job->endpoint,
        .started_ms = ending->started_ms,
        .duration_ms = (int32_t)(hg_clock_monotonic() - work->started),
        .outcome = result->outcome,
        .status = result->status,
        .manual = is_manual(work),
        .url = ending->url,
        .note = result->note,
        .response = result->response,
    };

    observe(work, ending, &fate, &attempt, now);
    report(work, &attempt, &fate);
    settle(work, &fate, &attempt);
}
