#include "net/reply.h"

#include "net/request.h"

#include <event2/util.h>
#include <time.h>

/* Every reply needs two numbers, and printf() would cost more than the rest of this file. */
static void add_number(struct hg_buffer *out, size_t number)
{
    char digits[24];
    size_t at = sizeof digits;

    do
        digits[--at] = (char)('0' + number % 10);
    while (number /= 10);
    hg_buffer_add(out, digits + at, sizeof digits - at);
}

static const char *date(void)
{
    static _Thread_local time_t written_at;
    static _Thread_local char text[sizeof "Tue, 18 Mar 2025 12:00:00 GMT"];
    time_t now = time(NULL);
    struct tm parts;

    if (now != written_at)
        evutil_date_rfc1123(text, sizeof text, gmtime_r(&now, &parts));
    written_at = now;
    return text;
}

void hg_reply_write(struct hg_buffer *out, const struct hg_reply *reply, bool head_only, bool last)
{
    bool has_body = reply->status != 204 && reply->status != 304;

    hg_buffer_add_text(out, "HTTP/1.1 ");
    add_number(out, (size_t)reply->status);
    hg_buffer_add_text(out, " ");
    hg_buffer_add_text(out, hg_request_status_text(reply->status));
    hg_buffer_add_text(out, "\r\nDate: ");
    hg_buffer_add_text(out, date());
    if (has_body) {
        hg_buffer_add_text(out, "\r\nContent-Length: ");
        add_number(out, reply->body.size);
    }
    if (reply->content_type) {
        hg_buffer_add_text(out, "\r\nContent-Type: ");
        hg_buffer_add_text(out, reply->content_type);
    }
    hg_buffer_add_text(out, last ? "\r\nConnection: close\r\n" : "\r\n");
    if (reply->headers)
        hg_buffer_add_text(out, reply->headers);
    hg_buffer_add_text(out, "\r\n");
    if (has_body && !head_only)
        hg_buffer_add(out, reply->body.data, reply->body.size);
}
