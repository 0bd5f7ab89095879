/* What the tests of the Postgres queue share. They run beside the servers of postgres.py. */
#ifndef HG_TESTS_DATABASE_H
#define HG_TESTS_DATABASE_H

#include "conformance.h"

#include "base/text.h"
#include "kit/draft.h"

#include <libpq-fe.h>
#include <string.h>

extern struct hg_arena arena;
extern const char *database, *url; /* of the running test */
extern PGconn *user;               /* to that database, as its owner */

/* A test's set-up, and the teardown of the last group. */
int new_database(void **state);
int leave_database(void **state);
#define TEST(name) cmocka_unit_test_setup(name, new_database)

const char *environment(const char *name);
void assert_contains(const char *text, const char *part);

PGconn *connect_to(const char *address);
const char *sql_on(PGconn *connection, const char *text); /* returns the first value */
#define SQL(...) sql_on(user, hg_arena_format(&arena, __VA_ARGS__))
void assert_sql_fails(PGconn *connection, const char *text, const char *reason);
void publish_on(PGconn *connection, const char *prefix, const char *name);

/* The queue's options, for load_queue(). */
const char *options(const char *address, const char *more);
void run_trial(void (*try)(struct hg_trial *trial), const char *more_options);

/* A test whose body has a trial, on a queue that is open. */
#define TRIAL(name)                                 \
    static void try_##name(struct hg_trial *trial); \
    static void name(void **state)                  \
    {                                               \
        (void)state;                                \
        run_trial(try_##name, "");                  \
    }                                               \
    static void try_##name(struct hg_trial *trial)

/* Takes every slot, and so the intake and the housekeeping. */
void lead(struct hg_trial *trial);

/* Enough passes for every floor to rise as far as it will. */
void tidy(struct hg_trial *trial);

void expect_waiting(struct hg_trial *trial, const char *names);

/* Acts on the first event that was last read. */
struct hg_group *draft_move(struct hg_trial *trial, enum hg_intake_action action);

#endif
