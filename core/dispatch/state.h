/*
 * What the parts of the delivery loop have in common. Nothing outside this folder includes it.
 *
 * Storage is the truth, and taking a job from it writes nothing. A job in memory is a work. Its
 * lane holds it first as waiting, then as flying while its request is under way, then as settling
 * until its result is committed; a fetch leaves out all that the lane holds. A waiting work can be
 * let go at any time, since it is still in storage.
 */
#ifndef HG_DISPATCH_STATE_H
#define HG_DISPATCH_STATE_H

#include "base/buffer.h"
#include "base/hash.h"
#include "catalog/endpoint.h"
#include "dispatch/health.h"
#include "dispatch/pace.h"
#include "dispatch/slots.h"
#include "net/client.h"

#include <pthread.h>

struct hg_work {
    TAILQ_ENTRY(hg_work) link;
    struct hg_lane *lane;
    struct hg_job_name name;

    /* Until it settles. */
    const void *owner; /* the shared object in which the next three lie */
    const struct hg_message *message;
    const struct hg_delivery *delivery;
    const struct hg_job *job;
    struct hg_party *memory; /* charged with `weight` */
    size_t weight;

    int64_t started; /* monotonic */
};

struct hg_works {
    TAILQ_HEAD(, hg_work) list;
    size_t count;
};

struct hg_lane {
    UT_hash_handle hh;
    LIST_ENTRY(hg_lane) sibling;
    struct hg_tenant *tenant;
    char *name;
    char *endpoint_id;
    bool own_url;

    const struct hg_endpoint *endpoint; /* NULL once it is deleted */
    const struct hg_profile *profile;   /* NULL if this node has none of its name */
    struct hg_health_rules rules;
    struct hg_destination *destination; /* made at the first send */

    struct hg_works waiting, flying, settling;
    size_t waiting_weight, last_weight;
    int64_t due_ms;   /* no later than that of any job that it does not hold */
    int64_t purge_ms; /* when a disabled lane next looks for jobs whose payloads have expired */
    bool fetching;
    bool fetch_spoiled; /* by a change since it was asked for */

    struct hg_health health;
    struct hg_pace pace;
    char *reason;               /* the last failure, in words */
    char *disable_reason;       /* set from the decision to disable until the catalogue shows it */
    struct hg_trouble recorded; /* as its standing has it */
    bool recording;
    int64_t record_after_ms;

    struct hg_seat send_seat, fetch_seat;
    struct event *timer;
    int64_t wake_ms, active_ms;
};

/* An application that has lanes. */
struct hg_tenant {
    UT_hash_handle hh;
    struct hg_dispatcher *dispatcher;
    char *id;
    int32_t slot;
    const struct hg_application *application; /* NULL once it is deleted */
    LIST_HEAD(, hg_lane) lanes;
    size_t own_url_lanes;
    struct hg_account sockets, memory;
    struct hg_pace pace;
    struct event *pace_timer;
};

struct hg_dispatcher {
    struct hg_view *view;
    struct hg_client *client;
    struct hg_bearers *bearers;
    struct hg_slots *slots;
    struct hg_survey *survey;
    struct hg_intake_loop *intake;
    struct hg_fetcher *fetcher;
    struct hg_results *results;
    struct hg_runner *runner;

    struct hg_lane *lanes;
    struct hg_tenant *tenants;
    struct hg_budget sockets, memory;
    size_t flying, settling;
    size_t errands; /* tasks and writes that the store has yet to answer */
    bool stopping;

    /* Run it soon after anything that may let a lane go on, or let the loop end. */
    struct event *pump;
    struct event *next_turn;
    int starts; /* of attempts, in this turn of the loop */
    struct event *second_scan;
    struct event *lag_timer;
    struct hg_buffer headers; /* for the request being made */

    pthread_t thread;
    bool started;
    struct hg_letter stop_letter;
};

#endif
