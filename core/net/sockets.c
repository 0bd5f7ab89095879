/*
 * libcurl drops its interest in a kept connection after each reply, and takes it up again with the
 * next request. To spare those two system calls, an unwanted event stays on until it fires.
 */
#include "net/sockets.h"

#include "base/memory.h"
#include "net/watch.h"

#include <string.h>

struct slot {
    struct event *event; /* or NULL */
    short armed;
    bool wanted;
};

struct hg_sockets {
    struct event_base *loop;
    event_callback_fn ready;
    void *context;
    struct slot *slots; /* by descriptor */
    size_t count;
};

struct hg_sockets *hg_sockets_new(struct event_base *loop, event_callback_fn ready, void *context)
{
    struct hg_sockets *sockets = hg_allocate(sizeof *sockets);

    *sockets = (struct hg_sockets){.loop = loop, .ready = ready, .context = context};
    return sockets;
}

void hg_sockets_free(struct hg_sockets *sockets)
{
    for (size_t i = 0; i < sockets->count; i++)
        hg_sockets_forget(sockets, (int)i);
    free(sockets->slots);
    free(sockets);
}

static void on_event(evutil_socket_t socket, short events, void *context)
{
    struct hg_sockets *sockets = context;
    struct slot *slot = &sockets->slots[socket];

    if (slot->wanted) {
        sockets->ready(socket, events, sockets->context);
    } else {
        slot->armed = 0;
        hg_watch(slot->event, 0);
    }
}

void hg_sockets_watch(struct hg_sockets *sockets, int socket, bool readable, bool writable)
{
    short events = (short)((readable ? EV_READ : 0) | (writable ? EV_WRITE : 0));

    if ((size_t)socket >= sockets->count) {
        size_t count = 2 * (size_t)socket + 1;

        sockets->slots = hg_resize(sockets->slots, count, sizeof(struct slot));
        memset(sockets->slots + sockets->count, 0, (count - sockets->count) * sizeof(struct slot));
        sockets->count = count;
    }

    struct slot *slot = &sockets->slots[socket];
    slot->wanted = events != 0;
    if (!slot->wanted || slot->armed == events)
        return;
    if (!slot->event)
        slot->event = hg_must(event_new(sockets->loop, socket, 0, on_event, sockets));
    slot->armed = events;
    hg_watch(slot->event, events);
}

void hg_sockets_forget(struct hg_sockets *sockets, int socket)
{
    if ((size_t)socket >= sockets->count || !sockets->slots[socket].event)
        return;
    event_free(sockets->slots[socket].event);
    sockets->slots[socket] = (struct slot){0};
}
