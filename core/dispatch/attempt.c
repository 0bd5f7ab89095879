/*
 * Under OAuth2 an attempt may be several requests: for a token, to the receiver, and both again if
 * the receiver refuses the token. Only the last is recorded, so a token that was revoked or has
 * expired early costs a delivery nothing, even under a policy that gives up on 401.
 *
 * Rate limits count such a request when it is sent, or those that waited for a token would leave
 * all at once.
 */
#include "dispatch/attempt.h"

#include "base/id.h"
#include "dispatch/bearer.h"
#include "dispatch/destination.h"
#include "dispatch/envelope.h"
#include "dispatch/flow.h"
#include "dispatch/lane.h"
#include "dispatch/message.h"
#include "dispatch/result.h"
#include "dispatch/tenant.h"
#include "dispatch/work.h"
#include "net/oauth.h"

/* With no envelope, nothing else tells a test event from a real one. */
#define TEST_HEADER "webhook-test: true"

enum { UNAUTHORIZED = 401, MOST_TOKENS = 3 };

struct attempt {
    struct hg_work *work;
    struct hg_party *socket;
    struct hg_destination *destination;
    struct hg_url *own_url;
    cJSON *attributes; /* the message's */
    struct hg_buffer envelope;
    struct hg_ending ending;

    struct hg_bearer_wish wish;
    char *token; /* the last that was sent, or NULL */
    int tokens_sent;
    struct event *pace_timer; /* or NULL */
};

static const struct hg_url *url_of(const struct attempt *attempt)
{
    return attempt->own_url || !attempt->destination ? attempt->own_url : attempt->destination->url;
}

static struct hg_dispatcher *dispatcher_of(const struct attempt *attempt)
{
    return attempt->work->lane->tenant->dispatcher;
}

static void end(struct attempt *attempt, const struct hg_post_result *result)
{
    struct hg_lane *lane = attempt->work->lane;

    attempt->ending.result = result;
    attempt->ending.url = url_of(attempt) ? url_of(attempt)->shown : "";
    attempt->ending.endpoint = attempt->destination ? attempt->destination->endpoint : NULL;
    hg_party_refund(attempt->socket, 1);
    hg_result_record(attempt->work, &attempt->ending);

    hg_destination_drop(attempt->destination);
    hg_url_free(attempt->own_url);
    cJSON_Delete(attempt->attributes);
    free(attempt->token);
    if (attempt->pace_timer)
        event_free(attempt->pace_timer);
    hg_buffer_clear(&attempt->envelope);
    free(attempt);
    hg_lane_review(lane);
}

static void end_by_own_fault(struct attempt *attempt, const char *note)
{
    end(attempt, &(struct hg_post_result){
                     .outcome = HG_OUTCOME_INTERNAL, .response = {"", 0}, .note = note});
}

static void end_masking_token(struct attempt *attempt, struct hg_post_result result)
{
    char *response = hg_oauth_mask(result.response, attempt->token);
    char *note = hg_oauth_mask((struct hg_bytes){result.note, strlen(result.note)}, attempt->token);

    result.response.data = response;
    result.note = note;
    end(attempt, &result);
    free(response);
    free(note);
}

/* A second 401 is the receiver's verdict, unless that token too was replaced while it travelled. */
static bool deserves_another_token(const struct attempt *attempt)
{
    return attempt->tokens_sent == 1 ||
           (attempt->tokens_sent < MOST_TOKENS &&
            !hg_bearer_is_current(dispatcher_of(attempt)->bearers, attempt->wish.revision,
                                  attempt->token));
}

static void on_done(void *context, const struct hg_post_result *result)
{
    struct attempt *attempt = context;

    if (!attempt->token)
        end(attempt, result);
    else if (result->status == UNAUTHORIZED && deserves_another_token(attempt))
        hg_bearer_ask(dispatcher_of(attempt)->bearers, &attempt->wish, attempt->token);
    else
        end_masking_token(attempt, *result);
}

static bool find_destination(struct attempt *attempt, struct hg_error *error)
{
    struct hg_lane *lane = attempt->work->lane;
    const char *own_url = hg_json_text(attempt->attributes, "webhookUrl");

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

static void post(struct attempt *attempt, int64_t now_ms)
{
    const struct hg_work *work = attempt->work;
    struct hg_dispatcher *dispatcher = dispatcher_of(attempt);
    struct hg_id_text message_id = hg_id_format(NULL, work->message->id);
    struct hg_signing signing = {
        .message_id = message_id.text,
        .event_type = work->message->event_type,
        .application_id = work->message->application,
        .endpoint_id = work->job->endpoint,
        .attempt = work->job->attempts + 1,
        .now_ms = now_ms,
        .url = url_of(attempt)->bare,
        .target = url_of(attempt)->target,
        .body = hg_envelope_wrap(work->delivery->envelope, work->message, &attempt->envelope),
    };
    const char *own_type =
        attempt->envelope.data ? NULL : hg_json_text(attempt->attributes, "contentType");
    struct hg_error error = {0};

    signing.content_type = own_type ? own_type : "application/json";
    hg_buffer_rewind(&dispatcher->headers);
    hg_destination_add_headers(attempt->destination, url_of(attempt), signing.content_type,
                               attempt->token, &dispatcher->headers);
    if (hg_json_is_true(attempt->attributes, "test"))
        hg_buffer_add(&dispatcher->headers, TEST_HEADER, sizeof TEST_HEADER);
    if (!hg_destination_sign(attempt->destination, signing, &dispatcher->headers, &error)) {
        end_by_own_fault(attempt, error.text);
        hg_error_clear(&error);
        return;
    }

    struct hg_post request = {
        .url = url_of(attempt),
        .credentials = attempt->destination->credentials,
        .body = signing.body,
        .headers = {dispatcher->headers.data, dispatcher->headers.size},
        .timeout_ms = attempt->destination->profile->settings->timeout_ms,
        .done = on_done,
        .context = attempt,
    };
    hg_client_post(dispatcher->client, &request);
}

/* The endpoint and the application may have been deleted since the attempt began. */
static void spend(struct hg_lane *lane, int64_t now_ms)
{
    bool limited = lane->endpoint && !lane->own_url;

    hg_pace_spend(&lane->pace, limited ? lane->endpoint->throttle_rate : 0, now_ms);
    if (lane->tenant->application)
        hg_tenant_spend(lane->tenant, now_ms);
}

HG_LOOP_CALLBACK(ask_for_token)
{
    struct attempt *attempt = context;

    hg_bearer_ask(dispatcher_of(attempt)->bearers, &attempt->wish, NULL);
}

/* If it is too early, it asks again when its time has come: this token may not last until then. */
static bool keeps_pace(struct attempt *attempt, int64_t now_ms)
{
    struct hg_lane *lane = attempt->work->lane;
    int64_t next_ms =
        HG_MAX(hg_pace_next(&lane->pace, now_ms), hg_pace_next(&lane->tenant->pace, now_ms));

    if (next_ms <= now_ms)
        return true;
    if (!attempt->pace_timer)
        attempt->pace_timer =
            hg_loop_timer(dispatcher_of(attempt)->view->loop, ask_for_token, attempt);
    hg_loop_after(attempt->pace_timer, next_ms - now_ms);
    return false;
}

static void on_token(struct hg_bearer_wish *wish, const char *token,
                     const struct hg_post_result *failure)
{
    struct attempt *attempt = HG_CONTAINER(wish, struct attempt, wish);
    int64_t now = hg_clock_now();

    if (failure) {
        spend(attempt->work->lane, now);
        end(attempt, failure);
    } else if (hg_flow_opens(attempt->work->lane) == HG_NEVER) {
        end_by_own_fault(attempt, "sending was stopped while it waited for an OAuth2 token");
    } else if (keeps_pace(attempt, now)) {
        spend(attempt->work->lane, now);
        free(attempt->token);
        attempt->token = hg_copy_text(token);
        attempt->tokens_sent++;
        hg_buffer_rewind(&attempt->envelope);
        post(attempt, now);
    }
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

    attempt->attributes = hg_message_attributes(attempt->work->message);
    if (!find_destination(attempt, &error)) {
        end_by_own_fault(attempt, error.text);
        hg_error_clear(&error);
    } else if (attempt->destination->token_request) {
        attempt->wish = (struct hg_bearer_wish){
            .revision = attempt->destination->endpoint->auth->revision,
            .request = attempt->destination->token_request,
            .answered = on_token,
        };
        hg_bearer_ask(lane->tenant->dispatcher->bearers, &attempt->wish, NULL);
    } else {
        spend(lane, now);
        post(attempt, now);
    }
}
