/* The HTTP API, on the loop of its view. */
#ifndef HG_API_API_H
#define HG_API_API_H

#include "catalog/view.h"
#include "net/server.h"

struct hg_api {
    const struct hg_view *view;
    struct hg_server *server;
    struct hg_id token_hash;
};

/* Listens at once. Requests are answered when the loop runs. */
struct hg_api *hg_api_open(const struct hg_view *view, size_t max_connections,
                           struct hg_error *error);

/* After its view has taken other settings. */
void hg_api_reload(struct hg_api *api);

/* Once its server has drained. It lets NULL pass. */
void hg_api_close(struct hg_api *api);

#endif
