/*
 * A POST takes a kept connection at once, if its origin has one with room. Otherwise it is
 * resolved, vetted, and queued to connect: a handshake costs as much as a hundred requests, so only
 * a few begin in each turn of the loop, and a connection that falls free meanwhile is taken
 * instead. One timer bounds all of it, and also carries an early failure out of the caller's stack.
 *
 * A dial is given one address of each family, which it races. If neither connects, the POST is
 * queued again with the rest. A proxy is given one address at a time.
 */
#include "net/client.h"

#include "base/clock.h"
#include "base/memory.h"
#include "net/pool.h"
#include "net/resolver.h"
#include "net/tls.h"

enum {
    HANDSHAKES_A_TURN = 4,
    BODY_WAIT_MS = 1000,   /* for a reply's body, once the status has decided the outcome */
    CONNECT_TRY_MS = 5000, /* for an address, while there may be others to try */
    DECLINE_LIMIT = 4,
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
    struct hg_addresses *untried; /* NULL until the host is resolved */
    int declines;
    bool repeated; /* after a kept connection died under it */
};

struct hg_client {
    struct event_base *loop;
    const struct hg_guard *guard;
    struct hg_resolver *resolver;
    struct hg_proxy *proxy; /* or NULL */
    bool awaits_proxy;      /* its first address */
    struct hg_pool *pool;
    struct event *pacer;
    TAILQ_HEAD(, call) queue, spares;
    size_t queue_count, spare_count;
};

static void free_call(struct call *call)
{
    hg_transfer_clear(&call->transfer);
    event_free(call->timer);
    free(call);
}

static void add_remark(struct hg_buffer *note, const char *remark)
{
    hg_buffer_format(note, "%s%s", note->size > 0 ? "; " : "", remark);
}

static void finish(struct call *call)
{
    struct hg_client *client = call->client;
    struct hg_buffer *note = &call->transfer.note;
    const struct hg_response *response = &call->transfer.response;

    if (response->status / 100 == 2 && !hg_transfer_is_sent(&call->transfer))
        add_remark(note, "the receiver accepted it without taking the whole body");
    if (call->repeated)
        add_remark(note, "sent again after a kept connection closed with no reply");

    struct hg_post_result result = {
        .outcome = call->transfer.progress.outcome,
        .status = response->status,
        .retry_after_ms = response->status ? response->retry_after_ms : 0,
        .response = {response->body.data ? response->body.data : "", response->body.size},
        .note = note->data ? note->data : "",
    };
    evtimer_del(call->timer);
    call->post.done(call->post.context, &result);

    free(call->untried);
    hg_transfer_rewind(&call->transfer);
    if (client->spare_count == SPARE_CALL_LIMIT) {
        free_call(call);
        return;
    }
    TAILQ_INSERT_HEAD(&client->spares, call, link);
    client->spare_count++;
}

/* Ends a call that has no connection, in the loop's next turn. */
static void refuse(struct call *call, enum hg_outcome outcome, char *note)
{
    call->stage = REFUSED;
    hg_transfer_fail(&call->transfer, HG_TRANSFER_FAILED, outcome, "%s", note);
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

    free(call->untried);
    call->untried = hg_allocate(sizeof *call->untried);
    for (size_t i = 0; i < found->count; i++)
        if (hg_guard_check_address(call->client->guard, url, &found->items[i], &refusal))
            hg_addresses_add(call->untried, found->items[i]);

    if (answer->failure) {
        refuse(call, answer->own_fault ? HG_OUTCOME_INTERNAL : HG_OUTCOME_DNS,
               hg_format("%s: %s", answer->failure, url->host));
    } else if (call->untried->count == 0) {
        refuse(call, HG_OUTCOME_BLOCKED,
               hg_format("%s has no allowed address: %s", url->host, refusal.text));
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
        refuse(call, HG_OUTCOME_BLOCKED, hg_copy_text(refusal.text));
        hg_error_clear(&refusal);
    } else if (url->address) {
        on_resolved(&call->question, &(struct hg_answer){.addresses = {{*url->address}, 1},
                                                         .time = hg_clock_monotonic()});
    } else {
        call->stage = RESOLVING;
        hg_resolver_ask(call->client->resolver, url->host, &call->question);
    }
}

static int64_t time_left(const struct call *call)
{
    return call->deadline - hg_clock_monotonic();
}

/*
 * A request is repeated on a new connection, since the other kept ones may be as dead. So is the
 * last try of a declined one: a server that takes only so many on a connection takes the first.
 */
static bool reuse(struct call *call)
{
    call->stage = RUNNING;
    return !call->repeated && call->declines < DECLINE_LIMIT - 1 &&
           hg_pool_reuse(call->client->pool, &call->transfer);
}

/* Takes the first untried address of each family; to a proxy, they are all of one. */
static void connect_anew(struct call *call)
{
    struct hg_path path = {.resolved_at = call->resolved_at, .proxy = call->client->proxy};
    struct hg_addresses rest = {0};
    bool taken[2] = {false, false};

    for (size_t i = 0; i < call->untried->count; i++) {
        bool ipv4 = path.proxy || hg_address_is_ipv4(&call->untried->items[i]);

        hg_addresses_add(taken[ipv4] ? &rest : &path.addresses, call->untried->items[i]);
        taken[ipv4] = true;
    }
    *call->untried = rest;
    if (rest.count > 0)
        hg_loop_after(call->timer, HG_MIN(time_left(call) / 2, CONNECT_TRY_MS));
    hg_pool_connect(call->client->pool, &call->transfer, &path);
}

static bool deserves_another_try(struct call *call)
{
    switch (call->transfer.progress.end) {
    case HG_TRANSFER_UNCONNECTED:
        return call->untried->count > 0;
    case HG_TRANSFER_DECLINED:
        return ++call->declines < DECLINE_LIMIT;
    case HG_TRANSFER_DROPPED:
        call->repeated = true;
        return true;
    default:
        return false;
    }
}

static void on_ended(struct hg_transfer *transfer)
{
    struct call *call = HG_CONTAINER(transfer, struct call, transfer);
    bool unconnected = transfer->progress.end == HG_TRANSFER_UNCONNECTED;

    if (time_left(call) <= 0 || !deserves_another_try(call)) {
        finish(call);
        return;
    }
    hg_transfer_rewind(transfer);
    hg_loop_after(call->timer, time_left(call));
    if (unconnected)
        enqueue(call, call->resolved_at);
    else
        resolve(call);
}

static void on_answered(struct hg_transfer *transfer)
{
    struct call *call = HG_CONTAINER(transfer, struct call, transfer);
    int64_t left_ms = time_left(call);

    hg_loop_after(call->timer, call->post.wants_body ? left_ms : HG_MIN(left_ms, BODY_WAIT_MS));
}

/* The timer of a running call is early while another address waits, and once a status has come. */
static void check_running(struct call *call)
{
    struct hg_transfer *transfer = &call->transfer;
    bool begun = transfer->progress.begun;

    if (time_left(call) > 0 && hg_transfer_owes_body(transfer)) {
        on_answered(transfer);
    } else if (time_left(call) > 0 && !transfer->response.status &&
               (begun || transfer->progress.on_kept || call->untried->count == 0)) {
        hg_loop_after(call->timer, time_left(call));
    } else {
        hg_channel_abandon(transfer);
        hg_transfer_fail(transfer, begun ? HG_TRANSFER_FAILED : HG_TRANSFER_UNCONNECTED,
                         HG_OUTCOME_TIMEOUT, "timed out after %g s%s",
                         (double)call->post.timeout_ms / HG_SECOND,
                         begun ? "" : " while connecting");
        on_ended(transfer);
    }
}

HG_LOOP_CALLBACK(on_timer)
{
    struct call *call = context;

    switch (call->stage) {
    case RUNNING:
        check_running(call);
        return;
    case RESOLVING:
        hg_resolver_cancel(&call->question);
        refuse(call, HG_OUTCOME_DNS,
               hg_format("the resolver did not answer: %s", call->post.url->host));
        break;
    case QUEUED:
        dequeue(call);
        refuse(call, HG_OUTCOME_INTERNAL,
               hg_copy_text(call->client->awaits_proxy
                                ? "the resolver did not answer for the proxy"
                                : "the gateway was too busy to connect in time"));
        break;
    case REFUSED:
        break;
    }
    finish(call);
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
        refuse(call, HG_OUTCOME_INTERNAL,
               hg_format("cannot find the proxy %s: %s", hg_proxy_name(client->proxy), failure));
    }
    return true;
}

HG_LOOP_CALLBACK(on_pace)
{
    struct hg_client *client = context;
    struct call *call;

    if (client->proxy && (TAILQ_EMPTY(&client->queue) || !locate_proxy(client)))
        return;
    for (int begun = 0; begun < HANDSHAKES_A_TURN && (call = TAILQ_FIRST(&client->queue));) {
        dequeue(call);
        if (!reuse(call)) {
            connect_anew(call);
            begun++;
        }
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
    call->transfer.ended = on_ended;
    return call;
}

void hg_client_post(struct hg_client *client, const struct hg_post *post)
{
    struct call *call = take_call(client);

    call->post = *post;
    call->untried = NULL;
    call->declines = 0;
    call->repeated = false;
    call->deadline = hg_clock_monotonic() + post->timeout_ms;
    hg_loop_after(call->timer, post->timeout_ms);
    hg_transfer_prepare(&call->transfer, post);
    if (!reuse(call))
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
    client->pool = hg_pool_new(loop, guard, max_sockets, egress->connection_age_ms);

    X509_STORE *roots = hg_tls_roots(egress->ca_file, error);
    if (roots) {
        hg_client_trust(client, roots);
        client->resolver = hg_resolver_open(loop, egress, error);
    }
    if (!client->resolver || !hg_proxy_parse(egress->proxy, &client->proxy, error)) {
        hg_client_close(client);
        return NULL;
    }
    return client;
}

void hg_client_trust(struct hg_client *client, X509_STORE *roots)
{
    hg_pool_trust(client->pool, roots);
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
    event_free(client->pacer);
    free(client);
}
