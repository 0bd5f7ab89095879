/* list() and count(), over one small history that every filter cuts differently. */
#include "kit/rules.h"

#include <string.h>

#define AT(offset) (HG_TRIAL_NOW + (offset))
#define TYPES(...)                                \
    .event_types = (const char *[]){__VA_ARGS__}, \
    .event_type_count = HG_COUNT(((const char *[]){__VA_ARGS__}))
#define LABELS(...)                          \
    .labels = (const char *[]){__VA_ARGS__}, \
    .label_count = HG_COUNT(((const char *[]){__VA_ARGS__}))

/* Indexed as they are named, from 1. */
struct history {
    struct hg_message *messages[5];
    struct hg_attempt *attempts[6];
};

struct list_case {
    const char *filter;
    struct hg_query query;
    const char *names; /* ascending */
};

static struct history write_history(struct hg_trial *trial)
{
    /* Creation times do not follow sequences: an event from the intake brings its own. */
    static const struct {
        int created;
        const char *type, *labels[2];
        size_t label_count;
    } messages[] = {
        {10, "paid", {"red", "big"}, 2},
        {30, "paid.late", {"red"}, 1},
        {20, "void", {"big", "reddish"}, 2},
        {40, "paid", {NULL}, 0},
    };
    static const struct {
        size_t message;
        const char *endpoint;
        enum hg_delivery_status status;
        int jobs;
    } deliveries[] = {
        {1, "a", HG_DELIVERY_SUCCEEDED, 0}, {1, "B", HG_DELIVERY_RETRYING, 2},
        {2, "a", HG_DELIVERY_FAILED, 1},    {3, "a", HG_DELIVERY_PENDING, 1},
        {3, "B", HG_DELIVERY_CANCELED, 0},
    };
    static const struct {
        size_t message;
        const char *endpoint;
        int started;
        enum hg_outcome outcome;
        int32_t status;
    } attempts[] = {
        {2, "a", 50, HG_OUTCOME_STATUS, 404},  {1, "B", 60, HG_OUTCOME_TIMEOUT, 0},
        {1, "a", 70, HG_OUTCOME_SUCCESS, 204}, {2, "a", 80, HG_OUTCOME_STATUS, 500},
        {1, "B", 90, HG_OUTCOME_DNS, 0},
    };

    struct history history = {0};
    for (size_t i = 0; i < HG_COUNT(messages); i++) {
        struct hg_group *group = hg_draft_group(trial);
        trial->call.now_ms = AT(messages[i].created);
        struct hg_message *message = history.messages[i + 1] = hg_draft_message(trial, group);
        message->event_type = messages[i].type;
        message->labels = messages[i].labels;
        message->label_count = messages[i].label_count;
        for (size_t d = 0; d < HG_COUNT(deliveries); d++) {
            if (deliveries[d].message != i + 1)
                continue;
            const char *endpoint = deliveries[d].endpoint;
            hg_draft_delivery(trial, group, 0, endpoint)->status = deliveries[d].status;
            for (int resend = deliveries[d].jobs; resend-- > 0;)
                hg_draft_job(trial, group, 0, endpoint)->name.resend = resend;
        }
        hg_trial_store(trial, group);
    }
    for (size_t i = 0; i < HG_COUNT(attempts); i++) {
        struct hg_group *group = hg_draft_group(trial);
        trial->call.now_ms = AT(attempts[i].started);
        struct hg_attempt *attempt = history.attempts[i + 1] = hg_draft_attempt(
            trial, group, history.messages[attempts[i].message]->sequence, attempts[i].endpoint);
        attempt->outcome = attempts[i].outcome;
        attempt->status = attempts[i].status;
        hg_trial_store(trial, group);
    }

    /* Another application's, which no query may find. */
    hg_trial_use_application(trial, "y");
    struct hg_group *group = hg_draft_publish(trial, "a", HG_TRIAL_NOW).group;
    hg_draft_attempt(trial, group, 0, "a");
    hg_trial_store(trial, group);
    hg_trial_use_application(trial, "x");
    return history;
}

/* The first `limit` of the names, from one end or the other. */
static const char *page(struct hg_trial *trial, const char *names, bool descending, size_t limit)
{
    const char *words[8], *text = "";
    size_t count = 0;
    char *rest = hg_arena_text(&trial->arena, names);
    while (rest && *rest && count < HG_COUNT(words))
        words[count++] = strsep(&rest, " ");
    for (size_t i = 0; i < HG_MIN(count, limit); i++)
        text = hg_arena_format(&trial->arena, "%s%s%s", text, i ? " " : "",
                               words[descending ? count - 1 - i : i]);
    return text;
}

/* Tries each case in both directions, whole and cut short. */
static void expect_lists(struct hg_trial *trial, enum hg_subject subject,
                         const struct list_case *cases, size_t count)
{
    static const size_t limits[] = {100, 2, 1};
    for (size_t i = 0; i < count; i++) {
        for (size_t way = 0; way < 2 * HG_COUNT(limits); way++) {
            struct hg_query query = cases[i].query;
            query.subject = subject;
            query.descending = way % 2;
            query.limit = limits[way / 2];
            trial->context =
                hg_arena_format(&trial->arena, "%s, %s, limit %zu", cases[i].filter,
                                query.descending ? "descending" : "ascending", query.limit);
            hg_trial_list(trial, query);
            hg_expect_rows(trial, "list()",
                           page(trial, cases[i].names, query.descending, query.limit));
        }
    }
}

static void lists_messages(struct hg_trial *trial)
{
    struct history history = write_history(trial);
    struct hg_message **m = history.messages;
    const struct list_case cases[] = {
        {"no filter", {0}, "m1 m2 m3 m4"},
        {"an id", {.message_id = &m[3]->id}, "m3"},
        {"an unknown id", {.message_id = &history.attempts[1]->id}, ""},
        {"an id and another type", {.message_id = &m[3]->id, TYPES("paid")}, ""},
        {"after a sequence", {.after_sequence = m[2]->sequence}, "m3 m4"},
        {"before a sequence", {.before_sequence = m[3]->sequence}, "m1 m2"},
        {"a type", {TYPES("paid")}, "m1 m4"},
        {"two types", {TYPES("void", "paid.late")}, "m2 m3"},
        {"a label", {LABELS("red")}, "m1 m2"},
        {"two labels", {LABELS("big", "red")}, "m1"},
        {"a label that looks like a pattern", {LABELS("%")}, ""},
        {"since", {.since_ms = AT(30)}, "m2 m4"},
        {"until", {.until_ms = AT(30)}, "m1 m3"},
        {"since and until", {.since_ms = AT(20), .until_ms = AT(21)}, "m3"},
        {"since a time to come", {.since_ms = AT(41)}, ""},
    };
    expect_lists(trial, HG_SUBJECT_MESSAGES, cases, HG_COUNT(cases));

    hg_trial_use_application(trial, "y");
    hg_trial_list(trial, (struct hg_query){.message_id = &m[1]->id});
    hg_expect_rows(trial, "asking for another application's message", "");
    HG_CALL(trial, reader, list, &(struct hg_query){.limit = 1, .message_id = &m[1]->id});
    hg_expect_rows(trial, "asking for a message with no application", "m1");
    hg_trial_use_application(trial, "unknown");
    hg_expect_stored(trial, HG_SUBJECT_MESSAGES, "");
}

static void lists_deliveries(struct hg_trial *trial)
{
    struct history history = write_history(trial);
    struct hg_message **m = history.messages;
    const uint32_t ended = 1 << HG_DELIVERY_FAILED | 1 << HG_DELIVERY_CANCELED;
    const struct list_case cases[] = {
        {"no filter", {0}, "m1/B m1/a m2/a m3/B m3/a"},
        {"a message", {.message_id = &m[3]->id}, "m3/B m3/a"},
        {"between sequences",
         {.after_sequence = m[1]->sequence, .before_sequence = m[3]->sequence},
         "m2/a"},
        {"a type", {TYPES("paid")}, "m1/B m1/a"},
        {"a label", {LABELS("big")}, "m1/B m1/a m3/B m3/a"},
        {"since and until", {.since_ms = AT(20), .until_ms = AT(30)}, "m3/B m3/a"},
        {"an endpoint", {.endpoint = "a"}, "m1/a m2/a m3/a"},
        {"an endpoint and a message", {.endpoint = "B", .message_id = &m[1]->id}, "m1/B"},
        {"pending", {.delivery_statuses = 1 << HG_DELIVERY_PENDING}, "m3/a"},
        {"succeeded", {.delivery_statuses = 1 << HG_DELIVERY_SUCCEEDED}, "m1/a"},
        {"two statuses", {.delivery_statuses = ended}, "m2/a m3/B"},
        {"an endpoint and statuses", {.endpoint = "a", .delivery_statuses = ended}, "m2/a"},
    };
    expect_lists(trial, HG_SUBJECT_DELIVERIES, cases, HG_COUNT(cases));
}

static void lists_jobs(struct hg_trial *trial)
{
    struct history history = write_history(trial);
    struct hg_message **m = history.messages;
    const struct list_case cases[] = {
        {"no filter", {0}, "m1/B+0 m1/B+1 m2/a+0 m3/a+0"},
        {"a message", {.message_id = &m[1]->id}, "m1/B+0 m1/B+1"},
        {"after a sequence", {.after_sequence = m[1]->sequence}, "m2/a+0 m3/a+0"},
        {"before a sequence", {.before_sequence = m[2]->sequence}, "m1/B+0 m1/B+1"},
        {"a type and a label", {TYPES("void", "paid.late"), LABELS("red")}, "m2/a+0"},
        {"since and until", {.since_ms = AT(20), .until_ms = AT(30)}, "m3/a+0"},
        {"an endpoint", {.endpoint = "a"}, "m2/a+0 m3/a+0"},
        {"a status", {.delivery_statuses = 1 << HG_DELIVERY_FAILED}, "m2/a+0"},
    };
    expect_lists(trial, HG_SUBJECT_JOBS, cases, HG_COUNT(cases));
}

static void lists_attempts(struct hg_trial *trial)
{
    struct history history = write_history(trial);
    struct hg_message **m = history.messages;
    struct hg_attempt **t = history.attempts;
    const struct list_case cases[] = {
        {"no filter", {0}, "t1 t2 t3 t4 t5"},
        {"a message", {.message_id = &m[1]->id}, "t2 t3 t5"},
        {"after a sequence", {.after_sequence = m[1]->sequence}, "t1 t4"},
        {"before a sequence", {.before_sequence = m[2]->sequence}, "t2 t3 t5"},
        {"a type", {TYPES("paid.late")}, "t1 t4"},
        {"a label", {LABELS("big")}, "t2 t3 t5"},
        {"since and until", {.since_ms = AT(60), .until_ms = AT(80)}, "t2 t3"},
        {"an endpoint", {.endpoint = "a"}, "t1 t3 t4"},
        {"an endpoint and a message", {.endpoint = "B", .message_id = &m[1]->id}, "t2 t5"},
        {"an id", {.attempt_id = &t[4]->id}, "t4"},
        {"an id and another message", {.attempt_id = &t[4]->id, .message_id = &m[1]->id}, ""},
        {"after an attempt", {.after_attempt = &t[3]->id}, "t4 t5"},
        {"before an attempt", {.before_attempt = &t[3]->id}, "t1 t2"},
        {"success", {.outcomes = 1 << HG_OUTCOME_SUCCESS}, "t3"},
        {"two outcomes", {.outcomes = 1 << HG_OUTCOME_STATUS | 1 << HG_OUTCOME_DNS}, "t1 t4 t5"},
        {"no reply", {.status_classes = 1 << 0}, "t2 t5"},
        {"2xx and 5xx", {.status_classes = 1 << 2 | 1 << 5}, "t3 t4"},
    };
    expect_lists(trial, HG_SUBJECT_ATTEMPTS, cases, HG_COUNT(cases));
}

static void leaves_out_bytes(struct hg_trial *trial)
{
    struct history history = write_history(trial);
    for (int asked = 0; asked < 3; asked++) {
        struct hg_query query = {.subject = HG_SUBJECT_ATTEMPTS,
                                 .with_payloads = asked == 1,
                                 .with_responses = asked == 2};
        struct hg_message message = *history.messages[2];
        struct hg_attempt attempt = *history.attempts[1];
        if (!query.with_payloads)
            message.payload = (struct hg_bytes){0};
        if (!query.with_responses)
            attempt.response = (struct hg_bytes){0};
        hg_trial_list(trial, query);
        hg_expect_row(trial, 0, (struct hg_row){.message = &message, .attempt = &attempt});
    }
}

static void counts_deliveries(struct hg_trial *trial)
{
    static const struct {
        struct hg_query query;
        int64_t counts[HG_DELIVERY_STATUSES];
    } cases[] = {
        {{.endpoint = "a"}, {1, 0, 1, 1, 0}},
        {{.endpoint = "B"}, {0, 1, 0, 0, 1}},
        {{.endpoint = "a", .since_ms = AT(20)}, {1, 0, 0, 1, 0}},
        {{.endpoint = "a", .since_ms = AT(10), .until_ms = AT(30)}, {1, 0, 1, 0, 0}},
        {{.endpoint = "none"}, {0}},
    };
    write_history(trial);
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_query query = cases[i].query;
        query.subject = HG_SUBJECT_DELIVERIES;
        query.application = trial->application;
        int64_t counts[HG_DELIVERY_STATUSES] = {0};
        HG_CALL(trial, reader, count, &query, counts);
        for (size_t status = 0; status < HG_DELIVERY_STATUSES; status++)
            hg_expect_number(
                trial, hg_arena_format(&trial->arena, "count %zu of status %zu", i + 1, status),
                counts[status], cases[i].counts[status]);
    }
}

const struct hg_rule hg_history_rules[] = {
    {"messages are listed by every filter, both ways", lists_messages, 0},
    {"deliveries are listed by every filter, both ways", lists_deliveries, 0},
    {"jobs are listed by every filter, both ways", lists_jobs, 0},
    {"attempts are listed by every filter, both ways", lists_attempts, 0},
    {"payloads and responses are listed only when asked for", leaves_out_bytes, 0},
    {"count() counts one endpoint's deliveries by status", counts_deliveries, 0},
    {0},
};
