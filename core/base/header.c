#include "base/header.h"

#include "base/memory.h"

#include <ctype.h>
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
