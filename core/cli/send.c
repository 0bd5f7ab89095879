/* `hookgate send` publishes one event. The payload goes into the request as the bytes given. */
#include "base/buffer.h"
#include "base/scanner.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/remote.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The most that a gateway can be set to take. */
enum { PAYLOAD_LIMIT = 16 << 20 };

struct choices {
    const char *type, *data, *file, *event_id, *subject, *webhook_url, *wait;
    const char **channels, **tags;
    size_t channel_count, tag_count;
};

static bool check(void *context, struct hg_error *error)
{
    const struct choices *choices = context;

    if (!choices->type)
        return hg_fail(error, "--type is required: an event type, such as charge.paid");
    return !choices->data != !choices->file ||
           hg_fail(error, "give the payload with either --data or --file");
}

static bool read_file(const char *name, struct hg_buffer *text, struct hg_error *error)
{
    FILE *file = strcmp(name, "-") == 0 ? stdin : fopen(name, "r");
    char block[BUFSIZ];

    while (file && text->size <= PAYLOAD_LIMIT && !feof(file) && !ferror(file))
        hg_buffer_add(text, block, fread(block, 1, sizeof block, file));

    bool read =
        (file && !ferror(file)) || hg_fail(error, "cannot read %s: %s", name, strerror(errno));
    if (file)
        fclose(file);
    return read && (text->size <= PAYLOAD_LIMIT || hg_fail(error, "%s has more than 16 MiB", name));
}

static cJSON *read_payload(const struct choices *choices, struct hg_error *error)
{
    struct hg_buffer text = {0};
    cJSON *payload = NULL;

    hg_buffer_add_text(&text, choices->data ? choices->data : "");
    if (choices->data || read_file(choices->file, &text, error)) {
        size_t mark = hg_text_after(text.data, "\xef\xbb\xbf") ? 3 : 0;

        if (hg_scan_is_json((struct hg_bytes){text.data + mark, text.size - mark}))
            payload = cJSON_CreateRaw(text.data + mark);
        else
            hg_fail(error, "the payload is not valid JSON in UTF-8");
    }
    hg_buffer_clear(&text);
    return payload;
}

static cJSON *compose(const struct choices *choices, cJSON *payload)
{
    cJSON *body = cJSON_CreateObject();

    hg_json_set_text(body, "eventType", choices->type);
    hg_json_set(body, "payload", payload);
    hg_json_set_text(body, "eventId", choices->event_id);
    hg_json_set_text(body, "subject", choices->subject);
    hg_json_set_text(body, "webhookUrl", choices->webhook_url);
    if (choices->channel_count > 0)
        hg_json_set(body, "channels",
                    cJSON_CreateStringArray(choices->channels, (int)choices->channel_count));
    if (choices->tag_count > 0)
        hg_json_set(body, "tags", cJSON_CreateStringArray(choices->tags, (int)choices->tag_count));
    return body;
}

/* Adds to `deliveries` those of the message, page after page. */
static bool list_deliveries(struct hg_remote *remote, const char *id, cJSON *deliveries,
                            struct hg_error *error)
{
    for (const char *after = ""; after;) {
        cJSON *page = hg_remote_get(remote, error, "/msg/%s/endpoint?iterator=%s", id, after);

        if (!page)
            return false;
        after = NULL;
        for (cJSON *item; (item = cJSON_DetachItemFromArray(hg_json_get(page, "data"), 0));) {
            cJSON_AddItemToArray(deliveries, item);
            after = hg_json_is_true(page, "done") ? NULL : hg_json_text(item, "id");
        }
        cJSON_Delete(page);
    }
    return true;
}

/* Returns false only if the gateway could not be asked. */
static bool await_attempt(struct hg_remote *remote, const char *id, const char *endpoint,
                          bool *succeeded, struct hg_error *error)
{
    for (;; hg_remote_pause()) {
        cJSON *page = hg_remote_get(
            remote, error, "/attempt/msg/%s?endpoint_id=%s&with_msg=true&limit=1", id, endpoint);
        const cJSON *attempt = cJSON_GetArrayItem(hg_json_get(page, "data"), 0);
        bool ended = attempt || !page;

        if (attempt)
            hg_remote_print_attempt(attempt);
        *succeeded = hg_text_equal(hg_json_text(attempt, "outcome"), "success");
        cJSON_Delete(page);
        if (ended)
            return !error->text;
    }
}

/* No attempt will come until somebody acts, so none is waited for. */
static bool report_if_paused(const cJSON *endpoint)
{
    bool paused = hg_json_is_true(endpoint, "paused");

    if (paused)
        hg_print_line("the endpoint %s is paused: the message waits for it",
                      hg_remote_text(endpoint, "id"));
    return paused;
}

static bool await_attempts(struct hg_remote *remote, const char *id, struct hg_error *error)
{
    cJSON *deliveries = cJSON_CreateArray();
    bool answered = list_deliveries(remote, id, deliveries, error);
    int count = 0, failures = 0, paused = 0;

    for (const cJSON *item = deliveries->child; answered && item; item = item->next, count++) {
        bool succeeded = true;

        if (report_if_paused(item))
            paused++;
        else
            answered = await_attempt(remote, id, hg_remote_text(item, "id"), &succeeded, error);
        failures += !succeeded;
    }
    cJSON_Delete(deliveries);
    if (answered && count == 0)
        return hg_fail(error, "the message is stored, but matches no endpoint");
    if (answered && failures > 0)
        return hg_fail(error, "the message is stored, but %d of %d attempts failed", failures,
                       count);
    if (answered && paused > 0)
        return hg_fail(error, "the message is stored, but %d of %d endpoints are paused", paused,
                       count);
    return answered;
}

static bool run(void *context, struct hg_remote *remote, struct hg_error *error)
{
    const struct choices *choices = context;
    cJSON *payload = read_payload(choices, error);

    if (!payload)
        return false;

    cJSON *body = compose(choices, payload);
    cJSON *message = hg_remote_post(remote, body, error, "/msg?with_content=false");
    const char *id = hg_remote_text(message, "id");

    if (message)
        hg_print_line("%s", id);

    bool sent = message && (!choices->wait || await_attempts(remote, id, error));
    cJSON_Delete(message);
    cJSON_Delete(body);
    return sent;
}

int hg_command_send(int argc, char **argv)
{
    struct choices choices = {
        .channels = hg_allocate((size_t)argc * sizeof(char *)),
        .tags = hg_allocate((size_t)argc * sizeof(char *)),
    };
    const struct hg_flag flags[] = {
        {"type", "NAME", "the event type", &choices.type, NULL},
        {"data", "JSON", "the payload: an object", &choices.data, NULL},
        {"file", "FILE", "read the payload from a file; - is standard input", &choices.file, NULL},
        {"event-id", "NAME", "refuse a second event with this name", &choices.event_id, NULL},
        {"channel", "NAME", "may be repeated", choices.channels, &choices.channel_count},
        {"tag", "NAME", "may be repeated", choices.tags, &choices.tag_count},
        {"webhook-url", "URL", "send it there, and to no endpoint", &choices.webhook_url, NULL},
        {"subject", "NAME", "what it is about, such as a charge's id", &choices.subject, NULL},
        {"wait", NULL, "print each endpoint's attempt, and fail if one does", &choices.wait, NULL},
    };
    const struct hg_client_command command = {
        {"Publishes an event, and prints the message's id once it is stored.", flags,
         HG_COUNT(flags)},
        check,
        run,
        &choices,
    };
    int status = hg_remote_command(argc, argv, &command);

    free(choices.tags);
    free(choices.channels);
    return status;
}
