/*
 * A POST takes a kept connection at once, if its origin has one with room. Otherwise it is
 * resolved, vetted, and queued to connect: a handshake costs as much as a hundred requests, so only
 * a few begin in each turn of the loop, and a connection that falls free meanwhile is taken
 * instead. One timer bounds all of it, and also carries an early failure out of the caller's stack.
 */
#include "net/client.h"

#include "base/clock.h"
#include "net/outcome.h"
#include "net/resolver.h"
#include "net/tls.h"

enum {
    HANDSHAKES_A_TURN = 4,
    BODY_WAIT_MS = 1000, /* for a reply's body, once the status has decided the outcome */
    SPARE_CALL_LIMIT = 256,
};

enum stage { RESOLVING, QUEUED, RUNNING, REFUSED };

struct call {
    struct hg_transfer transfer;
    struct hg_client *client;
    TAILQ_ENTRY(call) link; /* in the queue, or among the spares */
    struct event *timer;
    struct hg_question question;

    struct hg_post post;
    enum stage stage;
    int64_t deadline, resolved_at;
    struct hg_addresses *allowed; /* in the transfer's arena */
    enum hg_outcome outcome;
    struct hg_buffer note;
};

struct hg_client {
    struct event_base *loop;
    const struct hg_guard *guard;
    X509_STORE *roots;
    struct hg_resolver *resolver;
    struct hg_multi *multi;
    struct hg_pool *pool;
    struct event *pacer;
    TAILQ_HEAD(, call) queue, spares;
    size_t spare_count;
};

static void free_call(struct call *call)
{
    hg_transfer_close(&call->transfer);
    event_free(call->timer);
    free(call);
}

static void finish(struct call *call)
{
    struct hg_client *client = call->client;
    const struct hg_response *response = &call->transfer.response;
    struct hg_post_result result = {
        .outcome = call->outcome,
        .response = {response->body.data ? response->body.data : "", response->body.size},
        .note = call->note.data ? call->note.data : "",
    };

    if (response->answered) {
        result.status = response->status;
        result.retry_after_ms = response->retry_after_ms;
    }
    evtimer_del(call->timer);
    call->post.done(call->post.context, &result);

    hg_transfer_rewind(&call->transfer);
    hg_buffer_clear(&call->note);
    if (client->spare_count == SPARE_CALL_LIMIT) {
        free_call(call);
        return;
    }
    TAILQ_INSERT_HEAD(&client->spares, call, link);
    client->spare_count++;
}

static void refuse(struct call *call, enum hg_outcome outcome, const char *note)
{
    call->stage = REFUSED;
    call->outcome = outcome;
    hg_buffer_add_text(&call->note, note);
    hg_loop_after(call->timer, 0);
}

static void run(struct call *call, struct hg_channel *channel)
{
    call->stage = RUNNING;
    call->transfer.channel = channel;
    hg_channel_use(channel, call->transfer.easy);
    hg_multi_add(call->client->multi, call->transfer.easy);
}

static void on_finished(void *transfer, CURLcode code)
{
    struct call *call = HG_CONTAINER(transfer, struct call, transfer);
    CURL *easy = call->transfer.easy;
    enum hg_channel_fate fate = HG_CHANNEL_BROKEN;
    long version = 0;

    call->outcome = hg_outcome_of(transfer, code, call->post.timeout_ms, &call->note);
    curl_easy_getinfo(easy, CURLINFO_HTTP_VERSION, &version);
    if (call->transfer.response.answered)
        fate = version == CURL_HTTP_VERSION_2_0 ? HG_CHANNEL_MULTIPLEXED : HG_CHANNEL_SERIAL;
    hg_multi_remove(call->client->multi, easy);
    hg_channel_release(call->transfer.channel, easy, fate);
    finish(call);
}

/* A receiver may accept a request before it has read it; it must then still get all of it. */
static void on_answered(struct hg_transfer *transfer)
{
    struct call *call = HG_CONTAINER(transfer, struct call, transfer);
    int64_t left = call->deadline - hg_clock_monotonic();
    curl_off_t sent = 0;

    curl_easy_getinfo(transfer->easy, CURLINFO_SIZE_UPLOAD_T, &sent);
    if (transfer->response.status / 100 != 2 || (size_t)sent >= call->post.body.size)
        hg_loop_after(call->timer, HG_MIN(left, BODY_WAIT_MS));
}

static void on_timer(evutil_socket_t socket, short events, void *context)
{
    struct call *call = context;

    (void)socket;
    (void)events;
    switch (call->stage) {
    case RUNNING:
        on_finished(&call->transfer, CURLE_OPERATION_TIMEDOUT);
        return;
    case RESOLVING:
        hg_resolver_cancel(&call->question);
        refuse(call, HG_OUTCOME_DNS, "the resolver did not answer");
        break;
    case QUEUED:
        TAILQ_REMOVE(&call->client->queue, call, link);
        refuse(call, HG_OUTCOME_INTERNAL, "the gateway was too busy to connect in time");
        break;
    case REFUSED:
        break;
    }
    finish(call);
}

static void on_pace(evutil_socket_t socket, short events, void *context)
{
    struct hg_client *client = context;
    struct call *call;

    (void)socket;
    (void)events;
    for (int begun = 0; begun < HANDSHAKES_A_TURN && (call = TAILQ_FIRST(&client->queue));) {
        struct hg_channel *channel = hg_pool_find(client->pool, call->post.url);

        if (!channel)
            channel = hg_pool_add(client->pool, call->post.url, call->allowed, call->resolved_at);
        begun += !hg_channel_is_connected(channel);
        TAILQ_REMOVE(&client->queue, call, link);
        run(call, channel);
    }
    if (!TAILQ_EMPTY(&client->queue))
        hg_loop_after(client->pacer, 0);
}

static void enqueue(struct call *call, int64_t resolved_at)
{
    struct hg_client *client = call->client;

    call->stage = QUEUED;
    call->resolved_at = resolved_at;
    if (TAILQ_EMPTY(&client->queue))
        hg_loop_after(client->pacer, 0);
    TAILQ_INSERT_TAIL(&client->queue, call, link);
}

static void on_resolved(struct hg_question *question, const struct hg_answer *answer)
{
    struct call *call = HG_CONTAINER(question, struct call, question);
    const struct hg_addresses *found = &answer->addresses;
    const struct hg_url *url = call->post.url;
    struct hg_error refusal = {0};

    call->allowed = hg_arena_allocate(&call->transfer.arena, sizeof *call->allowed);
    for (size_t i = 0; i < found->count; i++)
        if (hg_guard_check_address(call->client->guard, url, &found->items[i], &refusal))
            hg_addresses_add(call->allowed, found->items[i]);

    if (answer->failure) {
        refuse(call, answer->own_fault ? HG_OUTCOME_INTERNAL : HG_OUTCOME_DNS, answer->failure);
    } else if (call->allowed->count == 0) {
        hg_fail(&refusal, "%s has no allowed address: %s", url->host, refusal.text);
        refuse(call, HG_OUTCOME_BLOCKED, refusal.text);
    } else {
        enqueue(call, answer->time);
    }
    hg_error_clear(&refusal);
}

static struct call *take_call(struct hg_client *client)
{
    struct call *call = TAILQ_FIRST(&client->spares);

    if (call) {
        TAILQ_REMOVE(&client->spares, call, link);
        client->spare_count--;
        return call;
    }
    call = hg_allocate(sizeof *call);
    call->client = client;
    call->timer = hg_loop_timer(client->loop, on_timer, call);
    call->question.answered = on_resolved;
    call->transfer.answered = on_answered;
    hg_transfer_open(&call->transfer, client->guard, client->roots);
    return call;
}

void hg_client_post(struct hg_client *client, const struct hg_post *post)
{
    struct call *call = take_call(client);
    struct hg_channel *channel = hg_pool_find(client->pool, post->url);
    struct hg_error refusal = {0};
    int64_t now = hg_clock_monotonic();

    call->post = *post;
    call->deadline = now + post->timeout_ms;
    hg_loop_after(call->timer, post->timeout_ms);
    hg_transfer_prepare(&call->transfer, post);

    if (channel && hg_channel_is_connected(channel)) {
        run(call, channel);
    } else if (!hg_guard_check_url(client->guard, post->url, &refusal)) {
        refuse(call, HG_OUTCOME_BLOCKED, refusal.text);
        hg_error_clear(&refusal);
    } else if (post->url->address) {
        enqueue(call, now);
    } else {
        call->stage = RESOLVING;
        hg_resolver_ask(client->resolver, post->url->host, &call->question);
    }
}

struct hg_client *hg_client_open(struct event_base *loop, const struct hg_egress_settings *egress,
                                 const struct hg_guard *guard, size_t max_sockets,
                                 struct hg_error *error)
{
    struct hg_client *client = hg_allocate(sizeof *client);

    client->loop = loop;
    client->guard = guard;
    client->pacer = hg_loop_timer(loop, on_pace, client);
    TAILQ_INIT(&client->queue);
    TAILQ_INIT(&client->spares);

    client->multi = hg_multi_open(loop, on_finished, error);
    if (client->multi)
        client->roots = hg_tls_roots(egress->ca_file, error);
    if (client->roots)
        client->resolver = hg_resolver_open(loop, egress, error);
    if (!client->resolver) {
        hg_client_close(client);
        return NULL;
    }
    client->pool = hg_pool_new(loop, client->multi, max_sockets, egress->connection_age_ms);
    return client;
}

void hg_client_close(struct hg_client *client)
{
    if (!client)
        return;
    for (struct call *call = TAILQ_FIRST(&client->spares), *next; call; call = next) {
        next = TAILQ_NEXT(call, link);
        free_call(call);
    }
    hg_pool_free(client->pool);
    hg_resolver_close(client->resolver);
    hg_multi_close(client->multi);
    X509_STORE_free(client->roots);
    event_free(client->pacer);
    free(client);
}
