/*
 * A queue stores and indexes. It knows nothing of routing, fairness, retries or the API.
 *
 * It is plain blocking code. The host opens one instance, then one session for each role, and
 * calls each session from a thread of its own: sessions run side by side, but none gets two calls
 * at once. There is one kind of write, commit(). Everything that is read comes back as rows through
 * hg_call.emit(). A read sees every commit that returned before it began, and never half a group.
 *
 * What is stored:
 *
 *   message   one published event, numbered within its application by `sequence`
 *   delivery  where a message stands with one endpoint; it stays as history
 *   job       an attempt still owed for a delivery; it waits in a lane and goes when it is done
 *   attempt   one request and its result
 *   record    a document of the catalogue, which the host mirrors in memory
 *   key       a claim on a unique name, with a value and an expiry
 *
 * Texts are never NULL unless a comment says so, and compare bytewise. In a write, members that
 * the host does not use are zero.
 */
#ifndef HOOKGATE_QUEUE_H
#define HOOKGATE_QUEUE_H

#include <hookgate/plugin.h>
#include <hookgate/retry.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A time that never comes. */
#define HG_NEVER INT64_MAX

/* Applications are hashed into this many slots, which the nodes of a shared queue lease. */
#define HG_SLOTS 64

/* A UUIDv7, so ids sort roughly by time; for a key, a hash. */
struct hg_id {
    uint8_t bytes[16];
};

struct hg_message {
    struct hg_id id;
    const char *application;
    /*
     * Given by commit(). Positive, and within an application it grows in the order in which
     * commits become visible, so a reader that has seen one number has missed no lower one.
     * There may be gaps; no number is used twice.
     */
    int64_t sequence;
    int64_t created_ms;
    const char *event_type;
    const char *const *labels; /* more that it can be searched by; none holds a line break */
    size_t label_count;
    struct hg_bytes attributes; /* opaque */
    struct hg_bytes payload;    /* data is NULL once erased, or if the query did not ask for it */
    int64_t payload_expires_ms; /* see sweep() */
    int64_t history_expires_ms;
};

/* These numbers are stored. */
enum hg_delivery_status {
    HG_DELIVERY_PENDING = 0, /* no attempt has ended yet */
    HG_DELIVERY_RETRYING = 1,
    HG_DELIVERY_SUCCEEDED = 2,
    HG_DELIVERY_FAILED = 3,
    HG_DELIVERY_CANCELED = 4,
};
#define HG_DELIVERY_STATUSES 5

/*
 * Named by its application, sequence and endpoint. Writing one that exists changes only `status`
 * and `next_ms`, and changes nothing once it has succeeded.
 */
struct hg_delivery {
    int64_t sequence;
    const char *endpoint;
    const char *lane;     /* belongs to one application and one endpoint */
    const char *envelope; /* opaque */
    enum hg_delivery_status status;
    int64_t next_ms; /* when the next scheduled attempt is due, or HG_NEVER */
};

/* Names a job within its lane. */
struct hg_job_name {
    int64_t sequence;
    int64_t resend; /* 0 for the scheduled job of a delivery; else it tells resends apart */
};

/*
 * A job written with revision 0 is new: it is added, unless it is there already. With any other,
 * it replaces the stored job of the revision before, or removes it if `due_ms` is HG_NEVER; if
 * there is no such job, the group is HG_GROUP_SUPERSEDED. That makes a result safe to repeat.
 */
struct hg_job {
    const char *lane;
    struct hg_job_name name;
    const char *endpoint; /* of its delivery, which exists or is in the same group */
    int32_t revision;
    int32_t attempts; /* spent so far */
    int64_t due_ms;
};

struct hg_attempt {
    struct hg_id id; /* its time is `started_ms` */
    int64_t sequence;
    const char *endpoint; /* of its delivery, which exists or is in the same group */
    int64_t started_ms;
    int32_t duration_ms;
    enum hg_outcome outcome; /* a success is written with its delivery's */
    int32_t status;          /* HTTP, or 0 with no reply */
    bool manual;
    const char *url;
    const char *note;         /* what happened, in words; may be empty */
    struct hg_bytes response; /* data is NULL once erased, or if the query did not ask for it */
};

/* Named by its scope and name. */
struct hg_record {
    const char *scope;
    const char *name;
    struct hg_bytes document; /* opaque; data is NULL for a record that is deleted */
};

enum hg_key_action {
    HG_KEY_CLAIM,   /* store it; the group is HG_GROUP_CONFLICT if it is there and unexpired */
    HG_KEY_REPLACE, /* store it, whatever is there */
    HG_KEY_RELEASE, /* remove it */
};

struct hg_key {
    struct hg_id hash; /* uniformly random */
    struct hg_bytes value;
    int64_t expires_ms;
    enum hg_key_action action;
};

enum hg_erasure_extent {
    HG_ERASE_RESPONSE, /* the response of one attempt */
    HG_ERASE_CONTENT,  /* a message's payload, and the responses of all its attempts */
    HG_ERASE_MESSAGE,  /* a message, with its deliveries, jobs and attempts */
};

/* Erasing what is not there does nothing. */
struct hg_erasure {
    enum hg_erasure_extent extent;
    int64_t sequence;
    struct hg_id attempt; /* for HG_ERASE_RESPONSE */
};

/* An event that a producer wrote into the queue's own storage, not yet checked or routed. */
struct hg_intake {
    int64_t number;           /* positive; names it */
    struct hg_id message_id;  /* promised to the producer, or all zero */
    int64_t created_ms;       /* the event's time */
    struct hg_bytes document; /* JSON, shaped as an entry of POST /batch, and not to be trusted */
    const char *rejection;    /* why it was rejected, or NULL while it waits */
};

enum hg_intake_list {
    HG_INTAKE_WAITING,             /* oldest first; `after` is not used */
    HG_INTAKE_REJECTED,            /* by number, above `after` */
    HG_INTAKE_REJECTED_DESCENDING, /* by number, below `after` */
};

enum hg_intake_action {
    HG_INTAKE_NONE,
    HG_INTAKE_ACCEPT,  /* remove a waiting event */
    HG_INTAKE_REJECT,  /* keep a waiting event as rejected */
    HG_INTAKE_RETRY,   /* let a rejected event wait again */
    HG_INTAKE_DISCARD, /* remove a rejected event */
};

/* What became of a group. Where several apply, the first of these is given. */
enum hg_group_status {
    HG_GROUP_STORED = 1,
    HG_GROUP_FENCED,     /* `lease` is no longer the slot's token */
    HG_GROUP_STALE,      /* a record in `scope` changed after `catalog_version` */
    HG_GROUP_SUPERSEDED, /* a job, an intake event or a message that it refers to has moved on */
    HG_GROUP_CONFLICT,   /* a key is taken: the first such is emitted, as it is stored */
    HG_GROUP_FULL,       /* the queue has a bound, and no room; never for a group that adds no
                            message, record or key */
};

/*
 * Writes that are stored together or not at all. The groups of a commit take effect in order, each
 * seeing those before it, and one that is refused does not disturb the others.
 */
struct hg_group {
    /*
     * The application that the message, deliveries, jobs, attempts and erasures belong to. It is
     * also the catalogue scope that the host consulted to make this group.
     */
    const char *scope;
    int64_t catalog_version; /* that the host had seen; HG_NEVER if it does not matter */
    int32_t slot;            /* of the application */
    int64_t lease;           /* a fencing token from lease(), or 0 for none */

    /* Or NULL. Its sequence is filled in, and stands for `sequence` in all else in the group. */
    struct hg_message *message;
    const struct hg_delivery *const *deliveries;
    size_t delivery_count;
    const struct hg_job *const *jobs;
    size_t job_count;
    const struct hg_attempt *const *attempts;
    size_t attempt_count;
    const struct hg_record *const *records;
    size_t record_count;
    const struct hg_key *const *keys;
    size_t key_count;
    const struct hg_erasure *const *erasures;
    size_t erasure_count;

    enum hg_intake_action intake_action;
    const struct hg_intake *intake; /* `number`, and `rejection` for HG_INTAKE_REJECT */

    /* Asks, at any cost, that no trace be left of the documents that records have had before. */
    bool scrub;

    enum hg_group_status status; /* filled in */
};

/* A lane that has jobs. */
struct hg_lane_summary {
    const char *lane;
    const char *application;
    const char *endpoint;
    int64_t due_ms; /* no later than its earliest job */
};

/* One thing read, and what it belongs to. Members that do not apply are NULL. */
struct hg_row {
    size_t index; /* of the group, fetch or key that this answers */
    const struct hg_message *message;
    const struct hg_delivery *delivery;
    const struct hg_job *job;
    const struct hg_attempt *attempt;
    const struct hg_record *record;
    const struct hg_key *key;
    const struct hg_lane_summary *lane;
    const struct hg_intake *intake;
};

/* What every operation is given. */
struct hg_call {
    int64_t now_ms;     /* against which jobs are due, and keys and messages expire */
    int64_t timeout_ms; /* fail rather than wait longer than this for a lock or a server */

    /* Copies a row. It does not call back into the queue. */
    void (*emit)(struct hg_call *call, const struct hg_row *row);

    /*
     * Filled in by commit(), fetch(), read_records() and poll(): the catalogue's version, at least
     * as new as all else that the call saw or wrote. It starts at 0, and grows in commit order
     * with every group that writes a record.
     */
    int64_t catalog_version;
};

/* Asks for the next jobs of one lane. */
struct hg_fetch {
    const char *lane;
    /*
     * If false: jobs that are due, by due time and then by name. If true: jobs by name, up to the
     * first that is not due.
     */
    bool in_order;
    const struct hg_job_name *held; /* jobs to treat as absent */
    size_t held_count;
    size_t max_jobs;
    size_t max_bytes; /* of payloads: stop after the job that reaches it */

    int64_t next_ms; /* filled in: when the next job after those is due, or HG_NEVER */
};

enum hg_subject {
    HG_SUBJECT_MESSAGES,   /* rows of message, by sequence */
    HG_SUBJECT_DELIVERIES, /* of message and delivery, by sequence and endpoint */
    HG_SUBJECT_JOBS,       /* of message, delivery and job, by sequence, endpoint and resend */
    HG_SUBJECT_ATTEMPTS,   /* of message and attempt, by the attempt's id */
};

/* A page of one application's history. A filter that is zero or NULL lets everything through. */
struct hg_query {
    enum hg_subject subject;
    const char *application; /* may be NULL in a list of messages that has a `message_id` */
    bool descending;
    size_t limit;
    bool with_payloads;
    bool with_responses;

    /* On the message. */
    const struct hg_id *message_id;
    int64_t after_sequence, before_sequence; /* both exclusive */
    const char *const *event_types;          /* any of them */
    size_t event_type_count;
    const char *const *labels; /* all of them */
    size_t label_count;

    /* On an attempt's start, or else on the message's creation: since <= time < until. */
    int64_t since_ms, until_ms;

    /* On the delivery or attempt. */
    const char *endpoint;
    uint32_t delivery_statuses; /* a bit for each hg_delivery_status */

    /* On the attempt. */
    const struct hg_id *attempt_id;
    const struct hg_id *after_attempt, *before_attempt; /* both exclusive */
    uint32_t outcomes;                                  /* a bit for each hg_outcome */
    uint32_t status_classes; /* a bit for each status / 100; bit 0 is "no reply" */
};

struct hg_totals {
    int64_t jobs;
    int64_t earliest_due_ms; /* or HG_NEVER */
    int64_t rejected;        /* intake events */
};

/* One node's turn at the leases. They expire by the queue's clock, never by a node's. */
struct hg_leases {
    int64_t duration_ms; /* for which this node counts as alive, and keeps what it holds */
    uint64_t release;    /* a bit for each slot to give up */
    int32_t wanted;      /* take free or expired slots until this many are held */
    bool leaving;        /* no longer count this node among `nodes` */

    int64_t tokens[HG_SLOTS]; /* filled in: 0, or a number that is new each time a slot is taken */
    int32_t nodes;            /* filled in: how many are alive */
};

/* What poll() found, besides lanes. */
struct hg_news {
    int64_t clock_ms; /* the queue's own */
    bool intake;      /* events are waiting */
};

enum hg_role {
    HG_ROLE_WRITER,   /* commit, fetch, scan, read_records, sweep, poll, read_intake */
    HG_ROLE_READER,   /* list, count, totals, read_keys, page_keys, read_intake */
    HG_ROLE_UPKEEP,   /* maintain, lease */
    HG_ROLE_FINISHER, /* finish; opened only for a queue that has it */
};

/*
 * An operation that returns false first says why through hg_host.fail(), and the host discards the
 * rows that it emitted. The session must work again once the cause has cleared.
 */
struct hg_queue_operations {
    /* Returns a session, or calls hg_host.fail() and returns NULL. */
    void *(*open_session)(void *queue, enum hg_role role);
    void (*close_session)(void *session);

    /*
     * Gives each group its status, and returns true only when those that were stored would survive
     * a power cut (if the queue is durable at all). After false, either all of them were stored or
     * none, and the host assumes neither.
     */
    bool (*commit)(void *session, struct hg_call *call, struct hg_group *const *groups,
                   size_t count);

    /*
     * Emits rows of message, delivery and job, lane after lane. It writes nothing. Once the
     * payloads of the whole call reach `max_bytes` it emits no more, but still fills in `next_ms`.
     */
    bool (*fetch)(void *session, struct hg_call *call, struct hg_fetch *const *fetches,
                  size_t count, size_t max_bytes);

    /*
     * Emits, by name, the first `limit` lanes whose names follow `after` and that have any job.
     * Its cost must not grow with the number of jobs in a lane.
     */
    bool (*scan)(void *session, struct hg_call *call, const char *after, size_t limit);

    /* Emits every record written after a version. Deleted ones may be left out if that is 0. */
    bool (*read_records)(void *session, struct hg_call *call, int64_t after_version);

    /* Emits those of the keys that are stored and unexpired. */
    bool (*read_keys)(void *session, struct hg_call *call, const struct hg_id *hashes,
                      size_t count);

    /* Emits, by hash, the first `limit` unexpired keys after `after`, which may be NULL. */
    bool (*page_keys)(void *session, struct hg_call *call, const struct hg_id *after, size_t limit);

    bool (*list)(void *session, struct hg_call *call, const struct hg_query *query);

    /* Counts by status the deliveries to one endpoint of messages with since <= created < until. */
    bool (*count)(void *session, struct hg_call *call, const struct hg_query *query,
                  int64_t counts[HG_DELIVERY_STATUSES]);

    bool (*totals)(void *session, struct hg_call *call, struct hg_totals *totals);

    /*
     * Does one short step, of about `limit` items, toward removing expired keys and erasing the
     * content, or the whole, of expired messages. A message that has a job is spared until it has
     * none. Sets `more` if another step should follow soon.
     */
    bool (*sweep)(void *session, struct hg_call *call, size_t limit, bool *more);

    /* Optional: the queue's own housekeeping. Sets how long to wait before the next call. */
    bool (*maintain)(void *session, struct hg_call *call, int64_t *wait_ms);

    /* Optional, and both or neither: for a queue that several nodes share. An instance is a node.
     */
    bool (*lease)(void *session, struct hg_call *call, struct hg_leases *leases);

    /* Emits the lanes, in this node's slots, to which other nodes added jobs since the last poll.
     */
    bool (*poll)(void *session, struct hg_call *call, struct hg_news *news);

    /*
     * Optional. Emits the first events of a list, at most `limit` of them, and stops after the one
     * with which their documents reach `max_bytes`. A shared queue may show the waiting ones to
     * only one node, which is then the one that poll() tells of them.
     */
    bool (*read_intake)(void *session, struct hg_call *call, enum hg_intake_list list,
                        int64_t after, size_t limit, size_t max_bytes);

    /*
     * Optional, for a queue that can take two writes at once. It is commit(), for groups that only
     * remove one job, with at most its delivery and its attempt, and name no catalogue version.
     */
    bool (*finish)(void *session, struct hg_call *call, struct hg_group *const *groups,
                   size_t count);
};

#ifdef __cplusplus
}
#endif

#endif
