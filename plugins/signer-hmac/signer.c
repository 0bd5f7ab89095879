/*
 * An HMAC scheme that is all configuration: one template for the signed text, and one for each
 * header. Signing fills the templates in. Verifying runs the header templates backward to recover
 * the values, then signs those and compares.
 */
#include "common/mac.h"
#include "common/signing.h"
#include "signer-hmac/scheme.h"

#include <stdlib.h>
#include <string.h>

static const struct hg_signer_traits *traits(void *signer)
{
    return &((const struct hg_scheme *)signer)->traits;
}

static bool make_secret(void *signer, char secret[HG_SECRET_SIZE])
{
    const struct hg_scheme *scheme = signer;

    /* Base64 for text too, so that an endpoint can keep its secret under another signer. */
    return hg_signing_make_secret(
        scheme->host, scheme->secret_prefix,
        scheme->key_form == HG_KEY_HEX ? HG_ENCODING_HEX : HG_ENCODING_BASE64, secret);
}

static void *open_key(void *signer, const char *secret)
{
    static const char *const expected[] = {
        [HG_KEY_TEXT] = "text",
        [HG_KEY_BASE64] = "base64",
        [HG_KEY_HEX] = "pairs of hexadecimal digits",
    };
    const struct hg_scheme *scheme = signer;
    const char *encoded = hg_signing_skip_prefix(secret, scheme->secret_prefix);
    unsigned char decoded[HG_SECRET_SIZE];
    struct hg_bytes key = hg_signing_text(secret);
    struct hg_mac *mac = NULL;

    if (scheme->key_form == HG_KEY_BASE64)
        key = (struct hg_bytes){decoded, hg_decode_base64(encoded, decoded)};
    else if (scheme->key_form == HG_KEY_HEX)
        key = (struct hg_bytes){decoded, hg_decode_hex(encoded, decoded)};
    if (key.size > 0)
        mac = hg_mac_open(scheme->host, scheme->digest, key);
    else
        scheme->host->fail(scheme->host, NULL, "a secret is %s, and is not empty",
                           expected[scheme->key_form]);
    explicit_bzero(decoded, sizeof decoded);
    return mac;
}

/* Returns the signature's length, or 0. */
static size_t sign_values(const struct hg_scheme *scheme, struct hg_mac *key,
                          const struct hg_bytes values[HG_FIELDS], char text[HG_MAC_TEXT_SIZE])
{
    struct hg_bytes parts[HG_TEMPLATE_PARTS];

    hg_template_fill(&scheme->signed_text, values, parts);
    return hg_mac_sign(key, parts, scheme->signed_text.count, scheme->encoding, text);
}

static bool join_signatures(const struct hg_scheme *scheme, const struct hg_signing *signing,
                            const struct hg_bytes values[HG_FIELDS], struct hg_line *line)
{
    size_t count = scheme->traits.single_signature ? 1 : signing->key_count;

    line->length = 0;
    for (size_t i = 0; i < count; i++) {
        char text[HG_MAC_TEXT_SIZE];
        size_t length = sign_values(scheme, signing->keys[i], values, text);

        if (length == 0)
            return false;
        if (i > 0)
            hg_line_add(line, hg_signing_text(scheme->signature_form.separator));
        hg_line_add(line, (struct hg_bytes){text, length});
    }
    return true;
}

static bool sign(void *signer, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct hg_scheme *scheme = signer;
    char rooms[3][HG_DECIMAL_SIZE];
    struct hg_bytes values[HG_FIELDS] = {
        [HG_FIELD_ID] = hg_signing_text(signing->message_id),
        [HG_FIELD_TYPE] = hg_signing_text(signing->event_type),
        [HG_FIELD_APPLICATION] = hg_signing_text(signing->application_id),
        [HG_FIELD_ENDPOINT] = hg_signing_text(signing->endpoint_id),
        [HG_FIELD_ATTEMPT] = hg_signing_decimal((uint64_t)signing->attempt, rooms[0]),
        [HG_FIELD_TIMESTAMP] = hg_signing_decimal((uint64_t)signing->now_ms / 1000, rooms[1]),
        [HG_FIELD_TIMESTAMP_MS] = hg_signing_decimal((uint64_t)signing->now_ms, rooms[2]),
        [HG_FIELD_URL] = hg_signing_text(signing->url),
        [HG_FIELD_BODY] = signing->body,
    };
    struct hg_line signatures, line;

    if (!join_signatures(scheme, signing, values, &signatures))
        return false;

    /* If these overflowed, so will their header, and a line copies nothing that does not fit. */
    values[HG_FIELD_SIGNATURE] = (struct hg_bytes){signatures.text, signatures.length};
    line.length = 0;
    for (size_t i = 0; i < scheme->header_count; i++) {
        struct hg_bytes parts[HG_TEMPLATE_PARTS];

        hg_template_fill(&scheme->headers[i], values, parts);
        for (size_t j = 0; j < scheme->headers[i].count; j++)
            hg_line_add(&line, parts[j]);
        if (!hg_line_send(&line, scheme->host, headers, scheme->header_names[i]))
            return false;
    }
    return true;
}

static bool recover_values(const struct hg_scheme *scheme, struct hg_headers *headers,
                           struct hg_bytes values[HG_FIELDS])
{
    const struct hg_host *host = scheme->host;

    for (size_t i = 0; i < scheme->header_count; i++) {
        const char *text = hg_signing_need(host, headers, scheme->header_names[i]);

        if (!text)
            return false;
        if (!hg_template_match(&scheme->headers[i], text, scheme->signature_form, values)) {
            host->fail(host, NULL, "the header %s is not of the configured form",
                       scheme->header_names[i]);
            return false;
        }
    }
    return true;
}

static bool check_values(const struct hg_scheme *scheme, const struct hg_bytes values[HG_FIELDS],
                         int64_t now_ms)
{
    const struct hg_host *host = scheme->host;

    for (size_t field = 0; field < HG_FIELDS; field++) {
        if ((scheme->signed_text.fields & HG_FIELD_BIT(field)) && !values[field].data) {
            host->fail(host, NULL, "{%s} is signed, but no header carries it",
                       hg_field_names[field]);
            return false;
        }
    }
    return (!values[HG_FIELD_TIMESTAMP].data ||
            hg_signing_check_time(host, values[HG_FIELD_TIMESTAMP], 1000, now_ms)) &&
           (!values[HG_FIELD_TIMESTAMP_MS].data ||
            hg_signing_check_time(host, values[HG_FIELD_TIMESTAMP_MS], 1, now_ms));
}

static bool is_listed(const char *signature, struct hg_bytes list, struct hg_signature_form form)
{
    size_t step = form.length + (form.separator ? strlen(form.separator) : 0);

    for (size_t at = 0; at + form.length <= list.size; at += step)
        if (hg_mac_matches(signature, (struct hg_bytes){(const char *)list.data + at, form.length}))
            return true;
    return false;
}

static bool verify(void *signer, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct hg_scheme *scheme = signer;
    struct hg_bytes values[HG_FIELDS] = {[HG_FIELD_URL] = hg_signing_text(signing->url)};

    if (!recover_values(scheme, headers, values))
        return false;
    values[HG_FIELD_BODY] = signing->body.data ? signing->body : hg_signing_text("");
    if (!check_values(scheme, values, signing->now_ms))
        return false;
    for (size_t i = 0; i < signing->key_count; i++) {
        char expected[HG_MAC_TEXT_SIZE];

        if (sign_values(scheme, signing->keys[i], values, expected) == 0)
            return false;
        if (is_listed(expected, values[HG_FIELD_SIGNATURE], scheme->signature_form))
            return true;
    }
    scheme->host->fail(scheme->host, NULL, "no signature matches the secret");
    return false;
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_signer_operations operations = {
        .traits = traits,
        .make_secret = make_secret,
        .open_key = open_key,
        .close_key = hg_mac_close,
        .sign = sign,
        .verify = verify,
    };
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_SIGNER,
        .name = "hmac",
        .summary = "Signs with an HMAC whose text and headers are templates.",
        .options = hg_scheme_options,
        .open = hg_scheme_open,
        .close = free,
        .operations = &operations,
        .operations_size = sizeof operations,
    };

    return &plugin;
}
