/* What the bundled signers share besides cryptography: header values, numbers, times, secrets. */
#ifndef HG_COMMON_SIGNING_H
#define HG_COMMON_SIGNING_H

#include "common/encoding.h"

#include <hookgate/signer.h>

enum { HG_LINE_LIMIT = 4096, HG_DECIMAL_SIZE = 20 };

/* A header's value, being built. Only `length` need be zeroed; past the limit it goes on counting.
 */
struct hg_line {
    size_t length;
    char text[HG_LINE_LIMIT + 1];
};

void hg_line_add(struct hg_line *line, struct hg_bytes bytes);

/* Adds the header and empties the line, or fails if it grew too long. */
bool hg_line_send(struct hg_line *line, const struct hg_host *host, struct hg_headers *headers,
                  const char *name);

struct hg_bytes hg_signing_text(const char *text);

/* The digits of a number, somewhere in `room`, with no NUL. */
struct hg_bytes hg_signing_decimal(uint64_t number, char room[HG_DECIMAL_SIZE]);

/* A received header, or NULL after host->fail(). */
const char *hg_signing_need(const struct hg_host *host, struct hg_headers *headers,
                            const char *name);

/* Fails unless a received time, which counts `unit_ms`, is within five minutes of now. */
bool hg_signing_check_time(const struct hg_host *host, struct hg_bytes digits, int64_t unit_ms,
                           int64_t now_ms);

enum { HG_PREFIX_LIMIT = 256 };

/* The prefix, which is no longer than that, then 24 random bytes in the encoding. */
bool hg_signing_make_secret(const struct hg_host *host, const char *prefix,
                            enum hg_encoding encoding, char secret[HG_SECRET_SIZE]);

/* What follows `prefix` in a secret, or all of a secret that does not begin so. */
const char *hg_signing_skip_prefix(const char *secret, const char *prefix);

#endif
