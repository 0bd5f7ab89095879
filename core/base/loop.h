/* libevent, as every loop here uses it. A loop and its events are touched by one thread only. */
#ifndef HG_BASE_LOOP_H
#define HG_BASE_LOOP_H

#include <event2/event.h>
#include <stdint.h>

/* Returns NULL, with errno set, if there is no descriptor for it. */
struct event_base *hg_loop_new(void);

/* An event with no descriptor, for the two functions below. event_free() releases it. */
struct event *hg_loop_timer(struct event_base *loop, event_callback_fn callback, void *context);

/* Begins the definition of an event callback that has use only for `context`. */
#define HG_LOOP_CALLBACK(name)                                           \
    static void name(__attribute__((unused)) evutil_socket_t descriptor, \
                     __attribute__((unused)) short what, void *context)

/* Runs it after a delay, in place of any earlier one. A negative delay counts as none. */
void hg_loop_after(struct event *timer, int64_t delay_ms);

/* Runs it once in this turn of the loop, after what is already waiting to run. */
void hg_loop_soon(struct event *timer);

#endif
