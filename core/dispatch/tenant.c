#include "dispatch/tenant.h"

#include "base/clock.h"

struct hg_tenant *hg_tenant_find(const struct hg_dispatcher *dispatcher, const char *id)
{
    struct hg_tenant *tenant;

    HASH_FIND_STR(dispatcher->tenants, id, tenant);
    return tenant;
}

static void keep_pace(struct hg_tenant *tenant, int64_t now_ms)
{
    int64_t wait = hg_pace_next(&tenant->pace, now_ms) - now_ms;

    hg_account_suspend(&tenant->sockets, wait > 0);
    if (wait > 0)
        hg_loop_after(tenant->pace_timer, wait);
}

HG_LOOP_CALLBACK(on_pace_timer)
{
    struct hg_tenant *tenant = context;

    keep_pace(tenant, hg_clock_now());
    hg_loop_soon(tenant->dispatcher->pump);
}

void hg_tenant_spend(struct hg_tenant *tenant, int64_t now_ms)
{
    if (tenant->application->throttle_rate == 0)
        return;
    hg_pace_spend(&tenant->pace, tenant->application->throttle_rate, now_ms);
    keep_pace(tenant, now_ms);
}

void hg_tenant_configure(struct hg_tenant *tenant)
{
    hg_shared_drop(tenant->application);
    tenant->application = hg_application_find(tenant->dispatcher->view->catalog, tenant->id);
    hg_shared_keep(tenant->application);
}

struct hg_tenant *hg_tenant_new(struct hg_dispatcher *dispatcher, const char *id)
{
    struct hg_tenant *tenant = hg_allocate(sizeof *tenant);

    tenant->dispatcher = dispatcher;
    tenant->id = hg_copy_text(id);
    tenant->slot = hg_write_slot(id);
    tenant->pace_timer = hg_loop_timer(dispatcher->view->loop, on_pace_timer, tenant);
    hg_account_start(&tenant->sockets, &dispatcher->sockets);
    hg_account_start(&tenant->memory, &dispatcher->memory);
    hg_tenant_configure(tenant);
    HASH_ADD_KEYPTR(hh, dispatcher->tenants, tenant->id, strlen(tenant->id), tenant);
    return tenant;
}

void hg_tenant_free(struct hg_tenant *tenant)
{
    HASH_DEL(tenant->dispatcher->tenants, tenant);
    hg_shared_drop(tenant->application);
    event_free(tenant->pace_timer);
    free(tenant->id);
    free(tenant);
}
