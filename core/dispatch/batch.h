/*
 * An entry: a message's body with one more field, `app`. It is what POST /batch lists, and what a
 * producer leaves in a queue's intake. To publish some, in order:
 *
 *   hg_batch_want() for each > hg_subjects_read() and _take() > hg_batch_publish() for each
 */
#ifndef HG_DISPATCH_BATCH_H
#define HG_DISPATCH_BATCH_H

#include "dispatch/publish.h"

/* Notes the binding that it will need, if any. */
void hg_batch_want(const struct hg_view *view, const cJSON *entry, struct hg_subjects *subjects);

/*
 * The write that stores the entry in `publication.body`, whose `application` is left to this
 * function; or NULL with a refusal, which is a 404 if the view has no such application.
 */
struct hg_write *hg_batch_publish(const struct hg_view *view, struct hg_publication publication,
                                  struct hg_refusal *refusal);

/* The write that creates an entry's missing application from its `application`; or NULL. */
struct hg_write *hg_batch_supply(const struct hg_view *view, cJSON *entry,
                                 struct hg_refusal *refusal);

#endif
