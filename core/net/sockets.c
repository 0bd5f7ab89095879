#include "net/sockets.h"

#include "base/memory.h"

struct hg_sockets {
    struct event_base *loop;
    event_callback_fn ready;
    void *context;
    struct event **events; /* by descriptor; NULL for one that is not watched */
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
    free(sockets->events);
    free(sockets);
}

void hg_sockets_watch(struct hg_sockets *sockets, int socket, bool readable, bool writable)
{
    short wanted = (short)((readable ? EV_READ : 0) | (writable ? EV_WRITE : 0));

    hg_sockets_forget(sockets, socket);
    if (!wanted)
        return;
    if ((size_t)socket >= sockets->count) {
        size_t count = 2 * (size_t)socket + 1;

        sockets->events = hg_resize(sockets->events, count, sizeof(struct event *));
        while (sockets->count < count)
            sockets->events[sockets->count++] = NULL;
    }
    sockets->events[socket] = hg_must(
        event_new(sockets->loop, socket, wanted | EV_PERSIST, sockets->ready, sockets->context));
    event_add(sockets->events[socket], NULL);
}

void hg_sockets_forget(struct hg_sockets *sockets, int socket)
{
    if ((size_t)socket >= sockets->count || !sockets->events[socket])
        return;
    event_free(sockets->events[socket]);
    sockets->events[socket] = NULL;
}
