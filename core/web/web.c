/*
 * The page is at "/", and is never cached. All else is in a folder that is named for a hash of its
 * contents, and is cached for ever; so a browser never runs a mixture of two versions.
 */
#include "web/web.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

/* Trusted Types, with no policy allowed, leave a script no way to turn text into markup. */
#define GUARDS                                                                             \
    "content-security-policy: default-src 'none'; script-src 'self'; style-src 'self'; "   \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "            \
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n" \
    "referrer-policy: no-referrer\r\n"                                                     \
    "x-content-type-options: nosniff\r\n"

#define FRESH GUARDS "cache-control: no-cache\r\n"
#define LASTING GUARDS "cache-control: max-age=31536000, immutable\r\n"

static const struct file {
    const char *path, *type, *text;
} files[] = {
#include "core/web/files.inc"
};

static const struct file *find(const char *path)
{
    if (strcmp(path, "/") != 0 && !hg_text_after(path, "/assets/"))
        return NULL;
    for (size_t i = 0; i < HG_COUNT(files); i++)
        if (strcmp(files[i].path, path) == 0)
            return &files[i];
    return NULL;
}

bool hg_web_serve(struct hg_exchange *exchange)
{
    bool reads = strcmp(exchange->method, "GET") == 0 || strcmp(exchange->method, "HEAD") == 0;
    const struct file *file = reads ? find(exchange->path) : NULL;

    if (!file)
        return false;

    const char *headers = strcmp(file->path, "/") == 0 ? FRESH : LASTING;
    hg_exchange_reply(
        exchange, &(struct hg_reply){200, file->type, headers, {file->text, strlen(file->text)}});
    return true;
}
