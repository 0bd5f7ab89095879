/*
 * Groups for a trial to commit. Each function adds an ordinary write to a group and returns it, for
 * the rule to change what matters to it. What refers to the group's own message is drafted with
 * sequence 0, and is given the real one once it is stored, so that it can be compared with a row.
 */
#ifndef HG_KIT_DRAFT_H
#define HG_KIT_DRAFT_H

#include "kit/trial.h"

#define HG_TEXT_BYTES(literal) ((struct hg_bytes){literal, sizeof(literal) - 1})

/* The slot of every drafted group. */
#define HG_DRAFT_SLOT 37

/* A group with a message, a delivery and a job. */
struct hg_publish {
    struct hg_group *group;
    struct hg_message *message;
    struct hg_delivery *delivery;
    struct hg_job *job;
};

const char *hg_draft_lane(struct hg_trial *trial, const char *endpoint);

struct hg_group *hg_draft_group(struct hg_trial *trial);
struct hg_message *hg_draft_message(struct hg_trial *trial, struct hg_group *group);
struct hg_delivery *hg_draft_delivery(struct hg_trial *trial, struct hg_group *group,
                                      int64_t sequence, const char *endpoint);
struct hg_job *hg_draft_job(struct hg_trial *trial, struct hg_group *group, int64_t sequence,
                            const char *endpoint);
struct hg_attempt *hg_draft_attempt(struct hg_trial *trial, struct hg_group *group,
                                    int64_t sequence, const char *endpoint);

/* A NULL document deletes. */
struct hg_record *hg_draft_record(struct hg_trial *trial, struct hg_group *group, const char *name,
                                  const char *document);

/* A claim for an hour: on the hash of `same`, or on a new one if that is NULL. */
struct hg_key *hg_draft_key(struct hg_trial *trial, struct hg_group *group,
                            const struct hg_key *same);

struct hg_erasure *hg_draft_erasure(struct hg_trial *trial, struct hg_group *group,
                                    enum hg_erasure_extent extent, int64_t sequence);

/* The next revision of a job. */
struct hg_job *hg_draft_revision(struct hg_trial *trial, struct hg_group *group,
                                 const struct hg_job *job, int64_t due_ms);

/* These two make a group of their own; the second also stores it. */
struct hg_publish hg_draft_publish(struct hg_trial *trial, const char *endpoint, int64_t due_ms);
struct hg_publish hg_trial_publish(struct hg_trial *trial, const char *endpoint, int64_t due_ms);

/* Commits groups, and leaves their statuses to be judged. */
void hg_trial_commit(struct hg_trial *trial, struct hg_group *const *groups, size_t count);

#define HG_COMMIT(trial, ...)                                  \
    hg_trial_commit(trial, (struct hg_group *[]){__VA_ARGS__}, \
                    HG_COUNT(((struct hg_group *[]){__VA_ARGS__})))

void hg_expect_status(struct hg_trial *trial, const char *what, const struct hg_group *group,
                      enum hg_group_status status);

/* Commits one group, which must get this status. */
void hg_expect_commit(struct hg_trial *trial, const char *what, struct hg_group *group,
                      enum hg_group_status status);

/* Commits one group, which must be stored. */
void hg_trial_store(struct hg_trial *trial, struct hg_group *group);

/* Erases, as far as the queue allows, all that was drafted, and gives up the nodes' leases. */
void hg_draft_undo_all(struct hg_trial *trial);

#endif
