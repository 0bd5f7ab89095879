#include "dispatch/subject.h"

#include "base/id.h"
#include "dispatch/message.h"

#include <string.h>

static struct hg_id key_of(const char *application, const char *subject)
{
    return HG_ID_HASH_TEXTS("subject", application, subject);
}

/* There are no more of them than a batch has messages. */
static const char **find(const struct hg_subjects *subjects, struct hg_id key)
{
    for (size_t i = 0; i < subjects->count; i++)
        if (memcmp(&subjects->keys[i], &key, sizeof key) == 0)
            return &subjects->urls[i];
    return NULL;
}

static const char **find_or_add(struct hg_subjects *subjects, struct hg_id key)
{
    const char **url = find(subjects, key);
    size_t count = subjects->count;

    if (url)
        return url;
    subjects->keys = hg_arena_extend(&subjects->arena, subjects->keys, count, sizeof key);
    subjects->urls = hg_arena_extend(&subjects->arena, subjects->urls, count, sizeof(char *));
    subjects->keys[count] = key;
    subjects->urls[count] = NULL;
    return &subjects->urls[subjects->count++];
}

void hg_subjects_want(struct hg_subjects *subjects, const char *application, const cJSON *body)
{
    const char *subject = hg_message_parameter(body, "subject");

    if (subject && !hg_message_parameter(body, "webhookUrl"))
        find_or_add(subjects, key_of(application, subject));
}

void hg_subjects_want_event(struct hg_subjects *subjects, const char *application,
                            const cJSON *body)
{
    const char *event_id = hg_json_text(body, "eventId");

    if (event_id && hg_message_parameter(body, "subject") &&
        hg_message_parameter(body, "webhookUrl"))
        find_or_add(subjects, hg_message_event_key(application, event_id));
}

bool hg_subjects_read(const struct hg_subjects *subjects, struct hg_task *task,
                      struct hg_session *session)
{
    return hg_session_read_keys(session, &task->call, subjects->keys, subjects->count);
}

void hg_subjects_take(struct hg_subjects *subjects, const struct hg_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct hg_key *key = rows->items[i].key;
        const char **url = find(subjects, key->hash);

        if (url)
            *url = hg_arena_copy(&subjects->arena, key->value.data, key->value.size);
    }
}

const char *hg_subjects_find(const struct hg_subjects *subjects, const char *application,
                             const char *subject)
{
    const char **url = find(subjects, key_of(application, subject));

    return url ? *url : NULL;
}

bool hg_subjects_claim_event(struct hg_subjects *subjects, struct hg_id key)
{
    const char **holder = subjects ? find(subjects, key) : NULL;
    bool taken = holder && *holder;

    if (holder)
        *holder = "";
    return taken;
}

void hg_subjects_bind(struct hg_subjects *subjects, const char *subject, const char *url,
                      bool repeat, struct hg_write *write)
{
    const struct hg_message *message = write->group.message;
    struct hg_key key = {
        .hash = key_of(message->application, subject),
        .value = {url, strlen(url)},
        .expires_ms = message->history_expires_ms,
        .action = HG_KEY_REPLACE,
    };

    hg_write_add(write, &(struct hg_row){.key = &key});
    if (!repeat)
        *find_or_add(subjects, key.hash) = hg_arena_text(&subjects->arena, url);
}

void hg_subjects_clear(struct hg_subjects *subjects)
{
    hg_arena_clear(&subjects->arena);
    *subjects = (struct hg_subjects){0};
}
