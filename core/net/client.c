/*
 * A POST takes a kept connection at once, if its origin has one with room. Otherwise it is
 * resolved, vetted, and queued to connect: a handshake costs as much as a hundred requests, so only
 * a few begin in each turn of the loop, and a connection that falls free meanwhile is taken
 * instead. One timer bounds all of it, and also carries an early failure out of the caller's stack.
 *
 * libcurl is given one address of each family, which it races. If neither connects, the POST is
 * queued again with the rest. libcurl could walk the list itself, but 7.88 sleeps between
 * addresses, and every version gives a silent one half of the whole timeout. A proxy is given one
 * address at a time.
 */
#include "net/client.h"

#include "base/clock.h"
#include "net/outcome.h"
#include "net/resolver.h"
#include "net/tls.h"

#include <limits.h>

enum {
    HANDSHAKES_A_TURN = 4,
    BODY_WAIT_MS = 1000,   /* for a reply's body, once the status has decided the outcome */
    CONNECT_TRY_MS = 5000, /* for an address, while there may be others to try */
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
    struct hg_addresses *untried; /* in the transfer's arena; NULL until the host is resolved */
    curl_off_t sent;              /* of the body, when last looked at */
    enum hg_outcome outcome;
    struct hg_buffer note;
};

struct hg_client {
    struct event_base *loop;
    const struct hg_guard *guard;
    X509_STORE *roots;
    struct hg_resolver *resolver;
    struct hg_proxy *proxy; /* or NULL */
    bool awaits_proxy;      /* its first address */
    struct hg_multi *multi;
    struct hg_pool *pool;
    struct event *pacer;
    TAILQ_HEAD(, call) queue, spares;
    size_t queue_count, spare_count;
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

HG_PRINTF(3, 4)
static void refuse(struct call *call, enum hg_outcome outcome, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *note = hg_format_list(format, arguments);
    va_end(arguments);

    call->stage = REFUSED;
    call->outcome = outcome;
    hg_buffer_add_text(&call->note, note);
    free(note);
    hg_loop_after(call->timer, 0);
}

static void enqueue(struct call *call, int64_t resolved_at)
{
    struct hg_client *client = call->client;

    call->stage = QUEUED;
    call->resolved_at = resolved_at;
    if (TAILQ_EMPTY(&client->queue))
        hg_loop_after(client->pacer, 0);
    TAILQ_INSERT_TAIL(&client->queue, call, link);
    client->queue_count++;
}

static void dequeue(struct call *call)
{
    TAILQ_REMOVE(&call->client->queue, call, link);
    call->client->queue_count--;
}

static void on_resolved(struct hg_question *question, const struct hg_answer *answer)
{
    struct call *call = HG_CONTAINER(question, struct call, question);
    const struct hg_addresses *found = &answer->addresses;
    const struct hg_url *url = call->post.url;
    struct hg_error refusal = {0};

    call->untried = hg_arena_allocate(&call->transfer.arena, sizeof *call->untried);
    for (size_t i = 0; i < found->count; i++)
        if (hg_guard_check_address(call->client->guard, url, &found->items[i], &refusal))
            hg_addresses_add(call->untried, found->items[i]);

    if (answer->failure) {
        refuse(call, answer->own_fault ? HG_OUTCOME_INTERNAL : HG_OUTCOME_DNS, "%s: %s",
               answer->failure, url->host);
    } else if (call->untried->count == 0) {
        refuse(call, HG_OUTCOME_BLOCKED, "%s has no allowed address: %s", url->host, refusal.text);
    } else {
        enqueue(call, answer->time);
    }
    hg_error_clear(&refusal);
}

static void resolve(struct call *call)
{
    const struct hg_url *url = call->post.url;
    struct hg_error refusal = {0};

    if (!hg_guard_check_url(call->client->guard, url, &refusal)) {
        refuse(call, HG_OUTCOME_BLOCKED, "%s", refusal.text);
        hg_error_clear(&refusal);
    } else if (url->address) {
        on_resolved(&call->question, &(struct hg_answer){.addresses = {{*url->address}, 1},
                                                         .time = hg_clock_monotonic()});
    } else {
        call->stage = RESOLVING;
        hg_resolver_ask(call->client->resolver, url->host, &call->question);
    }
}

static bool has_other_addresses(const struct call *call)
{
    return !call->untried || call->untried->count > 0;
}

static void run(struct call *call, struct hg_channel *channel)
{
    int64_t half_left = (call->deadline - hg_clock_monotonic()) / 2;
    int64_t connect_ms = has_other_addresses(call) ? HG_MIN(HG_MAX(half_left, 1), CONNECT_TRY_MS)
                                                   : HG_MIN(call->post.timeout_ms, INT_MAX);

    call->stage = RUNNING;
    call->transfer.channel = channel;
    curl_easy_setopt(call->transfer.easy, CURLOPT_CONNECTTIMEOUT_MS, (long)connect_ms);
    hg_channel_use(channel, call->transfer.easy);
    hg_multi_add(call->client->multi, call->transfer.easy);
}

static bool speaks_http2(const struct call *call)
{
    long version = 0;

    curl_easy_getinfo(call->transfer.easy, CURLINFO_HTTP_VERSION, &version);
    return version == CURL_HTTP_VERSION_2_0;
}

static void stop(struct call *call, CURLcode code)
{
    CURL *easy = call->transfer.easy;
    enum hg_channel_fate fate = HG_CHANNEL_BROKEN;

    call->outcome = hg_outcome_of(&call->transfer, code, call->post.timeout_ms, &call->note);
    if (call->transfer.response.answered)
        fate = speaks_http2(call) ? HG_CHANNEL_MULTIPLEXED : HG_CHANNEL_SERIAL;
    hg_multi_remove(call->client->multi, easy);
    hg_channel_release(call->transfer.channel, easy, fate);
}

/* The only timeout that libcurl knows of is the one for connecting. */
static bool is_unconnected(const struct call *call, CURLcode code)
{
    if (call->outcome == HG_OUTCOME_INTERNAL)
        return false;
    if (call->client->proxy && call->outcome == HG_OUTCOME_CONNECTION)
        return call->transfer.sends == 0;
    return code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT;
}

static void on_finished(void *transfer, CURLcode code)
{
    struct call *call = HG_CONTAINER(transfer, struct call, transfer);

    stop(call, code);
    if (!is_unconnected(call, code) || !has_other_addresses(call)) {
        finish(call);
        return;
    }
    hg_buffer_rewind(&call->note);
    if (call->untried)
        enqueue(call, call->resolved_at);
    else
        resolve(call);
}

static void on_answered(struct hg_transfer *transfer)
{
    struct call *call = HG_CONTAINER(transfer, struct call, transfer);
    int64_t left_ms = call->deadline - hg_clock_monotonic();

    curl_easy_getinfo(transfer->easy, CURLINFO_SIZE_UPLOAD_T, &call->sent);
    hg_loop_after(call->timer, call->post.wants_body ? left_ms : HG_MIN(left_ms, BODY_WAIT_MS));
}

/*
 * A receiver may accept a request before it has read it, and must still get all of it. On HTTP/2
 * a sending that has stalled is over: libcurl 7.88 does not notice that the stream was closed.
 */
static bool is_still_sending(struct call *call)
{
    const struct hg_response *response = &call->transfer.response;
    curl_off_t sent = 0;

    curl_easy_getinfo(call->transfer.easy, CURLINFO_SIZE_UPLOAD_T, &sent);
    return response->answered && response->status / 100 == 2 &&
           (size_t)sent < call->post.body.size && hg_clock_monotonic() < call->deadline &&
           (sent > call->sent || !speaks_http2(call));
}

static void on_timer(evutil_socket_t socket, short events, void *context)
{
    struct call *call = context;

    (void)socket;
    (void)events;
    switch (call->stage) {
    case RUNNING:
        if (is_still_sending(call)) {
            on_answered(&call->transfer);
            return;
        }
        stop(call, CURLE_OPERATION_TIMEDOUT);
        break;
    case RESOLVING:
        hg_resolver_cancel(&call->question);
        refuse(call, HG_OUTCOME_DNS, "the resolver did not answer: %s", call->post.url->host);
        break;
    case QUEUED:
        dequeue(call);
        refuse(call, HG_OUTCOME_INTERNAL, "%s",
               call->client->awaits_proxy ? "the resolver did not answer for the proxy"
                                          : "the gateway was too busy to connect in time");
        break;
    case REFUSED:
        break;
    }
    finish(call);
}

/* Takes the first untried address of each family; to a proxy, they are all of one. */
static struct hg_channel *add_channel(struct call *call)
{
    struct hg_path path = {call->post.url, .resolved_at = call->resolved_at,
                           .proxy = call->client->proxy};
    struct hg_addresses rest = {0};
    bool taken[2] = {false, false};

    for (size_t i = 0; i < call->untried->count; i++) {
        bool ipv4 = path.proxy || hg_address_is_ipv4(&call->untried->items[i]);

        hg_addresses_add(taken[ipv4] ? &rest : &path.addresses, call->untried->items[i]);
        taken[ipv4] = true;
    }
    *call->untried = rest;
    return hg_pool_add(call->client->pool, call->transfer.peer, &path);
}

/* Whether the queue can go on. If the proxy has no address, the queue is emptied. */
static bool locate_proxy(struct hg_client *client)
{
    client->awaits_proxy = !hg_proxy_locate(client->proxy, client->resolver, client->pacer);
    if (client->awaits_proxy)
        return false;

    const char *failure = hg_proxy_failure(client->proxy);
    for (struct call *call; failure && (call = TAILQ_FIRST(&client->queue));) {
        dequeue(call);
        refuse(call, HG_OUTCOME_INTERNAL, "cannot find the proxy %s: %s",
               hg_proxy_name(client->proxy), failure);
    }
    return true;
}

static void on_pace(evutil_socket_t socket, short events, void *context)
{
    struct hg_client *client = context;
    struct call *call;

    (void)socket;
    (void)events;
    if (client->proxy && (TAILQ_EMPTY(&client->queue) || !locate_proxy(client)))
        return;
    for (int begun = 0; begun < HANDSHAKES_A_TURN && (call = TAILQ_FIRST(&client->queue));) {
        struct hg_channel *channel = hg_pool_find(client->pool, call->transfer.peer);

        if (!channel)
            channel = add_channel(call);
        begun += !hg_channel_is_connected(channel);
        dequeue(call);
        run(call, channel);
    }
    if (!TAILQ_EMPTY(&client->queue))
        hg_loop_after(client->pacer, 0);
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
    hg_transfer_open(&call->transfer, client->guard, &client->roots);
    return call;
}

void hg_client_post(struct hg_client *client, const struct hg_post *post)
{
    struct call *call = take_call(client);

    call->post = *post;
    call->untried = NULL;
    call->deadline = hg_clock_monotonic() + post->timeout_ms;
    hg_loop_after(call->timer, post->timeout_ms);
    hg_transfer_prepare(&call->transfer, post);

    struct hg_channel *channel = hg_pool_find(client->pool, call->transfer.peer);
    if (channel && hg_channel_is_connected(channel))
        run(call, channel);
    else
        resolve(call);
}

size_t hg_client_connecting(const struct hg_client *client)
{
    return client->awaits_proxy ? 0 : client->queue_count;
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
    if (!client->resolver || !hg_proxy_parse(egress->proxy, &client->proxy, error)) {
        hg_client_close(client);
        return NULL;
    }
    client->pool = hg_pool_new(loop, client->multi, max_sockets, egress->connection_age_ms);
    return client;
}

void hg_client_trust(struct hg_client *client, X509_STORE *roots)
{
    X509_STORE_free(client->roots);
    client->roots = roots;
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
    hg_proxy_free(client->proxy);
    hg_resolver_close(client->resolver);
    hg_multi_close(client->multi);
    X509_STORE_free(client->roots);
    event_free(client->pacer);
    free(client);
}
