/*
 * A background task: a walk through an application's history that resends or erases as it goes. Its
 * record holds what was asked and how far it has come. All of them are in one scope, so that they
 * are listed by age, and so that their progress makes no publish stale.
 */
#ifndef HG_CATALOG_BACKGROUND_H
#define HG_CATALOG_BACKGROUND_H

#include "catalog/field.h"

#define HG_BACKGROUND_PREFIX "qtask_"
#define HG_BACKGROUND_SCOPE "background"

enum hg_background_type {
    HG_BACKGROUND_RECOVER,
    HG_BACKGROUND_REPLAY_MISSING,
    HG_BACKGROUND_BULK_REPLAY,
    HG_BACKGROUND_EXPUNGE,
};
enum { HG_BACKGROUND_TYPES = HG_BACKGROUND_EXPUNGE + 1 };

/* As the API has them. */
extern const char *const hg_background_names[HG_BACKGROUND_TYPES];

/* The walk takes the sequences above `from`, up to `to`. Both are 0 until its first step. */
struct hg_progress {
    int64_t from, reached, to;
    int64_t done, skipped;
};

struct hg_background {
    struct hg_entry entry;
    enum hg_background_type type;
    const char *status; /* "running", "finished" or "failed" */
    int64_t updated_ms;
    struct hg_query query; /* the application, the endpoint and the filters that were asked for */
    struct hg_progress progress;
};

extern const struct hg_kind_rules hg_background_rules;
extern const struct hg_field hg_background_fields[];

bool hg_background_is_running(const struct hg_background *task);

/* Each returns a new entry, which the caller stores and drops. */
struct hg_entry *hg_background_new(enum hg_background_type type, const struct hg_query *query);
struct hg_entry *hg_background_advance(const struct hg_background *task,
                                       const struct hg_progress *progress);
struct hg_entry *hg_background_fail(const struct hg_background *task, const char *reason);

/*
 * Makes room for one more in an application, by adding to a write the removal of old ones that have
 * ended. It refuses if too many are running.
 */
bool hg_background_make_room(const struct hg_catalog *catalog, const char *application,
                             struct hg_write *write, struct hg_refusal *refusal);

cJSON *hg_background_show(const struct hg_entry *entry);

#endif
