/*
 * libcurl reads the authority, and gives each host one spelling for the guard to judge: 2130706433
 * and 0x7f.1 are both 127.0.0.1. The URL is then written out again with that host, which no later
 * reading can change. The path and query are copied as they stand, since a receiver may have signed
 * them.
 */
#include "net/url.h"

#include "base/arena.h"
#include "base/text.h"

#include <ctype.h>
#include <curl/curl.h>
#include <idn2.h>
#include <string.h>
#include <strings.h>

enum { NAME_LIMIT = 253, LABEL_LIMIT = 63, HTTP_PORT = 80, HTTPS_PORT = 443 };

struct url {
    struct hg_url parsed;
    struct hg_address address;
    struct hg_arena arena;
};

/* Where the parts of the text begin. With no credentials, `host` equals `authority`. */
struct parts {
    const char *text, *authority, *host, *path;
};

static bool check_characters(const char *text, struct hg_error *error)
{
    size_t size = strlen(text);

    if (size > HG_URL_LIMIT)
        return hg_fail(error, "the URL is longer than %d bytes", HG_URL_LIMIT);
    for (size_t at = 0, step; at < size; at += step) {
        if (text[at] == ' ' || iscntrl((unsigned char)text[at]))
            return hg_fail(error, "the URL holds a space or a control character");
        step = hg_text_character(text + at, size - at);
        if (step == 0)
            return hg_fail(error, "the URL is not valid UTF-8");
    }
    return true;
}

static bool split(struct url *url, struct parts *parts, struct hg_error *error)
{
    url->parsed.secure = strncasecmp(parts->text, "https://", strlen("https://")) == 0;
    if (!url->parsed.secure && strncasecmp(parts->text, "http://", strlen("http://")) != 0)
        return hg_fail(error, "the URL must begin with https:// or http://");
    parts->authority = strchr(parts->text, '/') + 2;

    size_t size = strcspn(parts->authority, "/?#");
    const char *sign = memchr(parts->authority, '@', size);

    parts->host = sign ? sign + 1 : parts->authority;
    parts->path = parts->authority + size;
    if (parts->host == parts->path)
        return hg_fail(error, "the URL has no host");

    /* Parsers disagree about where the host begins in these. */
    if (memchr(parts->authority, '\\', size) || memrchr(parts->authority, '@', size) != sign)
        return hg_fail(error, "the URL has a backslash or a second @ before its path; in a user "
                              "name or password, write them as %%5C and %%40");
    return true;
}

/* Or NULL if the URL has no such part. */
static char *get_part(struct url *url, CURLU *parser, CURLUPart part, unsigned flags)
{
    char *text = NULL;

    curl_url_get(parser, part, &text, flags);
    char *copy = hg_arena_text(&url->arena, text);
    curl_free(text);
    return copy;
}

/* Sets the host and the port from an authority with no credentials. */
static bool read_authority(struct url *url, const char *authority, struct hg_error *error)
{
    CURLU *parser = hg_must(curl_url());
    const char *scheme = url->parsed.secure ? "https" : "http";
    CURLUcode code = curl_url_set(parser, CURLUPART_URL,
                                  hg_arena_format(&url->arena, "%s://%s/", scheme, authority), 0);
    const char *port = get_part(url, parser, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    const char *zone = get_part(url, parser, CURLUPART_ZONEID, 0);

    url->parsed.host = get_part(url, parser, CURLUPART_HOST, 0);
    url->parsed.port = port ? (int)strtol(port, NULL, 10) : 0;
    curl_url_cleanup(parser);

    if (code != CURLUE_BAD_PORT_NUMBER && (code != CURLUE_OK || !url->parsed.host))
        return hg_fail(error, "the URL's host is not a valid name or address");
    if (url->parsed.port == 0)
        return hg_fail(error, "the URL's port is not a number from 1 to 65535");
    if (zone)
        return hg_fail(error, "the URL's address has a zone, which only one machine can read");
    return true;
}

static bool is_ascii(const char *text)
{
    while (*text && isascii((unsigned char)*text))
        text++;
    return !*text;
}

/* libcurl would convert by the locale. The result is read again: wide digits make an address. */
static bool convert_unicode_host(struct url *url, struct hg_error *error)
{
    char *ascii = NULL;
    int code = idn2_to_ascii_8z(url->parsed.host, &ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
    bool converted;

    if (code != IDN2_OK)
        converted = hg_fail(error, "the URL's host is not a valid name: %s", idn2_strerror(code));
    else if (strpbrk(ascii, "/?#@:\\[]%"))
        converted = hg_fail(error, "the URL's host is not a valid name or address");
    else
        converted = read_authority(
            url, hg_arena_format(&url->arena, "%s:%d", ascii, url->parsed.port), error);
    idn2_free(ascii);
    return converted;
}

/* A host whose last label is a number is a mistyped address. */
static bool is_name(const char *host)
{
    if (strlen(host) > NAME_LIMIT)
        return false;
    for (const char *label = host;;) {
        size_t size = strspn(label, "abcdefghijklmnopqrstuvwxyz0123456789-_");
        const char *end = label + size;

        if (size == 0 || size > LABEL_LIMIT || (*end && *end != '.'))
            return false;
        if (!end[0] || !end[1])
            return strspn(label, "0123456789") < size && !hg_text_after(label, "0x");
        label = end + 1;
    }
}

static bool read_host(struct url *url, const struct parts *parts, struct hg_error *error)
{
    struct hg_arena *arena = &url->arena;

    if (!read_authority(url, hg_arena_copy(arena, parts->host, (size_t)(parts->path - parts->host)),
                        error) ||
        (!is_ascii(url->parsed.host) && !convert_unicode_host(url, error)))
        return false;

    char *host = hg_arena_text(arena, url->parsed.host);
    for (char *at = host; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    url->parsed.origin = hg_arena_format(arena, "%s://%s:%d", url->parsed.secure ? "https" : "http",
                                         host, url->parsed.port);
    url->parsed.authority = url->parsed.port == (url->parsed.secure ? HTTPS_PORT : HTTP_PORT)
                                ? host
                                : strchr(url->parsed.origin, '/') + 2;
    url->parsed.host = host[0] == '[' ? hg_arena_copy(arena, host + 1, strlen(host) - 2) : host;

    if (hg_address_parse(url->parsed.host, &url->address))
        url->parsed.address = &url->address;
    else if (!is_name(host))
        return hg_fail(error, "the URL's host is not a valid name or address");
    return true;
}

/* Returns NULL if the result would hold a control character. */
static const char *decode(struct url *url, const char *from, const char *to)
{
    int size = 0;
    char *decoded =
        hg_must(curl_easy_unescape(NULL, from < to ? from : "", (int)(to - from), &size));
    const char *copy = hg_arena_text(&url->arena, decoded);

    for (int i = 0; i < size; i++)
        if (iscntrl((unsigned char)decoded[i]))
            copy = NULL;
    curl_free(decoded);
    return copy;
}

static bool read_credentials(struct url *url, const struct parts *parts, struct hg_error *error)
{
    url->parsed.bare = hg_arena_format(&url->arena, "%.*s%s", (int)(parts->authority - parts->text),
                                       parts->text, parts->host);
    url->parsed.shown = url->parsed.bare;
    if (parts->host - parts->authority <= 1)
        return true;

    const char *sign = parts->host - 1;
    const char *colon = memchr(parts->authority, ':', (size_t)(sign - parts->authority));
    const char *user_end = colon ? colon : sign;

    /* With no password, the user name is the secret: an API key, as a rule. */
    bool has_password = sign - user_end > 1;
    url->parsed.shown = hg_arena_format(
        &url->arena, "%.*s%s%s", (int)((has_password ? user_end : parts->authority) - parts->text),
        parts->text, has_password ? ":***" : "***:***", sign);
    url->parsed.user = decode(url, parts->authority, user_end);
    url->parsed.password = decode(url, colon ? colon + 1 : sign, sign);
    if (!url->parsed.user || !url->parsed.password)
        return hg_fail(error, "the URL's user name or password holds a control character");
    if (strchr(url->parsed.user, ':'))
        return hg_fail(error, "the URL's user name holds a colon, which Basic auth cannot carry");
    return true;
}

/* A request line is ASCII, and never carries the fragment. */
static void write_target(struct url *url, const char *path)
{
    struct hg_buffer target = {0};

    hg_buffer_format(&target, "%s%s", url->parsed.origin, *path == '/' ? "" : "/");
    for (; *path && *path != '#'; path++)
        if (isascii((unsigned char)*path))
            hg_buffer_add(&target, path, 1);
        else
            hg_buffer_format(&target, "%%%02X", (unsigned char)*path);
    url->parsed.target = hg_arena_text(&url->arena, target.data);
    url->parsed.path = url->parsed.target + strlen(url->parsed.origin);
    hg_buffer_clear(&target);
}

struct hg_url *hg_url_parse(const char *text, struct hg_error *error)
{
    struct url *url = hg_allocate(sizeof *url);
    struct parts parts = {text, text, text, text};

    if (!check_characters(text, error) || !split(url, &parts, error) ||
        !read_host(url, &parts, error) || !read_credentials(url, &parts, error)) {
        hg_url_free(&url->parsed);
        return NULL;
    }
    write_target(url, parts.path);
    return &url->parsed;
}

void hg_url_free(struct hg_url *url)
{
    if (!url)
        return;
    hg_arena_clear(&HG_CONTAINER(url, struct url, parsed)->arena);
    free(url);
}
