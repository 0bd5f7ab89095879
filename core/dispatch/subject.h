/*
 * A message with a `subject` and a `webhookUrl` binds the two, and later messages with that subject
 * and no URL go there too. A binding is a key, which must be read before such a message is routed:
 * whoever publishes first says which it will want, has a reader fetch them, and takes the rows.
 */
#ifndef HG_DISPATCH_SUBJECT_H
#define HG_DISPATCH_SUBJECT_H

#include "base/json.h"
#include "store/write.h"

/* The bindings for one message, or for a run of them published in order. A zeroed one is empty. */
struct hg_subjects {
    struct hg_arena arena;
    struct hg_id *keys;
    const char **urls; /* NULL for a subject that is not bound, or an eventId that is free */
    size_t count;      /* if it is 0, there is nothing to read */
};

/* Notes the binding that a body will need, if any. The body need not have been checked. */
void hg_subjects_want(struct hg_subjects *subjects, const char *application, const cJSON *body);

/*
 * For a run. If the body binds a subject, notes its eventId as well: a repeat will be refused, so
 * the messages behind it must not follow its URL.
 */
void hg_subjects_want_event(struct hg_subjects *subjects, const char *application,
                            const cJSON *body);

/* For a task of the reader, if any is wanted. */
bool hg_subjects_read(const struct hg_subjects *subjects, struct hg_task *task,
                      struct hg_session *session);

/* Takes in the rows of that task. */
void hg_subjects_take(struct hg_subjects *subjects, const struct hg_rows *rows);

/* The URL of a subject that was wanted, or NULL. */
const char *hg_subjects_find(const struct hg_subjects *subjects, const char *application,
                             const char *subject);

/* Counts an eventId's key as taken from now on. Returns whether it is known to be so already. */
bool hg_subjects_claim_event(struct hg_subjects *subjects, struct hg_id key);

/* Adds a binding to a message's write. Unless that is a repeat, the messages that follow use it. */
void hg_subjects_bind(struct hg_subjects *subjects, const char *subject, const char *url,
                      bool repeat, struct hg_write *write);

void hg_subjects_clear(struct hg_subjects *subjects);

#endif
