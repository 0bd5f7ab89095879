/*
 * A group belongs to one application, so an event cannot share its cause's. Three groups go in one
 * commit instead: the first sets a key, the cause releases it, and the event claims it. If the
 * cause is refused, as stale or as a repeat, the key is still there and the event is refused too.
 */
#include "dispatch/operational.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/log.h"
#include "base/scanner.h"
#include "dispatch/publish.h"

enum { GUARD_LIFE = HG_HOUR };

static void on_committed(struct hg_write *write)
{
    if (write->group.message && write->group.status == HG_GROUP_FULL)
        hg_log(HG_LOG_WARNING, "the queue had no room for the operational event %s",
               write->group.message->event_type);
    hg_shared_drop(write);
}

/* Or NULL, if no endpoint takes it. */
static struct hg_write *publish(const struct hg_view *view, const struct hg_notice *notice,
                                const struct hg_key *guard)
{
    struct hg_scan_fault fault;
    struct hg_refusal refusal = {0};
    int64_t now = hg_clock_now();
    struct hg_publication publication = {
        .application = hg_application_find(view->catalog, HG_OPERATIONAL_APPLICATION),
        .body = hg_scan(notice->body, 1, &fault),
        .id = hg_id_make(now),
        .created_ms = now,
        .claim = guard,
    };
    struct hg_write *event =
        publication.application ? hg_publish(view, &publication, &refusal) : NULL;

    if (refusal.status)
        hg_log(HG_LOG_WARNING, "cannot publish an operational event: %s", refusal.text);
    hg_refusal_clear(&refusal);
    cJSON_Delete(publication.body);
    free(fault.path);
    if (event && event->group.delivery_count > 0)
        return event;
    hg_shared_drop(event);
    return NULL;
}

static void commit_with_event(const struct hg_view *view, struct hg_write *write,
                              void (*done)(struct hg_write *write), void *context)
{
    struct hg_key guard = {
        write->notice->guard, {"", 0}, hg_clock_now() + GUARD_LIFE, HG_KEY_CLAIM};
    struct hg_write *event = publish(view, write->notice, &guard);

    write->joined = event;
    if (event) {
        struct hg_write *first = hg_write_new(HG_OPERATIONAL_APPLICATION, HG_NEVER);

        guard.action = HG_KEY_REPLACE;
        hg_write_add(first, &(struct hg_row){.key = &guard});
        first->joined = true;
        hg_link_commit(view->link, first, on_committed, NULL);
    }
    hg_link_commit(view->link, write, done, context);
    if (event) {
        event->group.catalog_version = HG_NEVER; /* there would be no second chance */
        hg_link_commit(view->link, event, on_committed, NULL);
    }
}

void hg_operational_commit(const struct hg_view *view, struct hg_write *write,
                           void (*done)(struct hg_write *write), void *context)
{
    if (write->notice)
        commit_with_event(view, write, done, context);
    else
        hg_link_commit(view->link, write, done, context);
}
