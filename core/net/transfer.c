#include "net/transfer.h"

#include "base/header.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

bool hg_transfer_next_header(const struct hg_transfer *transfer, struct hg_transfer_header *header)
{
    if (header->next >= transfer->headers.size)
        return false;

    const char *line = transfer->headers.data + header->next;
    const char *colon = strchr(line, ':');
    const char *value = colon + 1;
    const char *end = value + strlen(value);

    header->next += (size_t)(end - line) + 1;
    while (isblank((unsigned char)*value))
        value++;
    while (end > value && isblank((unsigned char)end[-1]))
        end--;
    header->name = (struct hg_bytes){line, (size_t)(colon - line)};
    header->value = (struct hg_bytes){value, (size_t)(end - value)};
    return true;
}

/* Some servers and proxies remember, for a connection, who its first request said it was. */
static void name_peer(struct hg_buffer *peer, const struct hg_post *post)
{
    const struct hg_url *url = post->url;

    hg_buffer_rewind(peer);
    hg_buffer_add_text(peer, url->origin);
    if (post->credentials || url->user)
        hg_buffer_format(peer, "\n%s\n%s:%s", post->credentials ? post->credentials->name : "",
                         url->user ? url->user : "", url->user ? url->password : "");
}

void hg_transfer_prepare(struct hg_transfer *transfer, const struct hg_post *post)
{
    static const char accept[] = "accept: */*"; /* some firewalls refuse a request with none */
    const struct hg_url *url = post->url;

    transfer->url = url;
    transfer->identity = post->credentials ? &post->credentials->identity : NULL;
    transfer->body = post->body;
    transfer->response.whole = post->wants_body;
    name_peer(&transfer->peer, post);

    hg_buffer_rewind(&transfer->headers);
    hg_buffer_add(&transfer->headers, post->headers.data, post->headers.size);
    if (!hg_header_is_among(post->headers, "accept"))
        hg_buffer_add(&transfer->headers, accept, sizeof accept);
    if (url->user && !hg_header_is_among(post->headers, "authorization"))
        hg_header_add_basic(&transfer->headers, url->user, url->password);
}

void hg_transfer_rewind(struct hg_transfer *transfer)
{
    transfer->progress = (struct hg_progress){0};
    hg_response_clear(&transfer->response);
    hg_buffer_clear(&transfer->note);
}

void hg_transfer_clear(struct hg_transfer *transfer)
{
    hg_transfer_rewind(transfer);
    hg_buffer_clear(&transfer->headers);
    hg_buffer_clear(&transfer->peer);
}

struct hg_bytes hg_transfer_take(struct hg_transfer *transfer, size_t most)
{
    struct hg_progress *progress = &transfer->progress;
    size_t size = HG_MIN(most, transfer->body.size - progress->taken);
    const char *data = size > 0 ? (const char *)transfer->body.data + progress->taken : "";

    progress->taken += size;
    progress->unflushed |= size > 0;
    return (struct hg_bytes){data, size};
}

bool hg_transfer_is_sent(const struct hg_transfer *transfer)
{
    return transfer->progress.taken == transfer->body.size && !transfer->progress.unflushed;
}

bool hg_transfer_owes_body(const struct hg_transfer *transfer)
{
    return transfer->response.status / 100 == 2 && !transfer->progress.unwanted &&
           !hg_transfer_is_sent(transfer);
}

static void note_redirect(const char *location, struct hg_buffer *note)
{
    struct hg_error error = {0};
    struct hg_url *url = hg_url_parse(location, &error);
    const char *shown = url ? url->bare : location;

    hg_buffer_add_text(note, "redirect not followed, to ");
    hg_text_escape(note, (struct hg_bytes){shown, strlen(shown)});
    hg_url_free(url);
    hg_error_clear(&error);
}

void hg_transfer_complete(struct hg_transfer *transfer)
{
    const struct hg_response *response = &transfer->response;

    if (transfer->progress.end != HG_TRANSFER_GOING)
        return;
    transfer->progress.end = HG_TRANSFER_REPLIED;
    transfer->progress.outcome =
        response->status / 100 == 2 ? HG_OUTCOME_SUCCESS : HG_OUTCOME_STATUS;
    if (response->status / 100 == 3 && response->location.size > 0)
        note_redirect(response->location.data, &transfer->note);
}

void hg_transfer_fail(struct hg_transfer *transfer, enum hg_transfer_end end,
                      enum hg_outcome outcome, const char *format, ...)
{
    va_list arguments;

    if (transfer->response.status)
        hg_transfer_complete(transfer);
    if (transfer->progress.end != HG_TRANSFER_GOING)
        return;
    transfer->progress.end = end;
    transfer->progress.outcome = outcome;

    va_start(arguments, format);
    char *note = hg_format_list(format, arguments);
    va_end(arguments);
    hg_buffer_add_text(&transfer->note, note);
    free(note);
}

void hg_transfer_fail_as_cut(struct hg_transfer *transfer)
{
    const struct hg_progress *progress = &transfer->progress;
    enum hg_transfer_end end = HG_TRANSFER_FAILED;

    if (progress->on_kept && transfer->response.head_size == 0)
        end = progress->begun ? HG_TRANSFER_DROPPED : HG_TRANSFER_DECLINED;
    hg_transfer_fail(transfer, end, HG_OUTCOME_CONNECTION, "connection closed before a reply");
}

void hg_transfer_fail_as_malformed(struct hg_transfer *transfer)
{
    hg_transfer_fail(transfer, HG_TRANSFER_FAILED, HG_OUTCOME_PROTOCOL,
                     "the reply is not valid HTTP");
}

void hg_transfer_fail_as_oversized(struct hg_transfer *transfer)
{
    hg_transfer_fail(transfer, HG_TRANSFER_FAILED, HG_OUTCOME_PROTOCOL,
                     "the reply's headers are too large");
}
