#include "api/history.h"
#include "base/clock.h"

#define USUAL_PERIOD (28 * HG_DAY)

struct counting {
    struct hg_query query;
    int64_t counts[HG_DELIVERY_STATUSES];
};

static bool count(struct hg_task *task, struct hg_session *session)
{
    struct counting *counting = HG_CALL_OF(task)->context;

    return hg_session_count(session, &task->call, &counting->query, counting->counts);
}

static void show(struct hg_api_call *call)
{
    const struct counting *counting = call->context;
    cJSON *shown = cJSON_CreateObject();

    for (enum hg_delivery_status status = 0; status < HG_DELIVERY_STATUSES; status++)
        hg_json_set_integer(shown, hg_status_names[hg_history_status(status, true)],
                            counting->counts[status]);
    hg_call_reply(call, 200, shown);
}

void hg_stats_get(struct hg_api_call *call)
{
    struct counting *counting = hg_arena_allocate(&call->arena, sizeof *counting);
    int64_t until = hg_query_time(&call->query, "until", hg_clock_now() + 1);
    int64_t since = hg_query_time(&call->query, "since", until - USUAL_PERIOD);

    counting->query = (struct hg_query){
        .subject = HG_SUBJECT_DELIVERIES,
        .application = call->application->entry.id,
        .endpoint = call->endpoint->entry.id,
        .since_ms = since,
        .until_ms = HG_MAX(until, 1),
    };
    if (since > until && !call->refusal.status)
        hg_refuse(&call->refusal, 400, "invalid_range", "since must not be later than until");
    if (call->refusal.status)
        hg_call_refuse(call);
    else
        hg_call_read(call, count, show, counting);
}
