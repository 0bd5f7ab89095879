/*
 * One API request, from its body to its reply.
 *
 * When a handler runs, the catalogue is current and all that the path names has been found. It must
 * end the call, or hand it on, in exactly one of the ways below. It may be run again from the top,
 * if the catalogue changed before its write was committed, so it has no other effect.
 */
#ifndef HG_API_CALL_H
#define HG_API_CALL_H

#include "api/handlers.h"
#include "api/idempotency.h"
#include "api/query.h"
#include "api/routes.h"
#include "catalog/endpoint.h"
#include "dispatch/subject.h"
#include "net/server.h"

struct hg_api_call {
    struct hg_arena arena;
    const struct hg_view *view;
    struct hg_exchange *exchange;
    const struct hg_api_route *route;
    struct hg_path_names names;
    struct hg_parameters query;
    cJSON *body;
    struct hg_refusal refusal;

    /*
     * NULL for the operator. An application's token has been held to its route's capability, and
     * to the application in the path; a route with none there must show it only what is its own.
     */
    const struct hg_token *token;

    /* What the path names, as of `catalog_version`. */
    const struct hg_application *application;
    const struct hg_endpoint *endpoint;
    const struct hg_message *message; /* with its payload */
    int64_t catalog_version;

    struct hg_idempotency idempotency;
    void *kept; /* by the handler, across its reads */
    struct hg_subjects subjects;
    hg_handler *clear; /* optional: frees what the handler holds, however the call ends */

    /* The rest is call.c's own. */
    const char *token_text;
    struct hg_task task;
    hg_handler *then, *after_subjects;
    void *context; /* for `run` and `then` */
    int status;
    struct hg_bytes reply;
    bool fresh;
    unsigned runs;
};

/* `token_text` is what claims to be an application's token, or NULL if the caller needs no check.
 */
void hg_call_start(const struct hg_view *view, struct hg_exchange *exchange,
                   const struct hg_api_route *route, const char *token_text);

/* A write that is stored only if the application is still as the handler saw it. */
struct hg_write *hg_call_write(const struct hg_api_call *call);

/* Ends it. It takes `body` over, which may be NULL. */
void hg_call_reply(struct hg_api_call *call, int status, cJSON *body);

/* Ends it with something that is not JSON. */
void hg_call_reply_as(struct hg_api_call *call, const struct hg_reply *reply);

/* Ends it with `call->refusal`. */
void hg_call_refuse(struct hg_api_call *call);

/* Commits a write, and then replies so. It takes both over. For a NULL write, it refuses. */
void hg_call_commit(struct hg_api_call *call, struct hg_write *write, int status, cJSON *body);

/* Commits a write, which it takes over, and then runs the handler again. For NULL, it refuses. */
void hg_call_prepare(struct hg_api_call *call, struct hg_write *write);

/* Reads those of `call->subjects` that are wanted, if any, and goes on in `then`. */
void hg_call_read_subjects(struct hg_api_call *call, hg_handler *then);

/* Has the reader do `run`, and then goes on in `then`, with the rows in `call->task.rows`. */
void hg_call_read(struct hg_api_call *call,
                  bool (*run)(struct hg_task *task, struct hg_session *session), hg_handler *then,
                  void *context);

/* The call of a task that hg_call_read() has sent. */
#define HG_CALL_OF(sent) HG_CONTAINER(sent, struct hg_api_call, task)

#endif
