/* The keys that a running gateway cannot change: its socket, its storage and its way out. */
#ifndef HG_CONFIG_RESTART_H
#define HG_CONFIG_RESTART_H

#include "config/settings.h"

/*
 * Gives `fresh`, which no other thread has seen yet, the values of those keys that `started` has,
 * and logs each that differed. `started` must outlive it.
 */
void hg_restart_defer(struct hg_settings *fresh, const struct hg_settings *started);

#endif
