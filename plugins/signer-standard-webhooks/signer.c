/*
 * The Standard Webhooks scheme: "id.timestamp.body", signed with HMAC-SHA256 (v1) or Ed25519 (v1a)
 * as the secret decides. Every live secret signs, so a receiver may change over at any moment of a
 * rotation.
 */
#include "common/allocate.h"
#include "common/secret.h"
#include "common/signing.h"

#include <string.h>

enum { PARTS = 5 };
enum { ID, TIMESTAMP, SIGNATURE, HEADERS };

static const char *const header_names[HEADERS + 1] = {
    [ID] = "webhook-id",
    [TIMESTAMP] = "webhook-timestamp",
    [SIGNATURE] = "webhook-signature",
};

static void *open_signer(const struct hg_host *host)
{
    struct hg_secret_keeper *signer = hg_allocate(sizeof *signer);

    signer->host = host;
    return signer;
}

static const struct hg_signer_traits *traits(void *signer)
{
    static const struct hg_signer_traits constant = {.header_names = header_names};

    (void)signer;
    return &constant;
}

/* What comes before a key's signature in the header. */
static const char *version_of(const struct hg_secret *key)
{
    return key->mac ? "v1," : "v1a,";
}

static bool sign(void *signer, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct hg_host *host = ((struct hg_secret_keeper *)signer)->host;
    char room[HG_DECIMAL_SIZE];
    struct hg_bytes timestamp = hg_signing_decimal((uint64_t)signing->now_ms / 1000, room);
    const struct hg_bytes parts[PARTS] = {
        hg_signing_text(signing->message_id), {".", 1}, timestamp, {".", 1}, signing->body};
    struct hg_line line;

    headers->add(headers, header_names[ID], signing->message_id);
    line.length = 0;
    hg_line_add(&line, timestamp);
    if (!hg_line_send(&line, host, headers, header_names[TIMESTAMP]))
        return false;
    for (size_t i = 0; i < signing->key_count; i++) {
        char signature[HG_MAC_TEXT_SIZE];

        if (!hg_secret_sign(signing->keys[i], parts, PARTS, signature))
            return false;
        if (i > 0)
            hg_line_add(&line, hg_signing_text(" "));
        hg_line_add(&line, hg_signing_text(version_of(signing->keys[i])));
        hg_line_add(&line, hg_signing_text(signature));
    }
    return hg_line_send(&line, host, headers, header_names[SIGNATURE]);
}

/* Each entry costs a pass over the body, so it reads no more of them than it could have sent. */
static bool is_listed(const struct hg_secret *key, const struct hg_bytes *parts, const char *list)
{
    for (const char *entry = list; *entry && entry - list < HG_LINE_LIMIT;) {
        const char *signature = hg_signing_skip_prefix(entry, version_of(key));
        size_t length = strcspn(signature, " ");

        if (signature != entry &&
            hg_secret_verify(key, parts, PARTS, (struct hg_bytes){signature, length}))
            return true;
        entry = signature + length + strspn(signature + length, " ");
    }
    return false;
}

static bool verify(void *signer, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct hg_host *host = ((struct hg_secret_keeper *)signer)->host;
    struct hg_bytes received[HEADERS];

    for (size_t i = 0; i < HEADERS; i++) {
        const char *value = hg_signing_need(host, headers, header_names[i]);

        if (!value)
            return false;
        received[i] = hg_signing_text(value);
    }
    if (!hg_signing_check_time(host, received[TIMESTAMP], 1000, signing->now_ms))
        return false;

    const struct hg_bytes parts[PARTS] = {
        received[ID], {".", 1}, received[TIMESTAMP], {".", 1}, signing->body};

    for (size_t i = 0; i < signing->key_count; i++)
        if (is_listed(signing->keys[i], parts, received[SIGNATURE].data))
            return true;
    host->fail(host, NULL, "no signature matches the secret");
    return false;
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_option *const options[] = {&hg_secret_type_option, NULL};
    static const struct hg_signer_operations operations = {
        HG_SECRET_OPERATIONS,
        .traits = traits,
        .sign = sign,
        .verify = verify,
    };
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_SIGNER,
        .name = "standard-webhooks",
        .summary = "Signs as Standard Webhooks does: HMAC-SHA256 or Ed25519.",
        .options = options,
        .open = open_signer,
        .close = free,
        .operations = &operations,
        .operations_size = sizeof operations,
    };

    return &plugin;
}
