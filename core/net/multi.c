#include "net/multi.h"

#include "base/memory.h"
#include "net/sockets.h"

#include <pthread.h>

struct hg_multi {
    CURLM *handle;
    struct hg_sockets *sockets;
    struct event *timer;
    void (*finished)(void *private, CURLcode code);
};

static void on_event(evutil_socket_t socket, short events, void *context)
{
    struct hg_multi *multi = context;
    int actions =
        (events & EV_READ ? CURL_CSELECT_IN : 0) | (events & EV_WRITE ? CURL_CSELECT_OUT : 0);
    int count;

    curl_multi_socket_action(multi->handle, actions ? socket : CURL_SOCKET_TIMEOUT, actions,
                             &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(multi->handle, &count));) {
        char *private;

        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private);
        multi->finished(private, message->data.result);
    }
}

static int on_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *assigned)
{
    struct hg_multi *multi = context;

    (void)easy;
    (void)assigned;
    hg_sockets_watch(multi->sockets, socket, what & CURL_POLL_IN, what & CURL_POLL_OUT);
    return 0;
}

static int on_timer(CURLM *handle, long delay_ms, void *context)
{
    struct hg_multi *multi = context;

    (void)handle;
    if (delay_ms < 0)
        evtimer_del(multi->timer);
    else
        hg_loop_after(multi->timer, delay_ms);
    return 0;
}

static void start_library(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

struct hg_multi *hg_multi_new(struct event_base *loop,
                              void (*finished)(void *private, CURLcode code))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start_library);

    struct hg_multi *multi = hg_allocate(sizeof *multi);
    multi->handle = hg_must(curl_multi_init());
    multi->sockets = hg_sockets_new(loop, on_event, multi);
    multi->timer = hg_loop_timer(loop, on_event, multi);
    multi->finished = finished;
    curl_multi_setopt(multi->handle, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi->handle, CURLMOPT_SOCKETDATA, multi);
    curl_multi_setopt(multi->handle, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(multi->handle, CURLMOPT_TIMERDATA, multi);
    return multi;
}

void hg_multi_free(struct hg_multi *multi)
{
    curl_multi_cleanup(multi->handle);
    hg_sockets_free(multi->sockets);
    event_free(multi->timer);
    free(multi);
}

void hg_multi_add(struct hg_multi *multi, CURL *easy)
{
    if (curl_multi_add_handle(multi->handle, easy) == CURLM_OUT_OF_MEMORY)
        hg_out_of_memory();
}

void hg_multi_remove(struct hg_multi *multi, CURL *easy)
{
    curl_multi_remove_handle(multi->handle, easy);
}

void hg_multi_forget_socket(struct hg_multi *multi, curl_socket_t socket)
{
    hg_sockets_forget(multi->sockets, socket);
}
