#include "base/loop.h"

#include "base/clock.h"
#include "base/memory.h"

struct event_base *hg_loop_new(void)
{
    struct event_config *config = hg_must(event_config_new());

    /* The change list merges the changes to a descriptor within a turn into one system call. */
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
                                      EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
    struct event_base *loop = event_base_new_with_config(config);
    event_config_free(config);
    return loop;
}

struct event *hg_loop_timer(struct event_base *loop, event_callback_fn callback, void *context)
{
    return hg_must(evtimer_new(loop, callback, context));
}

void hg_loop_after(struct event *timer, int64_t delay_ms)
{
    delay_ms = HG_MAX(delay_ms, 0);
    struct timeval delay = {delay_ms / HG_SECOND, delay_ms % HG_SECOND * 1000};

    evtimer_add(timer, &delay);
}

void hg_loop_soon(struct event *timer)
{
    event_active(timer, EV_TIMEOUT, 0);
}
