#include "signer-rfc9421/base.h"

#include "common/allocate.h"

#include <string.h>

/* A line is four parts: the name in its quotes, a colon, the value, and the end. */
enum { LINE_PARTS = 4, NAME_SIZE = 64 };

static bool ends_with(struct hg_bytes text, const char *end)
{
    size_t length = strlen(end);

    return text.size >= length &&
           memcmp((const char *)text.data + text.size - length, end, length) == 0;
}

void hg_request_locate(struct hg_request *request, const char *target)
{
    size_t scheme = strcspn(target, ":");
    size_t start = scheme + strnlen(target + scheme, strlen("://"));
    size_t end = start + strcspn(target + start, "/?");
    const char *rest = target + end;
    const char *default_port = scheme == strlen("https") ? ":443" : ":80";

    if (ends_with((struct hg_bytes){target + start, end - start}, default_port))
        end -= strlen(default_port);
    request->uri = hg_allocate(strlen(target) + 2);

    char *path = mempcpy(request->uri, target, end);

    stpcpy(stpcpy(path, *rest == '/' ? "" : "/"), rest);
    request->scheme = (struct hg_bytes){request->uri, scheme};
    request->authority = (struct hg_bytes){request->uri + start, end - start};
    request->path = (struct hg_bytes){path, strcspn(path, "?")};
    request->query = hg_signing_text(path[request->path.size] ? path + request->path.size : "?");
}

/* With NULL data after host->fail(). */
static struct hg_bytes value_of(const struct hg_request *request, const char *name)
{
    const struct {
        const char *name;
        struct hg_bytes value;
    } derived[] = {
        {"@method", hg_signing_text("POST")},
        {"@target-uri", hg_signing_text(request->uri)},
        {"@scheme", request->scheme},
        {"@authority", request->authority},
        {"@path", request->path},
        {"@query", request->query},
    };

    for (size_t i = 0; i < sizeof derived / sizeof *derived; i++)
        if (strcmp(name, derived[i].name) == 0)
            return derived[i].value;

    const char *header = hg_signing_need(request->host, request->headers, name);

    return header ? hg_signing_text(header) : (struct hg_bytes){0};
}

bool hg_base_covers(const struct hg_base *base, const char *name)
{
    size_t length = strlen(name);

    for (size_t i = 0; i + LINE_PARTS <= base->count; i += LINE_PARTS)
        if (base->parts[i].size == length + 2 &&
            memcmp((const char *)base->parts[i].data + 1, name, length) == 0)
            return true;
    return false;
}

static bool refuse(const struct hg_host *host)
{
    host->fail(host, NULL, "Signature-Input is not a list of up to %d different, plain components",
               HG_COMPONENT_LIMIT);
    return false;
}

bool hg_base_build(struct hg_base *base, const struct hg_request *request, struct hg_bytes input)
{
    const char *at = input.data, *end = memchr(at, ')', input.size);

    base->count = 0;
    if (!end || *at != '(')
        return refuse(request->host);
    for (at++; (at += strspn(at, " ")) < end;) {
        const char *close = memchr(at + 1, '"', (size_t)(end - at - 1));
        char name[NAME_SIZE] = "";

        if (*at != '"' || !close || close - at > NAME_SIZE ||
            base->count / LINE_PARTS == HG_COMPONENT_LIMIT)
            return refuse(request->host);
        memcpy(name, at + 1, (size_t)(close - at - 1));
        if (hg_base_covers(base, name))
            return refuse(request->host);

        struct hg_bytes value = value_of(request, name);

        if (!value.data)
            return false;
        base->parts[base->count++] = (struct hg_bytes){at, (size_t)(close + 1 - at)};
        base->parts[base->count++] = hg_signing_text(": ");
        base->parts[base->count++] = value;
        base->parts[base->count++] = hg_signing_text("\n");
        at = close + 1;
    }
    base->parts[base->count++] = hg_signing_text("\"@signature-params\": ");
    base->parts[base->count++] = input;
    return true;
}
