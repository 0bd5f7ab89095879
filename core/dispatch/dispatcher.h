/* The delivery loop: a thread that takes jobs from storage, sends them, and stores what came of it.
 */
#ifndef HG_DISPATCH_DISPATCHER_H
#define HG_DISPATCH_DISPATCHER_H

#include "catalog/view.h"

#include <openssl/types.h>

struct hg_dispatcher;

/* The view is the new loop's alone. The loop keeps no more than `max_sockets` open. */
struct hg_dispatcher *hg_dispatcher_open(struct hg_view *view, size_t max_sockets,
                                         struct hg_error *error);

/* For hg_store_start(). */
struct hg_observer hg_dispatcher_observer(struct hg_dispatcher *dispatcher);

bool hg_dispatcher_start(struct hg_dispatcher *dispatcher, struct hg_error *error);

/* From any thread. It takes over both, for the attempts that have yet to begin. */
void hg_dispatcher_reload(struct hg_dispatcher *dispatcher, struct hg_profiles *profiles,
                          X509_STORE *roots);

/* Begins no more attempts, and returns when those under way have ended and are stored. */
void hg_dispatcher_stop(struct hg_dispatcher *dispatcher);

/* Once the store has stopped. Both of these let NULL pass. */
void hg_dispatcher_close(struct hg_dispatcher *dispatcher);

#endif
