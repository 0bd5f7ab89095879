/*
 * A message goes over in one group with its deliveries, jobs and attempts, and an application's go
 * in order. So the target's newest message says where to resume, and the new sequence numbers sort
 * as the old ones did. From first to last the target holds a mark: it keeps a gateway from starting
 * on half a copy, and has the source's fingerprint, so that no run resumes from a changed source.
 */
#include "store/copy.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/random.h"
#include "store/sealing.h"
#include "store/write.h"

#include <inttypes.h>
#include <string.h>

#define MARK "unfinished copy" /* its scope and its name */

enum {
    ROLES = HG_ROLE_UPKEEP + 1,
    MESSAGE_PAGE = 32, /* small, since each may have the largest payload */
    KEY_PAGE = 2000,
    COMMIT_GROUPS = 1000,
    COMMIT_BYTES = 8 << 20,
    LEASE = 10 * HG_SECOND,
};

struct side {
    const char *name;
    struct hg_error *error;
    struct hg_queue *queue;
    struct hg_session *sessions[ROLES];
    struct hg_keyring *keyring;
    struct hg_task catalog;
};

struct copy {
    struct side source, target;
    struct hg_copy_progress *progress;
    const char **scopes;
    size_t scope_count;
    struct hg_group *groups[COMMIT_GROUPS]; /* of writes that await their commit */
    size_t group_count, bytes;
};

static const struct hg_record *find_mark(const struct hg_rows *records)
{
    for (size_t i = 0; i < records->count; i++)
        if (strcmp(records->items[i].record->scope, MARK) == 0)
            return records->items[i].record;
    return NULL;
}

bool hg_copy_is_unfinished(const struct hg_rows *records)
{
    return find_mark(records);
}

/* Its value is decimal. A queue that is no copy has none. */
static struct hg_id numbering_key(void)
{
    return HG_ID_HASH_TEXTS("numbering");
}

bool hg_copy_read_numbering(struct hg_task *task, struct hg_session *session, int64_t *numbering)
{
    struct hg_id hash = numbering_key();
    bool read = hg_session_read_keys(session, &task->call, &hash, 1);

    *numbering = task->rows.count > 0 ? strtoll(task->rows.items[0].key->value.data, NULL, 10) : 0;
    hg_rows_clear(&task->rows);
    return read;
}

static struct hg_call *begin(struct hg_task *task)
{
    hg_rows_clear(&task->rows);
    hg_task_begin(task);
    return &task->call;
}

static bool blame(struct side *side, const char *cause)
{
    return hg_fail(side->error, "the %s: %s", side->name, cause);
}

/* Calls an operation on the session of a role, with the rows going to an emptied task. */
#define CALL(side, role, operation, task, ...)                                             \
    (hg_session_##operation((side)->sessions[HG_ROLE_##role], begin(task), __VA_ARGS__) || \
     blame(side, hg_session_error((side)->sessions[HG_ROLE_##role])))

/* A queue that is not shared keeps a second user out by itself. */
static bool lease_alone(struct side *side, struct hg_leases leases)
{
    struct hg_task task = {0};

    leases.leaving = true;
    return !hg_queue_is_shared(side->queue) ||
           (CALL(side, UPKEEP, lease, &task, &leases) &&
            (leases.nodes == 0 || blame(side, "a node is running on it, or has only just died")));
}

static bool is_stopped(struct side *side)
{
    return lease_alone(side, (struct hg_leases){.duration_ms = 1, .release = UINT64_MAX});
}

/* Only a gateway can take in waiting events, and they may be shown only to one that has slots. */
static bool is_drained(struct side *side)
{
    struct hg_task task = {0};
    bool read = !hg_queue_has_intake(side->queue) ||
                (lease_alone(side, (struct hg_leases){.duration_ms = LEASE, .wanted = HG_SLOTS}) &&
                 CALL(side, WRITER, read_intake, &task, HG_INTAKE_WAITING, 0, 1, 1));
    bool waiting = task.rows.count > 0;

    hg_rows_clear(&task.rows);
    return read && is_stopped(side) &&
           (!waiting || blame(side, "events that were published in SQL are waiting: stop their "
                                    "producers, and serve the queue until it has taken them"));
}

static bool open_side(struct side *side, const struct hg_plugins *plugins)
{
    side->keyring = hg_keyring_new(plugins->settings->encryption_keys);
    side->queue = hg_queue_open(plugins, side->error);

    bool opened = side->queue;
    for (size_t role = 0; opened && role < ROLES; role++) {
        side->sessions[role] = hg_session_open(side->queue, (enum hg_role)role, side->error);
        opened = side->sessions[role];
    }
    if (!opened)
        return blame(side, side->error->text);
    return is_stopped(side) && CALL(side, WRITER, read_records, &side->catalog, 0) &&
           (hg_sealing_open(side->keyring, &side->catalog.rows, side->error) ||
            blame(side, side->error->text));
}

static void close_side(struct side *side)
{
    for (size_t role = ROLES; role-- > 0;)
        hg_session_close(side->sessions[role]);
    hg_queue_close(side->queue);
    hg_keyring_free(side->keyring);
    hg_rows_clear(&side->catalog.rows);
}

static void drop_groups(struct copy *copy)
{
    while (copy->group_count > 0)
        hg_shared_drop(HG_CONTAINER(copy->groups[--copy->group_count], struct hg_write, group));
    copy->bytes = 0;
}

static bool flush(struct copy *copy)
{
    struct side *target = &copy->target;
    struct hg_session *session = target->sessions[HG_ROLE_WRITER];
    struct hg_task task = {0};
    bool stored = hg_sealing_commit(target->keyring, session, begin(&task), copy->groups,
                                    copy->group_count) ||
                  blame(target, hg_session_error(session));

    for (size_t i = 0; stored && i < copy->group_count; i++)
        stored = copy->groups[i]->status == HG_GROUP_STORED || blame(target, "it has no room");
    drop_groups(copy);
    if (stored)
        copy->progress->report(copy->progress);
    return stored;
}

/* The write is committed with those around it. It is the copy's to drop. */
static struct hg_write *new_write(struct copy *copy, const char *scope)
{
    struct hg_write *write = hg_write_new(scope, HG_NEVER);

    copy->groups[copy->group_count++] = &write->group;
    return write;
}

static bool end_write(struct copy *copy, const struct hg_write *write)
{
    copy->bytes += hg_write_size(write);
    return (copy->group_count < COMMIT_GROUPS && copy->bytes < COMMIT_BYTES) || flush(copy);
}

static bool store_row(struct copy *copy, const char *scope, const struct hg_row *row)
{
    struct hg_write *write = new_write(copy, scope);

    hg_write_add(write, row);
    return end_write(copy, write);
}

static bool store_mark(struct copy *copy, const char *fingerprint)
{
    struct hg_record mark = {MARK, MARK, {fingerprint, fingerprint ? strlen(fingerprint) : 0}};

    return store_row(copy, MARK, &(struct hg_row){.record = &mark}) && flush(copy);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A deleted application has no record, and its history stays behind. */
static void list_scopes(struct copy *copy)
{
    const struct hg_rows *records = &copy->source.catalog.rows;
    const char **scopes = copy->scopes = hg_resize(NULL, records->count, sizeof *scopes);
    size_t count = 0;

    for (size_t i = 0; i < records->count; i++)
        scopes[i] = records->items[i].record->scope;
    qsort(scopes, records->count, sizeof *scopes, compare_texts);
    for (size_t i = 0; i < records->count; i++)
        if (count == 0 || strcmp(scopes[count - 1], scopes[i]) != 0)
            scopes[count++] = scopes[i];
    copy->scope_count = copy->progress->scopes = count;
}

/* Sets the id of a scope's newest message or attempt, or zero. */
static bool find_newest(struct side *side, const char *scope, enum hg_subject subject,
                        struct hg_id *id)
{
    struct hg_task task = {0};
    struct hg_query query = {
        .subject = subject, .application = scope, .descending = true, .limit = 1};
    bool read = CALL(side, READER, list, &task, &query);
    const struct hg_row *row = task.rows.count > 0 ? task.rows.items : NULL;

    *id = !row ? (struct hg_id){0} : row->attempt ? row->attempt->id : row->message->id;
    hg_rows_clear(&task.rows);
    return read;
}

/* It changes with any publish, attempt, cancellation or edit. */
static bool take_fingerprint(struct copy *copy, struct hg_id_text *fingerprint)
{
    struct side *source = &copy->source;
    struct hg_task task = {0};
    struct hg_totals totals = {0};
    bool read = CALL(source, READER, totals, &task, &totals);
    int64_t numbers[] = {source->catalog.call.catalog_version, totals.jobs};
    struct hg_id ids[3] = {hg_id_hash(&(struct hg_bytes){numbers, sizeof numbers}, 1)};

    for (size_t i = 0; read && i < copy->scope_count; i++) {
        const char *scope = copy->scopes[i];

        read = find_newest(source, scope, HG_SUBJECT_MESSAGES, &ids[1]) &&
               find_newest(source, scope, HG_SUBJECT_ATTEMPTS, &ids[2]);
        ids[0] = hg_id_hash((struct hg_bytes[]){{ids, sizeof ids}, {scope, strlen(scope)}}, 2);
    }
    *fingerprint = hg_id_format(NULL, ids[0]);
    copy->progress->rejected = totals.rejected;
    return read;
}

/* Nothing is written to the target before it is known to be ours, not even its keys. */
static bool claim_target(struct copy *copy)
{
    struct side *source = &copy->source;
    struct side *target = &copy->target;
    const struct hg_record *mark = find_mark(&target->catalog.rows);
    struct hg_id_text fingerprint;

    if (source->catalog.rows.count == 0)
        return blame(source, "it is empty: is it the queue that you meant?");
    if (find_mark(&source->catalog.rows))
        return blame(source, "it is itself an unfinished copy");
    if (!mark && target->catalog.rows.count > 0)
        return blame(target, "it is not empty");
    for (size_t i = 0; i < source->catalog.rows.count; i++)
        if (!copy->progress->admit(source->catalog.rows.items[i].record, source->error))
            return blame(source, source->error->text);
    list_scopes(copy);
    if (!is_drained(source) || !take_fingerprint(copy, &fingerprint))
        return false;
    if (mark && strcmp(mark->document.data, fingerprint.text) != 0)
        return blame(target, "it holds an unfinished copy of another queue, or of this one before "
                             "it changed: remove the target, and copy again");

    hg_rows_clear(&target->catalog.rows);
    if (!hg_sealing_settle(target->keyring, target->sessions[HG_ROLE_WRITER], &target->catalog,
                           target->error))
        return blame(target, target->error->text);
    hg_rows_clear(&target->catalog.rows);
    return store_mark(copy, fingerprint.text);
}

static bool copy_records(struct copy *copy)
{
    const struct hg_rows *records = &copy->source.catalog.rows;
    bool copied = true;

    for (size_t i = 0; copied && i < records->count; i++) {
        copy->progress->records++;
        copied = store_row(copy, records->items[i].record->scope, &records->items[i]);
    }
    return copied;
}

static bool copy_keys(struct copy *copy)
{
    struct hg_task page = {0};
    struct hg_id last;
    const struct hg_id *after = NULL;
    bool copied;

    do {
        copied = CALL(&copy->source, READER, page_keys, &page, after, KEY_PAGE);
        for (size_t i = 0; copied && i < page.rows.count; i++) {
            struct hg_key key = *page.rows.items[i].key;

            key.action = HG_KEY_REPLACE;
            last = key.hash;
            after = &last;
            copy->progress->keys++;
            copied = store_row(copy, "", &(struct hg_row){.key = &key});
        }
    } while (copied && page.rows.count == KEY_PAGE);
    hg_rows_clear(&page.rows);
    return copied;
}

/* After the source's keys, since one of those may be the source's own numbering. */
static bool name_numbering(struct copy *copy)
{
    char *text = hg_format("%" PRIu64, 1 + (hg_random_bits() >> 32));
    struct hg_key key = {numbering_key(), {text, strlen(text)}, HG_NEVER, HG_KEY_REPLACE};
    bool stored = store_row(copy, "", &(struct hg_row){.key = &key});

    free(text);
    return stored;
}

/* The deliveries or the jobs of a page of messages, which come in the messages' order. */
struct parts {
    struct hg_task task;
    size_t used;
};

static bool read_parts(struct copy *copy, const struct hg_rows *page, enum hg_subject subject,
                       struct parts *parts)
{
    struct hg_query query = {
        .subject = subject,
        .application = page->items[0].message->application,
        .limit = INT32_MAX,
        .after_sequence = page->items[0].message->sequence - 1,
        .before_sequence = page->items[page->count - 1].message->sequence + 1,
    };

    return CALL(&copy->source, READER, list, &parts->task, &query);
}

static const struct hg_row *next_part(struct parts *parts, const struct hg_message *message)
{
    const struct hg_rows *rows = &parts->task.rows;
    bool belongs = parts->used < rows->count &&
                   rows->items[parts->used].message->sequence == message->sequence;

    return belongs ? &rows->items[parts->used++] : NULL;
}

/* Attempts are listed by their own ids, so only a message's can be asked for at little cost. */
static bool copy_message(struct copy *copy, const struct hg_message *message,
                         struct parts *deliveries, struct parts *jobs)
{
    struct hg_write *write = new_write(copy, message->application);
    struct hg_task attempts = {0};
    struct hg_query query = {.subject = HG_SUBJECT_ATTEMPTS,
                             .application = message->application,
                             .limit = INT32_MAX,
                             .with_responses = true,
                             .message_id = &message->id};
    bool read = CALL(&copy->source, READER, list, &attempts, &query);

    hg_write_add(write, &(struct hg_row){.message = message});
    for (const struct hg_row *row; (row = next_part(deliveries, message));)
        hg_write_add(write, &(struct hg_row){.delivery = row->delivery});
    for (const struct hg_row *row; (row = next_part(jobs, message));) {
        struct hg_job job = *row->job;

        job.revision = 0; /* it is new to the target */
        hg_write_add(write, &(struct hg_row){.job = &job});
    }
    for (size_t i = 0; i < attempts.rows.count; i++)
        hg_write_add(write, &(struct hg_row){.attempt = attempts.rows.items[i].attempt});
    hg_rows_clear(&attempts.rows);

    copy->progress->messages++;
    copy->progress->jobs += write->group.job_count;
    copy->progress->attempts += write->group.attempt_count;
    return read && end_write(copy, write);
}

static bool copy_page(struct copy *copy, const struct hg_rows *page)
{
    struct parts deliveries = {0};
    struct parts jobs = {0};
    bool copied = read_parts(copy, page, HG_SUBJECT_DELIVERIES, &deliveries) &&
                  read_parts(copy, page, HG_SUBJECT_JOBS, &jobs);

    for (size_t i = 0; copied && i < page->count; i++)
        copied = copy_message(copy, page->items[i].message, &deliveries, &jobs);
    hg_rows_clear(&deliveries.task.rows);
    hg_rows_clear(&jobs.task.rows);
    return copied;
}

/* Sets the source's sequence of the last message that the target has, or 0. */
static bool find_place(struct copy *copy, const char *scope, int64_t *sequence)
{
    struct hg_task task = {0};
    struct hg_id id;
    struct hg_query query = {.application = scope, .limit = 1, .message_id = &id};

    *sequence = 0;
    if (!find_newest(&copy->target, scope, HG_SUBJECT_MESSAGES, &id))
        return false;
    if (memcmp(&id, &(struct hg_id){0}, sizeof id) == 0)
        return true;

    bool found = CALL(&copy->source, READER, list, &task, &query) &&
                 (task.rows.count > 0 ||
                  blame(&copy->target, "it has a message that the source has not: remove the "
                                       "target, and copy again"));
    if (found)
        *sequence = task.rows.items[0].message->sequence;
    hg_rows_clear(&task.rows);
    return found;
}

static bool copy_history(struct copy *copy, const char *scope)
{
    struct hg_task page = {0};
    struct hg_query query = {.application = scope, .limit = MESSAGE_PAGE, .with_payloads = true};
    bool copied = find_place(copy, scope, &query.after_sequence);

    do {
        copied = copied && CALL(&copy->source, READER, list, &page, &query);
        if (copied && page.rows.count > 0) {
            query.after_sequence = page.rows.items[page.rows.count - 1].message->sequence;
            copied = copy_page(copy, &page.rows);
        }
    } while (copied && page.rows.count == MESSAGE_PAGE);
    hg_rows_clear(&page.rows);
    return copied;
}

bool hg_copy(const struct hg_plugins *source, const struct hg_plugins *target,
             struct hg_copy_progress *progress, struct hg_error *error)
{
    struct copy copy = {
        .source = {.name = "source", .error = error},
        .target = {.name = "target", .error = error},
        .progress = progress,
    };
    bool copied = open_side(&copy.source, source) && open_side(&copy.target, target) &&
                  claim_target(&copy) && copy_records(&copy) && copy_keys(&copy) &&
                  name_numbering(&copy);

    for (size_t i = 0; copied && i < copy.scope_count; i++) {
        progress->scopes_done = i;
        copied = copy_history(&copy, copy.scopes[i]);
    }
    copied = copied && is_drained(&copy.source) && store_mark(&copy, NULL);

    drop_groups(&copy);
    free(copy.scopes);
    close_side(&copy.target);
    close_side(&copy.source);
    return copied;
}
