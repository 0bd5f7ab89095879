/* What the three kinds of wrapper share: an open plugin, and the services lent to it. */
#ifndef HG_HOST_INSTANCE_H
#define HG_HOST_INSTANCE_H

#include "config/node.h"
#include "host/module.h"

/* A module, with the options that one place in the configuration gives it. */
struct hg_binding {
    struct hg_module module;
    const struct hg_node *node;
    const struct hg_value **values; /* one for each declared option; NULL where it is not set */
};

/* Checks `node` against the options that the module declares, and fills in `values`. */
bool hg_binding_read_options(struct hg_arena *arena, struct hg_binding *binding,
                             struct hg_error *error);

/* It must not move while it is open. */
struct hg_instance {
    struct hg_host host; /* first, so that a pointer to it is a pointer to the whole */
    const struct hg_binding *binding;
    void *state; /* the plugin's own */
};

bool hg_instance_open(struct hg_instance *instance, const struct hg_binding *binding,
                      struct hg_error *error);

/* Does nothing to one that did not open. */
void hg_instance_close(struct hg_instance *instance);

/*
 * Follows every call into a plugin, on the same thread, and returns `succeeded`. After a failure,
 * `error` has what the plugin gave to hg_host.fail().
 */
bool hg_instance_finish(const struct hg_instance *instance, bool succeeded, struct hg_error *error);

/* As hg_fail(), for a plugin that broke its contract; the text says what "it" did. */
bool hg_instance_blame(const struct hg_instance *instance, struct hg_error *error,
                       const char *format, ...) HG_PRINTF(3, 4);

/* Whether an error came from there, and is not one that the plugin gave. */
bool hg_instance_is_blamed(const struct hg_error *error);

#endif
