#include "net/response.h"

#include "base/clock.h"
#include "base/memory.h"
#include "net/client.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>
#include <strings.h>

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

/* Sets `value` if the line is a header of this name. */
static bool take_header(const char *line, size_t size, const char *name, struct hg_buffer *value)
{
    size_t at = strlen(name);

    if (size <= at || line[at] != ':' || strncasecmp(line, name, at) != 0)
        return false;
    for (at++; at < size && isblank((unsigned char)line[at]);)
        at++;
    hg_buffer_rewind(value);
    hg_buffer_add(value, line + at, HG_MIN(size - at, HG_URL_LIMIT));
    return true;
}

/* libcurl has checked the line. */
static int read_status(const char *line, size_t size)
{
    const char *end = line + size;
    const char *at = memchr(line, ' ', size);
    int status = 0;

    while (at && at < end && *at == ' ')
        at++;
    for (; at && at < end && isdigit((unsigned char)*at) && status < 100; at++)
        status = status * 10 + (*at - '0');
    return status;
}

bool hg_response_add_line(struct hg_response *response, const char *line, size_t size)
{
    struct hg_buffer value = {0};

    response->head_size += size;
    if (response->head_size > HG_RESPONSE_HEAD_LIMIT)
        return false;
    while (size > 0 && isspace((unsigned char)line[size - 1]))
        size--;

    if (response->answered)
        return true;
    if (response->status == 0) {
        response->status = read_status(line, size);
    } else if (response->status < 200) {
        if (size == 0)
            response->status = 0;
    } else if (size == 0) {
        response->answered = true;
    } else if (take_header(line, size, "retry-after", &value)) {
        response->retry_after_ms = hg_response_retry_after(value.data, hg_clock_now());
        hg_buffer_clear(&value);
    } else {
        take_header(line, size, "location", &response->location);
    }
    return true;
}

bool hg_response_add_body(struct hg_response *response, const char *data, size_t size)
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
    *response = (struct hg_response){0};
}
