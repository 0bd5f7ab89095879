#include "dispatch/attempt.h"

#include "base/id.h"
#include "dispatch/destination.h"
#include "dispatch/envelope.h"
#include "dispatch/lane.h"
#include "dispatch/message.h"
#include "dispatch/result.h"
#include "dispatch/tenant.h"
#include "dispatch/work.h"

struct attempt {
    struct hg_work *work;
    struct hg_party *socket;
    struct hg_destination *destination;
    struct hg_url *own_url;
    struct hg_buffer envelope;
    struct hg_ending ending;
};

static const struct hg_url *url_of(const struct attempt *attempt)
{
    return attempt->own_url || !attempt->destination ? attempt->own_url : attempt->destination->url;
}

static void on_done(void *context, const struct hg_post_result *result)
{
    struct attempt *attempt = context;
    struct hg_lane *lane = attempt->work->lane;

    attempt->ending.result = result;
    attempt->ending.url = url_of(attempt) ? url_of(attempt)->shown : "";
    attempt->ending.endpoint = attempt->destination ? attempt->destination->endpoint : NULL;
    hg_party_refund(attempt->socket, 1);
    hg_result_record(attempt->work, &attempt->ending);

    hg_destination_drop(attempt->destination);
    if (attempt->own_url)
        hg_url_free(attempt->own_url);
    hg_buffer_clear(&attempt->envelope);
    free(attempt);
    hg_lane_review(lane);
}

static bool find_destination(struct attempt *attempt, const cJSON *attributes,
                             struct hg_error *error)
{
    struct hg_lane *lane = attempt->work->lane;
    const char *own_url = hg_json_text(attributes, "webhookUrl");

    if (lane->own_url && !(attempt->own_url = hg_url_parse(own_url ? own_url : "", error)))
        return false;
    if (!lane->destination)
        lane->destination = hg_destination_new(lane->endpoint, lane->profile, lane->own_url, error);
    if (!lane->destination)
        return false;
    attempt->destination = lane->destination;
    attempt->destination->references++;
    return true;
}

static bool post(struct attempt *attempt, const cJSON *attributes, struct hg_error *error)
{
    const struct hg_work *work = attempt->work;
    struct hg_dispatcher *dispatcher = work->lane->tenant->dispatcher;
    struct hg_id_text message_id = hg_id_format(NULL, work->message->id);
    struct hg_signing signing = {
        .message_id = message_id.text,
        .event_type = work->message->event_type,
        .application_id = work->message->application,
        .endpoint_id = work->job->endpoint,
        .attempt = work->job->attempts + 1,
        .now_ms = attempt->ending.started_ms,
        .url = url_of(attempt)->bare,
        .target = url_of(attempt)->target,
        .body = hg_envelope_wrap(work->delivery->envelope, work->message, &attempt->envelope),
    };
    const char *own_type = attempt->envelope.data ? NULL : hg_json_text(attributes, "contentType");

    hg_buffer_rewind(&dispatcher->headers);
    if (!hg_destination_sign(attempt->destination, signing,
                             own_type ? own_type : "application/json", &dispatcher->headers, error))
        return false;

    struct hg_post request = {
        .url = url_of(attempt),
        .body = signing.body,
        .headers = {dispatcher->headers.data, dispatcher->headers.size},
        .timeout_ms = attempt->destination->profile->settings->timeout_ms,
        .done = on_done,
        .context = attempt,
    };
    hg_client_post(dispatcher->client, &request);
    return true;
}

void hg_attempt_start(struct hg_lane *lane, struct hg_party *socket)
{
    struct attempt *attempt = hg_resize(NULL, 1, sizeof *attempt);
    int64_t now = hg_clock_now();
    struct hg_error error = {0};

    *attempt = (struct attempt){
        .work = TAILQ_FIRST(&lane->waiting.list),
        .socket = socket,
        .ending = {.id = hg_id_make(now),
                   .started_ms = now,
                   .probe = lane->health.trouble.trips > 0},
    };
    hg_work_launch(attempt->work);
    hg_party_charge(socket, 1);
    hg_pace_spend(&lane->pace, lane->own_url ? 0 : lane->endpoint->throttle_rate, now);
    hg_tenant_spend(lane->tenant, now);

    cJSON *attributes = hg_message_attributes(attempt->work->message);
    if (!find_destination(attempt, attributes, &error) || !post(attempt, attributes, &error)) {
        struct hg_post_result fault = {
            .outcome = HG_OUTCOME_INTERNAL, .response = {"", 0}, .note = error.text};

        on_done(attempt, &fault);
    }
    cJSON_Delete(attributes);
    hg_error_clear(&error);
}
