/* Rows are kept only as words: a short name to list them by, and a description to compare. */
#include "kit/trial.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/text.h"
#include "kit/describe.h"

#include <inttypes.h>
#include <string.h>

enum { ALL_ROWS = 100000 };

struct name {
    struct hg_id id;
    char letter;
    unsigned number;
};

struct hg_id hg_trial_name(struct hg_trial *trial, char letter, struct hg_id id)
{
    const struct name *names = (const void *)trial->names.data;
    struct name name = {id, letter, 1};
    for (size_t i = trial->names.size / sizeof name; i-- > 0 && name.number == 1;)
        if (names[i].letter == letter)
            name.number += names[i].number;
    hg_buffer_add(&trial->names, &name, sizeof name);
    return id;
}

static const char *name_id(struct hg_trial *trial, struct hg_id id, const char *unknown)
{
    const struct name *names = (const void *)trial->names.data;
    for (size_t i = 0; i < trial->names.size / sizeof *names; i++)
        if (memcmp(&names[i].id, &id, sizeof id) == 0)
            return hg_arena_format(&trial->arena, "%c%u", names[i].letter, names[i].number);
    return unknown;
}

/* A producer's mark is the trial's prefix and then the event's name. */
static const char *name_event(struct hg_trial *trial, struct hg_bytes document)
{
    const char *mark =
        strstr(hg_arena_copy(&trial->arena, document.data, document.size), trial->prefix);
    return mark ? hg_arena_format(&trial->arena, "%.2s", mark + strlen(trial->prefix)) : NULL;
}

/* NULL for a row that is not the trial's own. */
static const char *name_row(struct hg_trial *trial, const struct hg_row *row)
{
    struct hg_arena *arena = &trial->arena;
    if (row->key)
        return name_id(trial, row->key->hash, NULL);
    if (row->intake)
        return name_event(trial, row->intake->document);
    if (row->lane)
        return hg_text_after(row->lane->lane, trial->prefix)
                   ? hg_arena_text(arena, row->lane->endpoint)
                   : NULL;
    if (row->record)
        return hg_text_after(row->record->scope, trial->prefix)
                   ? hg_arena_format(arena, "%s%s", row->record->document.data ? "" : "-",
                                     row->record->name)
                   : NULL;
    if (row->attempt)
        return name_id(trial, row->attempt->id, "?");

    const char *name = row->message ? name_id(trial, row->message->id, "?") : "?";
    if (row->delivery)
        name = hg_arena_format(arena, "%s/%s", name, row->delivery->endpoint);
    if (row->job)
        name = hg_arena_format(arena, "%s+%" PRId64, name, row->job->name.resend);
    return name;
}

static void emit(struct hg_call *call, const struct hg_row *row)
{
    struct hg_trial *trial = HG_CONTAINER(call, struct hg_trial, call);
    bool follows = trial->emitted++ > 0;
    if (row->lane) {
        trial->unsorted |= follows && strcmp(trial->last_lane, row->lane->lane) >= 0;
        trial->last_lane = hg_arena_text(&trial->arena, row->lane->lane);
    }
    if (row->key) {
        trial->unsorted |=
            follows && memcmp(&trial->last_hash, &row->key->hash, sizeof row->key->hash) >= 0;
        trial->last_hash = row->key->hash;
    }

    struct hg_seen seen = {.name = name_row(trial, row)};
    if (!seen.name)
        return;
    seen.description = hg_describe_row(&trial->arena, row);
    seen.number = row->lane ? row->lane->due_ms : row->intake ? row->intake->number : 0;
    trial->rows = hg_resize(trial->rows, trial->row_count + 1, sizeof seen);
    trial->rows[trial->row_count++] = seen;
}

struct hg_trial *hg_trial_new(const struct hg_kit_queue *subject, struct hg_error *error)
{
    struct hg_trial *trial = hg_allocate(sizeof *trial);
    trial->subject = subject;
    trial->error = error;
    trial->call =
        (struct hg_call){.now_ms = HG_TRIAL_NOW, .timeout_ms = 30 * HG_SECOND, .emit = emit};
    trial->prefix =
        hg_arena_text(&trial->arena, hg_id_format("kit_", hg_id_make(hg_clock_now())).text);
    hg_trial_use_application(trial, "x");
    return trial;
}

void hg_trial_free(struct hg_trial *trial)
{
    for (size_t i = 0; i < HG_COUNT(trial->nodes); i++)
        hg_trial_close_node(&trial->nodes[i]);
    hg_buffer_clear(&trial->names);
    hg_buffer_clear(&trial->groups);
    hg_arena_clear(&trial->arena);
    free(trial->rows);
    free(trial);
}

void hg_trial_use_node(struct hg_trial *trial, size_t index)
{
    struct hg_trial_node *node = trial->node = &trial->nodes[index];
    struct hg_error *error = trial->error;
    if (node->queue)
        return;
    if (!(node->queue = hg_queue_open(trial->subject->plugins, error)) ||
        !(node->writer = hg_session_open(node->queue, HG_ROLE_WRITER, error)) ||
        !(node->reader = hg_session_open(node->queue, HG_ROLE_READER, error)) ||
        !(node->upkeep = hg_session_open(node->queue, HG_ROLE_UPKEEP, error)) ||
        (hg_queue_has_finisher(node->queue) &&
         !(node->finisher = hg_session_open(node->queue, HG_ROLE_FINISHER, error))))
        hg_trial_break(trial, "the queue did not open: %s", error->text);
}

void hg_trial_close_node(struct hg_trial_node *node)
{
    struct hg_session *sessions[] = {node->finisher, node->upkeep, node->reader, node->writer};
    for (size_t i = 0; i < HG_COUNT(sessions); i++)
        if (sessions[i])
            hg_session_close(sessions[i]);
    if (node->queue)
        hg_queue_close(node->queue);
    *node = (struct hg_trial_node){0};
}

void hg_trial_use_application(struct hg_trial *trial, const char *name)
{
    trial->application = hg_arena_format(&trial->arena, "%s%s", trial->prefix, name);
}

void hg_trial_break(struct hg_trial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = hg_format_list(format, arguments);
    va_end(arguments);
    if (trial->context)
        hg_fail(trial->error, "%s: %s", trial->context, text);
    else
        hg_fail(trial->error, "%s", text);
    free(text);
    longjmp(trial->broken, 1);
}

struct hg_call *hg_trial_call(struct hg_trial *trial)
{
    trial->row_count = trial->emitted = 0;
    trial->unsorted = false;
    trial->call.catalog_version = 0;
    return &trial->call;
}

void hg_expect_rows(struct hg_trial *trial, const char *what, const char *names)
{
    struct hg_buffer list = {0};
    for (size_t i = 0; i < trial->row_count; i++)
        hg_buffer_format(&list, "%s%s", i ? " " : "", trial->rows[i].name);
    const char *found = hg_arena_text(&trial->arena, list.data ? list.data : "");
    hg_buffer_clear(&list);
    HG_EXPECT(trial, strcmp(found, names) == 0, "%s gave [%s], not [%s]", what, found, names);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct hg_seen *)a)->name, ((const struct hg_seen *)b)->name);
}

void hg_expect_set(struct hg_trial *trial, const char *what, const char *names)
{
    if (trial->row_count > 0)
        qsort(trial->rows, trial->row_count, sizeof *trial->rows, compare_names);
    hg_expect_rows(trial, what, names);
}

void hg_expect_row(struct hg_trial *trial, size_t position, struct hg_row row)
{
    const char *expected = hg_describe_row(&trial->arena, &row);
    const char *found = position < trial->row_count ? trial->rows[position].description : "missing";
    HG_EXPECT(trial, strcmp(found, expected) == 0, "row %zu is %s\nbut should be %s", position,
              found, expected);
}

void hg_expect_number(struct hg_trial *trial, const char *what, int64_t found, int64_t expected)
{
    HG_EXPECT(trial, found == expected, "%s is %" PRId64 ", not %" PRId64, what, found, expected);
}

void hg_trial_list(struct hg_trial *trial, struct hg_query query)
{
    query.application = trial->application;
    if (query.limit == 0)
        query.limit = ALL_ROWS;
    HG_CALL(trial, reader, list, &query);
}

void hg_expect_stored(struct hg_trial *trial, enum hg_subject subject, const char *names)
{
    static const char *const lists[] = {
        [HG_SUBJECT_MESSAGES] = "listing messages",
        [HG_SUBJECT_DELIVERIES] = "listing deliveries",
        [HG_SUBJECT_JOBS] = "listing jobs",
        [HG_SUBJECT_ATTEMPTS] = "listing attempts",
    };
    hg_trial_list(trial, (struct hg_query){
                             .subject = subject, .with_payloads = true, .with_responses = true});
    hg_expect_rows(trial, lists[subject], names);
}

void hg_trial_sweep(struct hg_trial *trial, int64_t now_ms)
{
    enum { STEP = 100, MOST_STEPS = 10000 };
    trial->call.now_ms = now_ms;
    bool more = true;
    for (int steps = 0; more; steps++) {
        HG_EXPECT(trial, steps < MOST_STEPS, "sweep() never runs out of work");
        HG_CALL(trial, writer, sweep, STEP, &more);
    }
}
