#include "catalog/view.h"

#include <errno.h>
#include <string.h>

bool hg_view_open(struct hg_view *view, const struct hg_settings *settings,
                  const struct hg_plugins *plugins, struct hg_store *store, struct hg_error *error)
{
    *view = (struct hg_view){
        .settings = settings,
        .store = store,
        .catalog = hg_catalog_new(),
        .guard = hg_guard_new(&settings->egress),
    };
    view->loop = hg_loop_new();
    if (!view->loop)
        return hg_fail(error, "cannot make an event loop: %s", strerror(errno));
    view->link = hg_link_open(store, view->loop, error);
    view->profiles = view->link ? hg_profiles_open(plugins, error) : NULL;
    return view->profiles;
}

void hg_view_close(struct hg_view *view)
{
    hg_link_close(view->link);
    hg_catalog_free(view->catalog);
    hg_profiles_close(view->profiles);
    if (view->guard)
        hg_guard_free(view->guard);
    if (view->loop)
        event_base_free(view->loop);
}

struct hg_profiles *hg_view_adopt(struct hg_view *view, struct hg_profiles *profiles)
{
    struct hg_profiles *old = view->profiles;

    view->profiles = profiles;
    view->settings = profiles->plugins->settings;
    return old;
}

const struct hg_profile *hg_view_profile(const struct hg_view *view, const char *name,
                                         struct hg_refusal *refusal)
{
    const struct hg_profile *profile = hg_profiles_find(view->profiles, name);

    if (!profile)
        hg_refuse(refusal, 503, "unavailable", "the profile \"%s\" is not configured on this node",
                  name);
    return profile;
}

struct hg_write *hg_view_write(const struct hg_view *view, const char *scope)
{
    return hg_write_new(scope, hg_catalog_version(view->catalog));
}
