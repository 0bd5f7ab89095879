/* Changes what a descriptor's event waits for. */
#ifndef HG_NET_WATCH_H
#define HG_NET_WATCH_H

#include "base/loop.h"

/* `events` is any of EV_READ and EV_WRITE, or 0 for nothing. It holds until the next call. */
static inline void hg_watch(struct event *event, short events)
{
    event_del(event);
    if (!events)
        return;
    event_assign(event, event_get_base(event), event_get_fd(event), events | EV_PERSIST,
                 event_get_callback(event), event_get_callback_arg(event));
    event_add(event, NULL);
}

#endif
