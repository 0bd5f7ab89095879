/*
 * The Standard Webhooks scheme, version v1: HMAC-SHA256 over "id.timestamp.body", keyed with the
 * decoded secret. Every live secret signs, so a receiver may change over at any moment of a
 * rotation. It has no options and no state: an instance is just its host.
 */
#include "common/mac.h"
#include "common/signing.h"

#include <string.h>

#define SECRET_PREFIX "whsec_"
#define SCHEME "v1,"

enum { SHORTEST_KEY = 24, LONGEST_KEY = 75 };
enum { ID, TIMESTAMP, SIGNATURE, HEADERS };

static const char *const header_names[HEADERS + 1] = {
    [ID] = "webhook-id",
    [TIMESTAMP] = "webhook-timestamp",
    [SIGNATURE] = "webhook-signature",
};

static void *open_signer(const struct hg_host *host)
{
    return (void *)host;
}

static void close_signer(void *signer)
{
    (void)signer;
}

static const struct hg_signer_traits *traits(void *signer)
{
    static const struct hg_signer_traits constant = {.header_names = header_names};

    (void)signer;
    return &constant;
}

static bool make_secret(void *signer, char secret[HG_SECRET_SIZE])
{
    return hg_signing_make_secret(signer, SECRET_PREFIX, HG_ENCODING_BASE64, secret);
}

static void *open_key(void *signer, const char *secret)
{
    const struct hg_host *host = signer;
    unsigned char key[HG_SECRET_SIZE];
    size_t size = hg_decode_base64(hg_signing_skip_prefix(secret, SECRET_PREFIX), key);
    struct hg_mac *mac = NULL;

    if (size >= SHORTEST_KEY && size <= LONGEST_KEY)
        mac = hg_mac_open(host, "sha256", (struct hg_bytes){key, size});
    else
        host->fail(host, NULL, "a secret is " SECRET_PREFIX " and the base64 of %d to %d bytes",
                   SHORTEST_KEY, LONGEST_KEY);
    explicit_bzero(key, sizeof key);
    return mac;
}

/* Writes one entry of the signature header. */
static bool make_entry(struct hg_mac *key, struct hg_bytes id, struct hg_bytes timestamp,
                       struct hg_bytes body, char entry[sizeof SCHEME + HG_MAC_TEXT_SIZE])
{
    const struct hg_bytes parts[] = {id, {".", 1}, timestamp, {".", 1}, body};

    return hg_mac_sign(key, parts, sizeof parts / sizeof *parts, HG_ENCODING_BASE64,
                       stpcpy(entry, SCHEME)) > 0;
}

static bool sign(void *signer, const struct hg_signing *signing, struct hg_headers *headers)
{
    char room[HG_DECIMAL_SIZE];
    struct hg_bytes timestamp = hg_signing_decimal((uint64_t)signing->now_ms / 1000, room);
    struct hg_bytes id = hg_signing_text(signing->message_id);
    struct hg_line line;

    headers->add(headers, header_names[ID], signing->message_id);
    line.length = 0;
    hg_line_add(&line, timestamp);
    if (!hg_line_send(&line, signer, headers, header_names[TIMESTAMP]))
        return false;
    for (size_t i = 0; i < signing->key_count; i++) {
        char entry[sizeof SCHEME + HG_MAC_TEXT_SIZE];

        if (!make_entry(signing->keys[i], id, timestamp, signing->body, entry))
            return false;
        if (i > 0)
            hg_line_add(&line, hg_signing_text(" "));
        hg_line_add(&line, hg_signing_text(entry));
    }
    return hg_line_send(&line, signer, headers, header_names[SIGNATURE]);
}

static bool is_listed(const char *entry, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, " ");

        if (hg_mac_matches(entry, (struct hg_bytes){list, length}))
            return true;
        list += length + strspn(list + length, " ");
    }
    return false;
}

static bool verify(void *signer, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct hg_host *host = signer;
    struct hg_bytes received[HEADERS];

    for (size_t i = 0; i < HEADERS; i++) {
        const char *value = hg_signing_need(host, headers, header_names[i]);

        if (!value)
            return false;
        received[i] = hg_signing_text(value);
    }
    if (!hg_signing_check_time(host, received[TIMESTAMP], 1000, signing->now_ms))
        return false;
    for (size_t i = 0; i < signing->key_count; i++) {
        char entry[sizeof SCHEME + HG_MAC_TEXT_SIZE];

        if (!make_entry(signing->keys[i], received[ID], received[TIMESTAMP], signing->body, entry))
            return false;
        if (is_listed(entry, received[SIGNATURE].data))
            return true;
    }
    host->fail(host, NULL, "no signature matches the secret");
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
        .name = "standard-webhooks",
        .summary = "Signs as the Standard Webhooks specification says, with HMAC-SHA256.",
        .open = open_signer,
        .close = close_signer,
        .operations = &operations,
        .operations_size = sizeof operations,
    };

    return &plugin;
}
