#include "signer-hmac/scheme.h"

#include "common/mac.h"
#include "common/signing.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIMES (HG_FIELD_BIT(HG_FIELD_TIMESTAMP) | HG_FIELD_BIT(HG_FIELD_TIMESTAMP_MS))

static const char *const digests[] = {"sha1", "sha256", "sha384", "sha512", NULL};
static const size_t digest_sizes[] = {20, 32, 48, 64};

static const char *const encodings[] = {
    [HG_ENCODING_HEX] = "hex",
    [HG_ENCODING_BASE64] = "base64",
    [HG_ENCODING_BASE64URL] = "base64url",
    NULL,
};

static const char *const key_forms[] = {
    [HG_KEY_TEXT] = "text",
    [HG_KEY_BASE64] = "base64",
    [HG_KEY_HEX] = "hex",
    NULL,
};

const struct hg_option *const hg_scheme_options[] = {
    &(const struct hg_option){
        .name = "sign",
        .type = HG_OPTION_TEXT,
        .required = true,
        .help = "The template of the text that is signed.",
        .example = "\"{timestamp}.{body}\"",
    },
    &(const struct hg_option){
        .name = "headers",
        .type = HG_OPTION_TEXT,
        .shape = HG_SHAPE_MAP,
        .required = true,
        .help = "The name and template of each header; one of them holds {signature}.",
        .example = "{X-Signature: \"t={timestamp},v1={signature}\"}",
    },
    &(const struct hg_option){
        .name = "digest",
        .type = HG_OPTION_CHOICE,
        .choices = digests,
        .fallback = "sha256",
        .help = "The hash function.",
    },
    &(const struct hg_option){
        .name = "encoding",
        .type = HG_OPTION_CHOICE,
        .choices = encodings,
        .fallback = "hex",
        .help = "How a signature is written.",
    },
    &(const struct hg_option){
        .name = "key",
        .type = HG_OPTION_CHOICE,
        .choices = key_forms,
        .fallback = "text",
        .help = "Whether the key is the whole secret as text, or is decoded from it.",
    },
    &(const struct hg_option){
        .name = "secret_prefix",
        .type = HG_OPTION_TEXT,
        .fallback = "whsec_",
        .help = "What new secrets begin with, and what is dropped from one before it is decoded.",
    },
    &(const struct hg_option){
        .name = "separator",
        .type = HG_OPTION_TEXT,
        .help = "What stands between the signatures of live secrets; with none, the oldest signs.",
    },
    NULL,
};

static bool refuse(const struct hg_host *host, const char *option, const char *fault)
{
    host->fail(host, option, "%s", fault);
    return false;
}

static bool check_one_line(const struct hg_host *host, const char *option, const char *text)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            return refuse(host, option, "holds a line break or another control character");
    return true;
}

static bool compile_signed_text(struct hg_scheme *scheme)
{
    const struct hg_host *host = scheme->host;
    struct hg_template *template = &scheme->signed_text;

    if (!hg_template_compile(template, host->option(host, "sign")->text, host, "sign"))
        return false;
    if (template->fields & HG_FIELD_BIT(HG_FIELD_SIGNATURE))
        return refuse(host, "sign", "cannot hold {signature}, which is made from it");
    if (!(template->fields & HG_FIELD_BIT(HG_FIELD_BODY)))
        return refuse(host, "sign", "must hold {body}, or anyone could alter the payload");
    return true;
}

static bool compile_header(const struct hg_host *host, const struct hg_value *header,
                           struct hg_template *template)
{
    char option[300];

    snprintf(option, sizeof option, "headers.%s", header->key);
    if (!check_one_line(host, option, header->text) ||
        !hg_template_compile(template, header->text, host, option))
        return false;
    if (template->fields & HG_FIELD_BIT(HG_FIELD_BODY))
        return refuse(host, option, "cannot hold {body}");
    if (!hg_template_is_readable(template))
        return refuse(host, option, "needs text between its placeholders, to tell them apart");
    return true;
}

static bool compile_headers(struct hg_scheme *scheme)
{
    const struct hg_host *host = scheme->host;
    const struct hg_value *headers = host->option(host, "headers");
    unsigned sent = 0;

    if (headers->count > HG_SCHEME_HEADERS) {
        host->fail(host, "headers", "has more than %d entries", HG_SCHEME_HEADERS);
        return false;
    }
    scheme->header_count = headers->count;
    for (size_t i = 0; i < headers->count; i++) {
        if (!compile_header(host, headers->items[i], &scheme->headers[i]))
            return false;
        scheme->header_names[i] = headers->items[i]->key;
        sent |= scheme->headers[i].fields;
    }
    if (!(sent & HG_FIELD_BIT(HG_FIELD_SIGNATURE)))
        return refuse(host, "headers", "one of them must hold {signature}");
    if (scheme->signed_text.fields & TIMES & ~sent)
        return refuse(host, "headers", "one of them must hold the timestamp that is signed");
    return true;
}

static bool read_signature_form(struct hg_scheme *scheme)
{
    static const unsigned char sample[64];
    const struct hg_host *host = scheme->host;
    const struct hg_value *separator = host->option(host, "separator");
    size_t size = digest_sizes[host->option(host, "digest")->integer];
    char text[HG_MAC_TEXT_SIZE];

    scheme->signature_form.length = hg_encode(scheme->encoding, sample, size, text);
    if (!separator)
        return true;
    scheme->signature_form.separator = separator->text;
    return *separator->text ? check_one_line(host, "separator", separator->text)
                            : refuse(host, "separator", "is empty");
}

static bool check_prefix(const struct hg_scheme *scheme)
{
    if (strlen(scheme->secret_prefix) > HG_PREFIX_LIMIT)
        return refuse(scheme->host, "secret_prefix", "is longer than 256 bytes");
    return check_one_line(scheme->host, "secret_prefix", scheme->secret_prefix);
}

void *hg_scheme_open(const struct hg_host *host)
{
    struct hg_scheme *scheme = calloc(1, sizeof *scheme);

    if (!scheme) {
        host->fail(host, NULL, "out of memory");
        return NULL;
    }
    scheme->host = host;
    scheme->digest = host->option(host, "digest")->text;
    scheme->encoding = (enum hg_encoding)host->option(host, "encoding")->integer;
    scheme->key_form = (enum hg_key_form)host->option(host, "key")->integer;
    scheme->secret_prefix = host->option(host, "secret_prefix")->text;
    scheme->traits.header_names = scheme->header_names;
    scheme->traits.single_signature = !host->option(host, "separator");
    if (compile_signed_text(scheme) && compile_headers(scheme) && read_signature_form(scheme) &&
        check_prefix(scheme))
        return scheme;
    free(scheme);
    return NULL;
}
