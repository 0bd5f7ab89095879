/*
 * One rule being tried: the open queue, the rows of the last call, and ways to say what must hold.
 * When something does not, or a call fails, the trial ends there and then; its arena owns all that
 * a rule allocates.
 *
 * Rows have short names, so that a rule can give the rows that it expects as one text:
 *
 *   m1 m2 ...   messages, in the order in which they were drafted; t1 attempts; k1 keys
 *   m1/a        the delivery of m1 to the endpoint "a"
 *   m1/a+0      its job with resend 0
 *   name -name  a record, and one that is deleted
 *   a           the lane of the endpoint "a"
 *   e1          an intake event
 *
 * Records, keys, lanes and events that are not the trial's own are counted and left out.
 */
#ifndef HG_KIT_TRIAL_H
#define HG_KIT_TRIAL_H

#include "base/arena.h"
#include "base/buffer.h"
#include "kit/queue.h"

#include <setjmp.h>

/* When a trial begins: September 2001. */
#define HG_TRIAL_NOW INT64_C(1000000000000)

struct hg_trial_node {
    struct hg_queue *queue;
    struct hg_session *writer, *reader, *upkeep;
    struct hg_session *finisher; /* or NULL */
};

struct hg_seen {
    const char *name;
    const char *description;
    int64_t number; /* a lane's due time, or an event's number */
};

struct hg_trial {
    const struct hg_kit_queue *subject;
    struct hg_trial_node nodes[2], *node;
    const char *prefix;      /* fresh; begins the names of the trial's applications and lanes */
    const char *application; /* to which drafts and queries belong */
    const char *context;     /* or NULL: the case at hand, for the report */
    struct hg_call call;

    struct hg_seen *rows;
    size_t row_count;
    size_t emitted;         /* rows, the trial's own or not */
    char *last_lane;        /* emitted, likewise */
    struct hg_id last_hash; /* of a key, likewise */
    bool unsorted;          /* lanes or keys did not rise */

    struct hg_buffer names;  /* of ids */
    struct hg_buffer groups; /* pointers to all that were drafted */
    struct hg_arena arena;
    struct hg_error *error;
    jmp_buf broken;
};

struct hg_trial *hg_trial_new(const struct hg_kit_queue *subject, struct hg_error *error);
void hg_trial_free(struct hg_trial *trial);

/* Turns to node 0 or 1, and opens it if it is not open. */
void hg_trial_use_node(struct hg_trial *trial, size_t index);
void hg_trial_close_node(struct hg_trial_node *node);

/* Turns to one of the trial's applications. It begins with "x". */
void hg_trial_use_application(struct hg_trial *trial, const char *name);

/* Gives an id the next name that begins with `letter`, and returns it. */
struct hg_id hg_trial_name(struct hg_trial *trial, char letter, struct hg_id id);

_Noreturn void hg_trial_break(struct hg_trial *trial, const char *format, ...) HG_PRINTF(2, 3);

#define HG_EXPECT(trial, condition, ...) \
    ((condition) ? (void)0 : hg_trial_break(trial, __VA_ARGS__))

/* Calls an operation on one of the node's sessions. It must succeed. */
#define HG_CALL(trial, session, operation, ...)                                                  \
    HG_EXPECT(trial,                                                                             \
              hg_session_##operation((trial)->node->session, hg_trial_call(trial), __VA_ARGS__), \
              #operation "() failed: %s", hg_session_error((trial)->node->session))

/* Forgets the rows of the last call. */
struct hg_call *hg_trial_call(struct hg_trial *trial);

/* The last call, which `what` describes, must have emitted the rows of these names. */
void hg_expect_rows(struct hg_trial *trial, const char *what, const char *names);

/* The same, in any order; `names` is sorted. */
void hg_expect_set(struct hg_trial *trial, const char *what, const char *names);

/* Its row at `position` must equal this one in every member. */
void hg_expect_row(struct hg_trial *trial, size_t position, struct hg_row row);

void hg_expect_number(struct hg_trial *trial, const char *what, int64_t found, int64_t expected);

/* Lists the application's history; with no limit, all of it. */
void hg_trial_list(struct hg_trial *trial, struct hg_query query);

/* Moves the clock, and sweeps in small steps until there is no more to do. */
void hg_trial_sweep(struct hg_trial *trial, int64_t now_ms);

/* Lists all of one subject, with payloads and responses, and expects these rows. */
void hg_expect_stored(struct hg_trial *trial, enum hg_subject subject, const char *names);

#endif
