/*
 * The instance of the queue plugin, and its sessions. Every call into it passes through here, and
 * is checked. The operations are those of <hookgate/queue.h>, which describes them.
 */
#ifndef HG_HOST_QUEUE_H
#define HG_HOST_QUEUE_H

#include "host/plugins.h"

#include <hookgate/queue.h>

struct hg_queue;
struct hg_session;

struct hg_queue *hg_queue_open(const struct hg_plugins *plugins, struct hg_error *error);
void hg_queue_close(struct hg_queue *queue);

const struct hg_binding *hg_queue_binding(const struct hg_queue *queue);

/* Whether it has lease() and poll(), and whether it has read_intake(). */
bool hg_queue_is_shared(const struct hg_queue *queue);
bool hg_queue_has_intake(const struct hg_queue *queue);

/* On a finisher's session, hg_session_commit() is finish(), and takes only some groups. */
bool hg_queue_has_finisher(const struct hg_queue *queue);
bool hg_queue_can_finish(const struct hg_queue *queue, const struct hg_group *group);

struct hg_session *hg_session_open(struct hg_queue *queue, enum hg_role role,
                                   struct hg_error *error);
void hg_session_close(struct hg_session *session);

/* Why the last operation returned false. Valid until the next one. */
const char *hg_session_error(const struct hg_session *session);

bool hg_session_commit(struct hg_session *session, struct hg_call *call,
                       struct hg_group *const *groups, size_t count);
bool hg_session_fetch(struct hg_session *session, struct hg_call *call,
                      struct hg_fetch *const *fetches, size_t count, size_t max_bytes);
bool hg_session_scan(struct hg_session *session, struct hg_call *call, const char *after,
                     size_t limit);
bool hg_session_read_records(struct hg_session *session, struct hg_call *call,
                             int64_t after_version);
bool hg_session_read_keys(struct hg_session *session, struct hg_call *call,
                          const struct hg_id *hashes, size_t count);
bool hg_session_page_keys(struct hg_session *session, struct hg_call *call,
                          const struct hg_id *after, size_t limit);
bool hg_session_list(struct hg_session *session, struct hg_call *call,
                     const struct hg_query *query);
bool hg_session_count(struct hg_session *session, struct hg_call *call,
                      const struct hg_query *query, int64_t counts[HG_DELIVERY_STATUSES]);
bool hg_session_totals(struct hg_session *session, struct hg_call *call, struct hg_totals *totals);
bool hg_session_sweep(struct hg_session *session, struct hg_call *call, size_t limit, bool *more);

/* For a queue with no housekeeping, it succeeds and sets `wait_ms` to HG_NEVER. */
bool hg_session_maintain(struct hg_session *session, struct hg_call *call, int64_t *wait_ms);

bool hg_session_lease(struct hg_session *session, struct hg_call *call, struct hg_leases *leases);
bool hg_session_poll(struct hg_session *session, struct hg_call *call, struct hg_news *news);
bool hg_session_read_intake(struct hg_session *session, struct hg_call *call,
                            enum hg_intake_list list, int64_t after, size_t limit,
                            size_t max_bytes);

#endif
