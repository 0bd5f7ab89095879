/*
 * libcurl races the addresses or speaks to the proxy, and is told to go no further. When it then
 * closes the socket, the socket is taken instead.
 *
 * It never learns the receiver's name. The addresses have already passed the guard, and two
 * callbacks make that certain whatever libcurl does with them: it may not resolve a name, and each
 * socket's address is judged again. Through a proxy it may connect to nothing else.
 *
 * Each dial has caches of its own, in a share handle, so that it leaves nothing behind.
 */
#include "net/dial.h"

#include "base/memory.h"
#include "net/ip.h"
#include "net/multi.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define PINNED_NAME "receiver.invalid"

struct hg_dialer {
    struct hg_multi *multi;
    const struct hg_guard *guard;
    struct hg_socket_budget *budget;
};

struct hg_dial {
    struct hg_dialer *dialer;
    struct hg_transfer *transfer;
    void (*done)(void *context, int socket);
    void *context;

    CURL *easy;
    CURLSH *caches;
    struct curl_slist *pin;   /* or NULL */
    struct hg_tunnel *tunnel; /* or NULL */
    int *taken;               /* once it has connected: where the socket goes */
    int socket_error;         /* errno, if a socket could not be made */
    struct hg_error refusal;  /* the guard's */
};

static int on_resolve(void *resolver, void *reserved, void *context)
{
    const struct hg_dial *dial = context;

    (void)resolver;
    (void)reserved;
    return dial->tunnel ? 0 : 1;
}

/* Returns -1 with errno set; past the budget, to EMFILE. */
static int make_socket(struct hg_socket_budget *budget, const struct curl_sockaddr *to)
{
    for (;;) {
        int made = -1;

        errno = EMFILE;
        if (budget->used < budget->limit)
            made = socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
        if (made >= 0) {
            budget->used++;
            return made;
        }
        if ((errno != EMFILE && errno != ENFILE) || !budget->shed(budget))
            return -1;
    }
}

static curl_socket_t on_open(void *context, curlsocktype purpose, struct curl_sockaddr *to)
{
    struct hg_dial *dial = context;
    struct hg_address address = hg_ip_address(&to->addr);

    (void)purpose;
    if (dial->tunnel ? !hg_tunnel_begins_at(dial->tunnel, &address)
                     : !hg_guard_check_address(dial->dialer->guard, dial->transfer->url, &address,
                                               &dial->refusal))
        return CURL_SOCKET_BAD;

    int made = make_socket(dial->dialer->budget, to);
    if (made < 0)
        dial->socket_error = errno;
    else if (dial->tunnel)
        hg_tunnel_watch(dial->tunnel, made);
    return made;
}

/* The loser of a race is closed before the dial is reported as done. */
static int on_close(void *context, curl_socket_t socket)
{
    struct hg_dial *dial = context;

    hg_multi_forget_socket(dial->dialer->multi, socket);
    if (dial->taken && *dial->taken < 0) {
        *dial->taken = socket;
        return 0;
    }
    if (dial->tunnel)
        hg_tunnel_watch(dial->tunnel, -1);
    dial->dialer->budget->used--;
    return close(socket);
}

static void free_dial(struct hg_dial *dial)
{
    hg_multi_remove(dial->dialer->multi, dial->easy);
    curl_easy_cleanup(dial->easy);
    curl_share_cleanup(dial->caches);
    curl_slist_free_all(dial->pin);
    hg_tunnel_free(dial->tunnel);
    hg_error_clear(&dial->refusal);
    free(dial);
}

static bool blame_proxy(struct hg_dial *dial, CURLcode code)
{
    struct hg_buffer note = {0};
    enum hg_outcome outcome;

    if (!dial->tunnel || !hg_tunnel_judge(dial->tunnel, dial->easy, code, &outcome, &note))
        return false;
    hg_transfer_fail(dial->transfer,
                     outcome == HG_OUTCOME_INTERNAL ? HG_TRANSFER_FAILED : HG_TRANSFER_UNCONNECTED,
                     outcome, "%s", note.data);
    hg_buffer_clear(&note);
    return true;
}

static void fail(struct hg_dial *dial, CURLcode code)
{
    int own = dial->socket_error;
    long cause = 0;

    if (own == EMFILE || own == ENFILE || own == ENOBUFS || own == ENOMEM) {
        hg_transfer_fail(dial->transfer, HG_TRANSFER_FAILED, HG_OUTCOME_INTERNAL,
                         "the gateway could not open a socket: %s", strerror(own));
    } else if (dial->refusal.text) {
        hg_transfer_fail(dial->transfer, HG_TRANSFER_UNCONNECTED, HG_OUTCOME_BLOCKED, "%s",
                         dial->refusal.text);
    } else if (!blame_proxy(dial, code)) {
        curl_easy_getinfo(dial->easy, CURLINFO_OS_ERRNO, &cause);

        const char *words = cause || own ? strerror(cause ? (int)cause : own) : "could not connect";
        hg_transfer_fail(dial->transfer, HG_TRANSFER_UNCONNECTED, HG_OUTCOME_CONNECTION, "%c%s",
                         tolower((unsigned char)words[0]), words + 1);
    }
}

static void on_finished(void *private, CURLcode code)
{
    struct hg_dial *dial = private;
    struct hg_dial last = *dial;
    int socket = -1;

    if (code == CURLE_OK)
        dial->taken = &socket;
    else
        fail(dial, code);
    free_dial(dial);
    if (socket < 0)
        hg_transfer_fail_as_cut(last.transfer);
    last.done(last.context, socket);
}

static struct curl_slist *make_pin(const struct hg_addresses *addresses, int port)
{
    struct hg_buffer text = {0};

    hg_buffer_format(&text, PINNED_NAME ":%d", port);
    for (size_t i = 0; i < addresses->count; i++)
        hg_buffer_format(&text, "%c%s", i > 0 ? ',' : ':', hg_ip_format(&addresses->items[i]).text);

    struct curl_slist *pin = hg_must(curl_slist_append(NULL, text.data));
    hg_buffer_clear(&text);
    return pin;
}

static void aim(struct hg_dial *dial, const struct hg_path *path)
{
    struct hg_ip_text address = hg_ip_format(&path->addresses.items[0]);
    int port = dial->transfer->url->port;
    char *url = hg_format("http://%s:%d", path->proxy ? address.text : PINNED_NAME, port);

    curl_easy_setopt(dial->easy, CURLOPT_URL, url);
    free(url);
    if (path->proxy) {
        dial->tunnel = hg_tunnel_new(path->proxy, dial->easy);
    } else {
        dial->pin = make_pin(&path->addresses, port);
        curl_easy_setopt(dial->easy, CURLOPT_RESOLVE, dial->pin);
        curl_easy_setopt(dial->easy, CURLOPT_PROXY, ""); /* not the environment's */
    }
}

struct hg_dial *hg_dial_start(struct hg_dialer *dialer, const struct hg_path *path,
                              struct hg_transfer *transfer, void (*done)(void *context, int socket),
                              void *context)
{
    struct hg_dial *dial = hg_allocate(sizeof *dial);
    CURL *easy = hg_must(curl_easy_init());

    *dial = (struct hg_dial){dialer, transfer, done, context, .easy = easy};
    dial->caches = hg_must(curl_share_init());
    curl_share_setopt(dial->caches, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt(dial->caches, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);

    curl_easy_setopt(easy, CURLOPT_SHARE, dial->caches);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, dial);
    curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)INT_MAX); /* the caller keeps time */
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, on_resolve);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_DATA, dial);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_open);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, dial);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, on_close);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, dial);
    aim(dial, path);
    hg_multi_add(dialer->multi, easy);
    return dial;
}

void hg_dial_cancel(struct hg_dial *dial)
{
    blame_proxy(dial, CURLE_OPERATION_TIMEDOUT);
    free_dial(dial);
}

struct hg_dialer *hg_dialer_new(struct event_base *loop, const struct hg_guard *guard,
                                struct hg_socket_budget *budget)
{
    struct hg_dialer *dialer = hg_allocate(sizeof *dialer);

    *dialer = (struct hg_dialer){hg_multi_new(loop, on_finished), guard, budget};
    return dialer;
}

void hg_dialer_free(struct hg_dialer *dialer)
{
    hg_multi_free(dialer->multi);
    free(dialer);
}
