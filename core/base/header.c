#include "base/header.h"

#include "base/memory.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

enum { NAME_LIMIT = 256 };

static const char *const reserved[] = {
    "connection", "content-encoding", "content-length", "content-type",        "expect",
    "host",       "http2-settings",   "keep-alive",     "proxy-authorization", "proxy-connection",
    "te",         "trailer",          "upgrade",        "transfer-encoding",   "user-agent",
};

const char *hg_header_check_name(const char *name)
{
    if (!*name || strlen(name) > NAME_LIMIT)
        return "is not a header name of 1 to 256 characters";
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("!#$%&'*+-.^_`|~", *at))
            return "is not a valid header name";
    for (size_t i = 0; i < HG_COUNT(reserved); i++)
        if (strcasecmp(name, reserved[i]) == 0)
            return "is a header that only the gateway may set";
    return NULL;
}

const char *hg_header_check_value(const char *value)
{
    if (strlen(value) > HG_HEADER_VALUE_LIMIT)
        return "is longer than 4096 bytes";
    for (const char *at = value; *at; at++)
        if (iscntrl((unsigned char)*at) && *at != '\t')
            return "is not one line: it holds a line break or another control character";
    return NULL;
}

bool hg_header_is_named(struct hg_bytes name, const char *expected)
{
    return name.size == strlen(expected) && strncasecmp(name.data, expected, name.size) == 0;
}

bool hg_header_is_among(struct hg_bytes lines, const char *name)
{
    const char *text = lines.data;
    size_t length = strlen(name);

    for (size_t at = 0; at < lines.size; at += strlen(text + at) + 1)
        if (strncasecmp(text + at, name, length) == 0 && text[at + length] == ':')
            return true;
    return false;
}

void hg_header_add_basic(struct hg_buffer *lines, const char *user, const char *password)
{
    char *pair = hg_format("%s:%s", user, password);
    unsigned char *encoded = hg_allocate(strlen(pair) / 3 * 4 + sizeof "last");
    int size = EVP_EncodeBlock(encoded, (const unsigned char *)pair, (int)strlen(pair));

    hg_buffer_add_text(lines, "authorization: Basic ");
    hg_buffer_add(lines, encoded, (size_t)size + 1);
    free(encoded);
    free(pair);
}
