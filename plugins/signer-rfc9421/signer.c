/*
 * HTTP Message Signatures (RFC 9421), with the body bound by a Content-Digest (RFC 9530). Signing
 * writes the Signature-Input that it will send, and builds the base from that text, just as
 * verifying does from the one received. Every live secret signs, as sig1, sig2 and so on.
 */
#include "common/allocate.h"
#include "common/secret.h"
#include "signer-rfc9421/base.h"
#include "signer-rfc9421/dictionary.h"

#include <inttypes.h>
#include <openssl/sha.h>
#include <string.h>

#define DIGEST "content-digest"
#define ID "webhook-id"
#define INPUT "signature-input"
#define SIGNATURE "signature"
#define DIGEST_KEY "sha-256"

enum { KEY_ID_LIMIT = 128, DIGEST_SIZE = sizeof DIGEST_KEY "=::" + HG_MAC_TEXT_SIZE };

static const char *const header_names[] = {ID, DIGEST, INPUT, SIGNATURE, NULL};

static const char *const component_names[] = {
    "@method", "@target-uri",  "@scheme",        "@authority", "@path", "@query", DIGEST,
    ID,        "content-type", "content-length", NULL,
};

static const struct hg_option components_option = {
    .name = "components",
    .type = HG_OPTION_CHOICE,
    .shape = HG_SHAPE_LIST,
    .choices = component_names,
    .fallback = "[\"@method\", \"@target-uri\", " DIGEST ", " ID "]",
    .help = "What a signature covers, in order; without " DIGEST ", the body is not signed.",
};
static const struct hg_option key_id_option = {
    .name = "key_id",
    .type = HG_OPTION_TEXT,
    .help = "The keyid of every signature, in place of its key's fingerprint; one secret signs.",
};

struct signer {
    struct hg_secret_keeper keeper;
    struct hg_signer_traits traits;
    const struct hg_value *components, *key_id;
    struct hg_line covered; /* the components, as Signature-Input lists them */
};

/* The headers of a request being signed. */
struct outgoing {
    struct hg_headers headers;
    const struct hg_signing *signing;
    char digest[DIGEST_SIZE], length[HG_DECIMAL_SIZE + 1];
};

static bool is_key_id(const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            return false;
    return *text && strlen(text) <= KEY_ID_LIMIT;
}

static bool list_components(struct signer *signer)
{
    const struct hg_host *host = signer->keeper.host;
    unsigned seen = 0;

    for (size_t i = 0; i < signer->components->count; i++) {
        const struct hg_value *component = signer->components->items[i];

        if (seen & 1U << component->integer) {
            host->fail(host, components_option.name, "holds \"%s\" twice", component->text);
            return false;
        }
        seen |= 1U << component->integer;
        hg_line_add(&signer->covered, hg_signing_text(i > 0 ? " \"" : "\""));
        hg_line_add(&signer->covered, hg_signing_text(component->text));
        hg_line_add(&signer->covered, hg_signing_text("\""));
    }
    if (!strstr(signer->covered.text, DIGEST))
        host->log(host, HG_LOG_WARNING, "the body is not signed, as components lacks " DIGEST);
    return true;
}

static void *open_signer(const struct hg_host *host)
{
    struct signer *signer = hg_allocate(sizeof *signer);

    signer->keeper.host = host;
    signer->components = host->option(host, components_option.name);
    signer->key_id = host->option(host, key_id_option.name);
    signer->traits = (struct hg_signer_traits){header_names, .single_signature = signer->key_id};
    if (signer->key_id && !is_key_id(signer->key_id->text))
        host->fail(host, key_id_option.name, "must be 1 to %d ASCII characters, with no \" or \\",
                   KEY_ID_LIMIT);
    else if (list_components(signer))
        return signer;
    free(signer);
    return NULL;
}

static const struct hg_signer_traits *traits(void *signer)
{
    return &((struct signer *)signer)->traits;
}

/* Returns the end of the text. */
static char *hash_body(struct hg_bytes body, char *base64)
{
    unsigned char hash[SHA256_DIGEST_LENGTH];

    SHA256(body.data, body.size, hash);
    return base64 + hg_encode(HG_ENCODING_BASE64, hash, sizeof hash, base64);
}

static const char *find_outgoing(struct hg_headers *headers, const char *name)
{
    const struct outgoing *outgoing = (struct outgoing *)headers;

    if (strcmp(name, DIGEST) == 0)
        return outgoing->digest;
    if (strcmp(name, ID) == 0)
        return outgoing->signing->message_id;
    return strcmp(name, "content-type") == 0 ? outgoing->signing->content_type : outgoing->length;
}

/* Adds one key's member to each of the two dictionaries. */
static bool add_signature(const struct signer *signer, const struct hg_signing *signing,
                          size_t index, const struct hg_request *request, struct hg_line *inputs,
                          struct hg_line *signatures)
{
    const struct hg_secret *key = signing->keys[index];
    char label[sizeof ", sig=" + HG_DECIMAL_SIZE], signature[HG_MAC_TEXT_SIZE];
    char input[2 * HG_LINE_LIMIT];
    struct hg_base base;

    snprintf(label, sizeof label, "%ssig%zu=", index > 0 ? ", " : "", index + 1);
    snprintf(input, sizeof input,
             "(%s);created=%" PRId64 ";keyid=\"%s\";alg=\"%s\";tag=\"webhook\"",
             signer->covered.text, signing->now_ms / 1000,
             signer->key_id ? signer->key_id->text : key->fingerprint,
             key->mac ? "hmac-sha256" : "ed25519");
    if (!hg_base_build(&base, request, hg_signing_text(input)) ||
        !hg_secret_sign(key, base.parts, base.count, signature))
        return false;
    hg_line_add(inputs, hg_signing_text(label));
    hg_line_add(inputs, hg_signing_text(input));
    hg_line_add(signatures, hg_signing_text(label));
    hg_line_add(signatures, hg_signing_text(":"));
    hg_line_add(signatures, hg_signing_text(signature));
    hg_line_add(signatures, hg_signing_text(":"));
    return true;
}

static bool sign(void *instance, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct signer *signer = instance;
    const struct hg_host *host = signer->keeper.host;
    struct outgoing outgoing = {.headers.find = find_outgoing, .signing = signing};
    struct hg_request request = {.host = host, .headers = &outgoing.headers};
    size_t count = signer->traits.single_signature ? 1 : signing->key_count;
    struct hg_line inputs, signatures;
    bool succeeded = true;

    stpcpy(hash_body(signing->body, stpcpy(outgoing.digest, DIGEST_KEY "=:")), ":");
    snprintf(outgoing.length, sizeof outgoing.length, "%zu", signing->body.size);
    headers->add(headers, ID, signing->message_id);
    headers->add(headers, DIGEST, outgoing.digest);
    inputs.length = signatures.length = 0;
    hg_request_locate(&request, signing->target);
    for (size_t i = 0; succeeded && i < count; i++)
        succeeded = add_signature(signer, signing, i, &request, &inputs, &signatures);
    free(request.uri);
    return succeeded && hg_line_send(&inputs, host, headers, INPUT) &&
           hg_line_send(&signatures, host, headers, SIGNATURE);
}

static bool check_digest(const struct hg_request *request, struct hg_bytes body)
{
    const char *header = hg_signing_need(request->host, request->headers, DIGEST);
    char expected[HG_MAC_TEXT_SIZE];

    if (!header)
        return false;
    hash_body(body, expected);
    if (hg_mac_matches(expected, hg_dictionary_base64(hg_dictionary_find(
                                     hg_signing_text(header), ',', hg_signing_text(DIGEST_KEY)))))
        return true;
    request->host->fail(request->host, NULL, "the body is not the one in Content-Digest");
    return false;
}

static bool verify_member(const struct signer *signer, const struct hg_signing *signing,
                          const struct hg_request *request, struct hg_bytes input,
                          struct hg_bytes claimed)
{
    const struct hg_host *host = request->host;
    struct hg_bytes created = hg_dictionary_find(input, ';', hg_signing_text("created"));
    struct hg_base base;

    if (!hg_base_build(&base, request, input) ||
        !hg_signing_check_time(host, created, 1000, signing->now_ms))
        return false;
    for (size_t i = 0; i < signer->components->count; i++) {
        const char *name = signer->components->items[i]->text;

        if (!hg_base_covers(&base, name)) {
            host->fail(host, NULL, "the signature does not cover %s", name);
            return false;
        }
    }
    for (size_t i = 0; i < signing->key_count; i++)
        if (hg_secret_verify(signing->keys[i], base.parts, base.count, claimed))
            return !hg_base_covers(&base, DIGEST) || check_digest(request, signing->body);
    host->fail(host, NULL, "no signature matches the secret");
    return false;
}

static bool verify(void *instance, const struct hg_signing *signing, struct hg_headers *headers)
{
    const struct signer *signer = instance;
    struct hg_request request = {.host = signer->keeper.host, .headers = headers};
    const char *inputs = hg_signing_need(request.host, headers, INPUT);
    const char *signatures = inputs ? hg_signing_need(request.host, headers, SIGNATURE) : NULL;
    bool verified = false;

    if (!signatures)
        return false;
    request.host->fail(request.host, NULL, "the header " INPUT " is empty");
    hg_request_locate(&request, signing->target);
    for (struct hg_bytes rest = {inputs, strnlen(inputs, HG_LINE_LIMIT)}, label, input;
         !verified && hg_dictionary_next(&rest, ',', &label, &input);) {
        struct hg_bytes claimed = hg_dictionary_find(hg_signing_text(signatures), ',', label);

        verified = verify_member(signer, signing, &request, input, hg_dictionary_base64(claimed));
    }
    free(request.uri);
    return verified;
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_option *const options[] = {&components_option, &key_id_option,
                                                      &hg_secret_type_option, NULL};
    static const struct hg_signer_operations operations = {
        HG_SECRET_OPERATIONS,
        .traits = traits,
        .sign = sign,
        .verify = verify,
    };
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_SIGNER,
        .name = "rfc9421",
        .summary = "Signs with HTTP Message Signatures (RFC 9421): HMAC-SHA256 or Ed25519.",
        .options = options,
        .open = open_signer,
        .close = free,
        .operations = &operations,
        .operations_size = sizeof operations,
    };

    return &plugin;
}
