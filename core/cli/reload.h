/* Reads the configuration again for a running gateway. */
#ifndef HG_CLI_RELOAD_H
#define HG_CLI_RELOAD_H

#include "api/api.h"
#include "dispatch/dispatcher.h"

struct hg_reload {
    const struct hg_sources *sources;
    const struct hg_settings *started; /* as they were at the start */
    struct hg_view *api_view;
    struct hg_api *api;
    struct hg_dispatcher *dispatcher;
};

/* On the API's loop. It changes everything or nothing, and logs which. */
void hg_reload(const struct hg_reload *reload);

#endif
