#include "dispatch/batch.h"

#include "dispatch/message.h"

static const struct hg_application *application_of(const struct hg_view *view, const cJSON *entry)
{
    const char *name = hg_json_text(entry, "app");

    return name ? hg_application_find(view->catalog, name) : NULL;
}

void hg_batch_want(const struct hg_view *view, const cJSON *entry, struct hg_subjects *subjects)
{
    const struct hg_application *application = application_of(view, entry);

    if (!application)
        return;
    hg_subjects_want(subjects, application->entry.id, entry);
    hg_subjects_want_event(subjects, application->entry.id, entry);
}

static void refuse_application(const cJSON *entry, struct hg_refusal *refusal)
{
    const char *name = hg_json_text(entry, "app");

    if (!cJSON_IsObject(entry))
        hg_refuse_field(refusal, NULL, "must be a JSON object");
    else if (!name)
        hg_refuse_field(refusal, "app", "is required: the id or uid of an application");
    else
        hg_refuse_missing(refusal, "application", name);
}

struct hg_write *hg_batch_publish(const struct hg_view *view, struct hg_publication publication,
                                  struct hg_refusal *refusal)
{
    publication.application = application_of(view, publication.body);
    if (!publication.application) {
        refuse_application(publication.body, refusal);
        return NULL;
    }

    /* It is no field of a message, but is needed again if the write turns out stale. */
    cJSON *name = cJSON_DetachItemFromObjectCaseSensitive(publication.body, "app");
    struct hg_write *write = hg_publish(view, &publication, refusal);

    hg_json_set(publication.body, "app", name);
    return write;
}

struct hg_write *hg_batch_supply(const struct hg_view *view, cJSON *entry,
                                 struct hg_refusal *refusal)
{
    cJSON *name = cJSON_DetachItemFromObjectCaseSensitive(entry, "app");
    struct hg_write *write =
        hg_application_supply(view, name->valuestring, hg_message_fields, entry, refusal);

    hg_json_set(entry, "app", name);
    return write;
}
