#include "common/signing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { TOLERANCE_MS = 5 * 60 * 1000, SECRET_BYTES = 24 };

/* Few enough that a time, in milliseconds, cannot overflow. */
enum { TIME_DIGITS = 15 };

void hg_line_add(struct hg_line *line, struct hg_bytes bytes)
{
    if (line->length + bytes.size <= HG_LINE_LIMIT)
        memcpy(line->text + line->length, bytes.data, bytes.size);
    line->length += bytes.size;
}

bool hg_line_send(struct hg_line *line, const struct hg_host *host, struct hg_headers *headers,
                  const char *name)
{
    if (line->length > HG_LINE_LIMIT) {
        host->fail(host, NULL, "the header %s would be longer than %d bytes", name, HG_LINE_LIMIT);
        return false;
    }
    line->text[line->length] = '\0';
    line->length = 0;
    headers->add(headers, name, line->text);
    return true;
}

struct hg_bytes hg_signing_text(const char *text)
{
    return (struct hg_bytes){text, strlen(text)};
}

struct hg_bytes hg_signing_decimal(uint64_t number, char room[HG_DECIMAL_SIZE])
{
    size_t start = HG_DECIMAL_SIZE;

    do {
        room[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return (struct hg_bytes){room + start, HG_DECIMAL_SIZE - start};
}

const char *hg_signing_need(const struct hg_host *host, struct hg_headers *headers,
                            const char *name)
{
    const char *value = headers->find(headers, name);

    if (!value)
        host->fail(host, NULL, "the header %s is missing", name);
    return value;
}

bool hg_signing_check_time(const struct hg_host *host, struct hg_bytes digits, int64_t unit_ms,
                           int64_t now_ms)
{
    const unsigned char *text = digits.data;
    int64_t time = 0;
    size_t read = 0;

    for (; read < digits.size && read < TIME_DIGITS && isdigit(text[read]); read++)
        time = time * 10 + (text[read] - '0');
    if (read == 0 || read < digits.size) {
        host->fail(host, NULL, "the timestamp is not a Unix time");
        return false;
    }

    long long age_ms = (now_ms / unit_ms - time) * unit_ms;

    if (llabs(age_ms) <= TOLERANCE_MS)
        return true;
    host->fail(host, NULL, "the timestamp is %lld s in the %s, and %d s are allowed",
               llabs(age_ms) / 1000, age_ms > 0 ? "past" : "future", TOLERANCE_MS / 1000);
    return false;
}

bool hg_signing_make_secret(const struct hg_host *host, const char *prefix,
                            enum hg_encoding encoding, char secret[HG_SECRET_SIZE])
{
    unsigned char bytes[SECRET_BYTES];

    _Static_assert(HG_PREFIX_LIMIT + HG_ENCODED_SIZE(sizeof bytes) <= HG_SECRET_SIZE, "it fits");
    host->random(bytes, sizeof bytes);
    hg_encode(encoding, bytes, sizeof bytes, stpcpy(secret, prefix));
    explicit_bzero(bytes, sizeof bytes);
    return true;
}

const char *hg_signing_skip_prefix(const char *secret, const char *prefix)
{
    size_t length = strlen(prefix);

    return strncmp(secret, prefix, length) == 0 ? secret + length : secret;
}
