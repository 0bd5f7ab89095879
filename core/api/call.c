/*
 * A call goes through these steps, of which all but the last may be passed over:
 *
 *   refresh the catalogue > check an application's token > look for its idempotency key >
 *   find what its path names > its handler
 *
 * A publish starts with its path. Its commit checks the catalogue and the key at no extra cost, and
 * it goes back to the start only if that finds it stale, or if it is about to be refused.
 */
#include "api/call.h"

#include "api/reply.h"
#include "base/id.h"
#include "base/scanner.h"
#include "dispatch/message.h"
#include "dispatch/operational.h"
#include "dispatch/publish.h"

#include <string.h>

/* Each stale commit means that another write to the application got in first. */
enum { RUN_LIMIT = 1000 };

/* In place of the status to reply with. */
enum { RUN_AGAIN = 0 };

static void refresh(struct hg_api_call *call);

static void end(struct hg_api_call *call)
{
    if (call->clear)
        call->clear(call);
    hg_shared_drop(call->application);
    hg_shared_drop(call->endpoint);
    hg_rows_clear(&call->task.rows);
    hg_subjects_clear(&call->subjects);
    hg_refusal_clear(&call->refusal);
    cJSON_Delete(call->body);
    hg_arena_clear(&call->arena);
}

static void reply(struct hg_api_call *call, int status, struct hg_bytes json)
{
    hg_reply_json(call->exchange, status, json);
    end(call);
}

static struct hg_bytes print(struct hg_api_call *call, cJSON *body)
{
    struct hg_bytes json = body ? hg_json_print(&call->arena, body) : (struct hg_bytes){"", 0};

    cJSON_Delete(body);
    return json;
}

void hg_call_reply(struct hg_api_call *call, int status, cJSON *body)
{
    reply(call, status, print(call, body));
}

void hg_call_reply_as(struct hg_api_call *call, const struct hg_reply *reply)
{
    hg_exchange_reply(call->exchange, reply);
    end(call);
}

static void refuse_now(struct hg_api_call *call)
{
    hg_reply_refusal(call->exchange, &call->refusal);
    end(call);
}

void hg_call_refuse(struct hg_api_call *call)
{
    if (call->fresh)
        refuse_now(call);
    else
        refresh(call);
}

static void refuse_unavailable(struct hg_api_call *call, const char *cause)
{
    hg_refuse(&call->refusal, 503, "unavailable", "%s; try again", cause);
    refuse_now(call);
}

static void on_task_done(struct hg_task *task)
{
    struct hg_api_call *call = HG_CALL_OF(task);

    if (task->succeeded)
        call->then(call);
    else
        refuse_unavailable(call, "the queue cannot be read");
}

void hg_call_read(struct hg_api_call *call,
                  bool (*run)(struct hg_task *task, struct hg_session *session), hg_handler *then,
                  void *context)
{
    hg_rows_clear(&call->task.rows);
    call->task.run = run;
    call->then = then;
    call->context = context;
    hg_link_submit(call->view->link, HG_ROLE_READER, &call->task);
}

static bool read_subjects(struct hg_task *task, struct hg_session *session)
{
    return hg_subjects_read(&HG_CALL_OF(task)->subjects, task, session);
}

static void take_subjects(struct hg_api_call *call)
{
    hg_subjects_take(&call->subjects, &call->task.rows);
    call->after_subjects(call);
}

void hg_call_read_subjects(struct hg_api_call *call, hg_handler *then)
{
    call->after_subjects = then;
    if (call->subjects.count > 0)
        hg_call_read(call, read_subjects, take_subjects, call->context);
    else
        then(call);
}

static void refuse_missing(struct hg_api_call *call, const char *what, const char *name)
{
    hg_refuse_missing(&call->refusal, what, name);
    hg_call_refuse(call);
}

/* A name is tried as a message's id, and then as an eventId, which may well look like one. */
static bool read_message(struct hg_task *task, struct hg_session *session)
{
    const struct hg_api_call *call = HG_CALL_OF(task);
    struct hg_id id;
    struct hg_query query = {.application = call->application->entry.id,
                             .limit = 1,
                             .with_payloads = true,
                             .message_id = &id};

    if (hg_id_parse(NULL, call->names.msg, &id) && !hg_session_list(session, &task->call, &query))
        return false;
    if (task->rows.count > 0)
        return true;

    struct hg_id key = hg_message_event_key(query.application, call->names.msg);
    if (!hg_session_read_keys(session, &task->call, &key, 1))
        return false;
    if (task->rows.count == 0 || task->rows.items[0].key->value.size != sizeof id)
        return true;
    memcpy(&id, task->rows.items[0].key->value.data, sizeof id);
    hg_rows_clear(&task->rows);
    return hg_session_list(session, &task->call, &query);
}

static void take_message(struct hg_api_call *call)
{
    const struct hg_rows *rows = &call->task.rows;

    call->message = rows->count > 0 ? hg_row_copy(&call->arena, rows->items).message : NULL;
    if (call->message)
        call->route->handle(call);
    else
        refuse_missing(call, "message", call->names.msg);
}

/* With a reference. To an application's token, there is no other. */
static const struct hg_application *find_application(const struct hg_api_call *call)
{
    if (call->route->flags & HG_ROUTE_OPERATIONAL)
        return hg_application_operational(call->view);

    const struct hg_application *application =
        call->names.app ? hg_application_find(call->view->catalog, call->names.app) : NULL;

    if (application && call->token && strcmp(application->entry.id, call->token->application) != 0)
        return NULL;
    hg_shared_keep(application);
    return application;
}

static void resolve(struct hg_api_call *call)
{
    const struct hg_catalog *catalog = call->view->catalog;
    const struct hg_path_names *names = &call->names;
    bool upserts = call->route->flags & HG_ROUTE_UPSERTS;

    hg_shared_drop(call->application);
    hg_shared_drop(call->endpoint);
    call->catalog_version = hg_catalog_version(catalog);
    call->application = find_application(call);
    call->endpoint = NULL;
    if (call->application && names->endpoint)
        call->endpoint = (const void *)hg_catalog_resolve(
            catalog, HG_KIND_ENDPOINT, call->application->entry.id, names->endpoint);
    hg_shared_keep(call->endpoint);

    if (names->app && !call->application && (!upserts || names->endpoint || call->token))
        refuse_missing(call, "application", names->app);
    else if (names->endpoint && !call->endpoint && !upserts)
        refuse_missing(call, "endpoint", names->endpoint);
    else if (names->msg)
        hg_call_read(call, read_message, take_message, NULL);
    else
        call->route->handle(call);
}

static void replay(struct hg_api_call *call, const struct hg_key *record)
{
    call->fresh = true;
    if (!hg_idempotency_recall(&call->idempotency, &call->arena, record, &call->refusal))
        refuse_now(call);
    else if (call->route->flags & (HG_ROUTE_PUBLISHES | HG_ROUTE_REPLAYS))
        resolve(call);
    else
        reply(call, call->idempotency.status, call->idempotency.memo);
}

static bool read_record(struct hg_task *task, struct hg_session *session)
{
    return hg_session_read_keys(session, &task->call, &HG_CALL_OF(task)->idempotency.key, 1);
}

static void take_record(struct hg_api_call *call)
{
    if (call->task.rows.count > 0)
        replay(call, call->task.rows.items[0].key);
    else
        resolve(call);
}

static void look_for_record(struct hg_api_call *call)
{
    if (call->idempotency.asked)
        hg_call_read(call, read_record, take_record, NULL);
    else
        resolve(call);
}

static bool read_body(struct hg_api_call *call)
{
    unsigned flags = call->route->flags;
    struct hg_scan_fault fault;

    if (call->body || !(flags & HG_ROUTE_BODY))
        return true;

    int depth = flags & HG_ROUTE_PUBLISHES ? 1 : flags & HG_ROUTE_BATCH ? 3 : HG_NO_PAYLOAD;
    call->body = hg_scan(call->exchange->body, depth, &fault);
    if (call->body)
        return true;
    hg_refuse_field(&call->refusal, fault.path, "%s (at byte %zu)", fault.cause, fault.offset);
    call->refusal.code = "value_error.jsondecode";
    free(fault.path);
    return false;
}

static bool read_token(struct hg_task *task, struct hg_session *session)
{
    struct hg_id hash = hg_token_hash(HG_CALL_OF(task)->token_text);

    return hg_session_read_keys(session, &task->call, &hash, 1);
}

static bool authorize(struct hg_api_call *call)
{
    const struct hg_rows *rows = &call->task.rows;
    unsigned opened_by = call->route->flags & HG_MAY_ANYTHING;

    call->token = rows->count > 0
                      ? hg_token_decode(&call->arena, call->view->catalog, rows->items[0].key)
                      : NULL;
    if (!call->token)
        return hg_refuse(&call->refusal, 401, "authentication_failed",
                         "the token has expired, or was never valid");
    return call->token->capabilities & opened_by ||
           hg_refuse_access(&call->refusal, opened_by ? "this token lacks the capability for that"
                                                      : "only the operator's token can do that");
}

static void take_token(struct hg_api_call *call)
{
    if (authorize(call) && read_body(call))
        look_for_record(call);
    else
        refuse_now(call);
}

static void on_refreshed(struct hg_api_call *call)
{
    if (call->token_text)
        hg_call_read(call, read_token, take_token, NULL);
    else
        look_for_record(call);
}

static void refresh(struct hg_api_call *call)
{
    if (++call->runs > RUN_LIMIT) {
        refuse_unavailable(call, "the application is being changed by too many others");
        return;
    }
    hg_refusal_clear(&call->refusal);
    call->fresh = true;
    call->then = on_refreshed;
    hg_link_refresh(call->view->link, &call->task);
}

struct hg_write *hg_call_write(const struct hg_api_call *call)
{
    return hg_write_new(call->application->entry.id, call->catalog_version);
}

static void settle_conflict(struct hg_api_call *call, const struct hg_write *write)
{
    const struct hg_key *taken = write->conflict;

    if (call->idempotency.asked &&
        memcmp(&taken->hash, &call->idempotency.key, sizeof taken->hash) == 0)
        replay(call, taken);
    else if (hg_publish_refuse_repeat(write, &call->refusal))
        hg_call_refuse(call); /* unless the idempotency key shows it to be this call's own repeat */
    else
        refresh(call); /* the handler will find who has it */
}

static void on_committed(struct hg_write *write)
{
    struct hg_api_call *call = write->context;

    switch (write->group.status) {
    case HG_GROUP_STORED:
        if (call->status == RUN_AGAIN)
            refresh(call);
        else
            reply(call, call->status, call->reply);
        break;
    case HG_GROUP_STALE:
    case HG_GROUP_SUPERSEDED:
        refresh(call);
        break;
    case HG_GROUP_CONFLICT:
        settle_conflict(call, write);
        break;
    default:
        hg_refuse_unstored(&call->refusal, write);
        refuse_now(call);
    }
    hg_shared_drop(write);
}

void hg_call_commit(struct hg_api_call *call, struct hg_write *write, int status, cJSON *body)
{
    call->status = status;
    call->reply = print(call, body);
    if (!write) {
        hg_call_refuse(call);
    } else if (call->idempotency.status != 0) {
        hg_shared_drop(write); /* a replay by the handler: the first call has had the effect */
        reply(call, status, call->reply);
    } else {
        hg_idempotency_claim(&call->idempotency, status, call->reply, write);
        hg_operational_commit(call->view, write, on_committed, call);
    }
}

void hg_call_prepare(struct hg_api_call *call, struct hg_write *write)
{
    call->status = RUN_AGAIN;
    if (write)
        hg_operational_commit(call->view, write, on_committed, call);
    else
        hg_call_refuse(call);
}

void hg_call_start(const struct hg_view *view, struct hg_exchange *exchange,
                   const struct hg_api_route *route, const char *token_text)
{
    struct hg_arena arena = {0};
    struct hg_api_call *call = hg_arena_allocate(&arena, sizeof *call);

    call->arena = arena;
    call->view = view;
    call->exchange = exchange;
    call->route = route;
    call->names = hg_routes_names(&call->arena, route, exchange->path);
    call->query = (struct hg_parameters){exchange->query, &call->arena, &call->refusal};
    call->task.done = on_task_done;
    call->token_text = token_text;
    hg_idempotency_start(&call->idempotency, exchange, token_text ? token_text : "operator");

    if (!token_text && !read_body(call))
        refuse_now(call);
    else if (!token_text && route->flags & (HG_ROUTE_PUBLISHES | HG_ROUTE_OFFLINE))
        resolve(call);
    else
        refresh(call);
}
