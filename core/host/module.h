/* One shared object: found, loaded, and checked against the ABI. */
#ifndef HG_HOST_MODULE_H
#define HG_HOST_MODULE_H

#include "config/settings.h"

#include <hookgate/queue.h>
#include <hookgate/retry.h>
#include <hookgate/signer.h>

#define HG_ANY_KIND ((enum hg_plugin_kind)0)

extern const char *const hg_kind_names[HG_PLUGIN_QUEUE + 1];

/* The tables are copies at this host's size, so no other code need know a plugin's version. */
struct hg_module {
    void *library;
    struct hg_plugin descriptor;
    size_t option_count;
    union {
        struct hg_signer_operations signer;
        struct hg_retry_operations retry;
        struct hg_queue_operations queue;
    } operations; /* every one that is not optional is there */
};

/*
 * `name` is an absolute path, which may be of HG_ANY_KIND; or else <kind>-<name>.so is sought in
 * `folders` and then in the installed folder. `module` arrives zeroed, and needs unloading whatever
 * the result.
 */
bool hg_module_load(struct hg_module *module, enum hg_plugin_kind kind, const char *name,
                    const struct hg_texts *folders, struct hg_error *error);
void hg_module_unload(struct hg_module *module);

#endif
