#include "net/response.h"

#include "base/clock.h"
#include "base/header.h"
#include "base/memory.h"
#include "net/post.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>

/* Reading this much and discarding it is cheaper than a new connection. */
enum { DRAIN_LIMIT = 128 * 1024 };

int64_t hg_response_retry_after(const char *value, int64_t now_ms)
{
    const int64_t longest = 365 * HG_DAY;

    if (value[strspn(value, "0123456789")] == '\0') {
        int64_t seconds = strtoll(value, NULL, 10);

        return HG_MIN(seconds, longest / HG_SECOND) * HG_SECOND;
    }

    /* Every HTTP date begins with the day's name; curl_getdate() would read a date into less. */
    time_t date = isalpha((unsigned char)value[0]) ? curl_getdate(value, NULL) : -1;
    int64_t wait = date * HG_SECOND - now_ms;
    return HG_MIN(HG_MAX(wait, 0), longest);
}

static void keep(struct hg_buffer *kept, struct hg_bytes value)
{
    hg_buffer_rewind(kept);
    hg_buffer_add(kept, value.data, HG_MIN(value.size, HG_URL_LIMIT));
    while (kept->size > 0 && isblank((unsigned char)kept->data[kept->size - 1]))
        kept->data[--kept->size] = '\0';
}

void hg_response_add_header(struct hg_response *response, struct hg_bytes name,
                            struct hg_bytes value)
{
    if (response->status)
        return;
    if (hg_header_is_named(name, "location")) {
        keep(&response->location, value);
    } else if (hg_header_is_named(name, "retry-after")) {
        struct hg_buffer text = {0};

        keep(&text, value);
        response->retry_after_ms = hg_response_retry_after(text.data, hg_clock_now());
        hg_buffer_clear(&text);
    }
}

bool hg_response_count_head(struct hg_response *response, size_t size)
{
    response->head_size += size;
    return response->head_size <= HG_RESPONSE_HEAD_LIMIT;
}

bool hg_response_end_head(struct hg_response *response, int status)
{
    /* 101 would switch to a protocol that nobody asked for. */
    if (status < 100 || status == 101 || status > 999)
        return false;
    if (status >= 200) {
        response->status = status;
    } else {
        hg_buffer_rewind(&response->location);
        response->retry_after_ms = 0;
    }
    return true;
}

bool hg_response_add_body(struct hg_response *response, const void *data, size_t size)
{
    size_t limit = response->whole ? DRAIN_LIMIT : HG_RESPONSE_LIMIT;

    hg_buffer_add(&response->body, data, HG_MIN(size, limit - response->body.size));
    response->body_size += size;
    return response->body_size <= DRAIN_LIMIT;
}

void hg_response_clear(struct hg_response *response)
{
    hg_buffer_clear(&response->location);
    hg_buffer_clear(&response->body);
    *response = (struct hg_response){.whole = response->whole};
}
