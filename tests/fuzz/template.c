/*
 * The input's lines are an HMAC scheme: the template that is signed, two headers' templates, the
 * separator, and a body. Where they make no scheme, they are the headers of a forged request.
 */
#include "setup.h"
#include "target.h"

#include "base/header.h"
#include "base/json.h"
#include "base/text.h"

#include <ctype.h>
#include <openssl/hmac.h>
#include <string.h>
#include <strings.h>

enum line { SIGNED, FIRST, SECOND, SEPARATOR, BODY, LINES };

#define OPENING "api: {token: '${SET}'}\ndefault_profile: p\nprofiles:\n"
#define RETRY "retry: {plugin: exponential}"

static const char *const secrets[] = {"whsec_b2xkZXIgc2VjcmV0IG9mIDI0IGJ5dGVz",
                                      "whsec_bmV3ZXIgc2VjcmV0IG9mIDI0IGJ5dGVz"};

/* A request with these values, and the signer's own headers. */
struct request {
    struct hg_headers headers;
    struct hg_arena *arena;
    struct hg_signer *signer;
    void *keys[HG_COUNT(secrets)];
    struct hg_signing signing;
    const char *values[LINES];
};

static const char **value_of(struct hg_headers *headers, const char *name)
{
    struct request *request = HG_CONTAINER(headers, struct request, headers);
    const char *const *names = hg_signer_traits(request->signer)->header_names;
    size_t i = 0;

    while (names[i] && strcasecmp(names[i], name) != 0)
        i++;
    return &request->values[i];
}

static void add_header(struct hg_headers *headers, const char *name, const char *value)
{
    *value_of(headers, name) =
        hg_arena_text(HG_CONTAINER(headers, struct request, headers)->arena, value);
}

static const char *find_header(struct hg_headers *headers, const char *name)
{
    return *value_of(headers, name);
}

static void begin(struct request *request, struct hg_arena *arena, struct hg_signer *signer,
                  const char *body)
{
    *request = (struct request){
        .headers = {add_header, find_header},
        .arena = arena,
        .signer = signer,
        .signing = {"m", "t", "a", "e", 3, 1700000000123, "u", bytes_of(body), request->keys,
                    HG_COUNT(secrets), "https://a.test/", "application/json"},
    };
    for (size_t i = 0; i < HG_COUNT(secrets); i++) {
        request->keys[i] = hg_signer_open_key(signer, secrets[i], &(struct hg_error){0});
        CHECK(request->keys[i]);
    }
}

static void end(struct request *request)
{
    for (size_t i = 0; i < HG_COUNT(secrets); i++)
        hg_signer_close_key(request->signer, request->keys[i]);
}

static bool verifies(struct request *request)
{
    struct hg_error error = {0};
    bool verified = hg_signer_verify(request->signer, &request->signing, &request->headers, &error);

    CHECK(verified || *error.text);
    hg_error_clear(&error);
    return verified;
}

/* A template filled in by plain search and replacement. */
static const char *fill(struct hg_arena *arena, const char *template, const char *body,
                        const char *signature)
{
    const char *const pairs[][2] = {
        {"{{", "{"},
        {"}}", "}"},
        {"{id}", "m"},
        {"{type}", "t"},
        {"{application}", "a"},
        {"{endpoint}", "e"},
        {"{attempt}", "3"},
        {"{timestamp}", "1700000000"},
        {"{timestamp_ms}", "1700000000123"},
        {"{url}", "u"},
        {"{body}", body},
        {"{signature}", signature},
    };
    struct hg_buffer out = {0};

    while (*template) {
        size_t i = 0;

        while (i < HG_COUNT(pairs) && !hg_text_after(template, pairs[i][0]))
            i++;
        if (i < HG_COUNT(pairs)) {
            hg_buffer_add_text(&out, pairs[i][1]);
            template += strlen(pairs[i][0]);
        } else {
            CHECK(*template != '{' && *template != '}');
            hg_buffer_add(&out, template ++, 1);
        }
    }

    const char *filled = hg_arena_text(arena, out.data ? out.data : "");
    hg_buffer_clear(&out);
    return filled;
}

static const char *hmac(struct hg_arena *arena, const char *secret, const char *text)
{
    unsigned char digest[32];
    char *hex = hg_arena_allocate(arena, 2 * sizeof digest + 1);

    CHECK(HMAC(EVP_sha256(), secret, (int)strlen(secret), (const void *)text, strlen(text), digest,
               NULL));
    hg_text_hex(hex, digest, sizeof digest);
    return hex;
}

/* Whether no value can be mistaken for the text after it, nor that text for a separator. */
static bool is_plain(const char *header, const char *separator)
{
    for (const char *at = header; (at = strchr(at, '}'));)
        if (isalnum((unsigned char)*++at) || (*at && *at == *separator && strchr(at, '{')))
            return false;
    return true;
}

static void check_verdict(struct request *request, const char *const *lines)
{
    struct hg_error error = {0};

    if (!hg_signer_verify(request->signer, &request->signing, &request->headers, &error))
        CHECK(strstr(error.text, "no header carries it") ||
              !is_plain(lines[FIRST], lines[SEPARATOR]) ||
              !is_plain(lines[SECOND], lines[SEPARATOR]));
    hg_error_clear(&error);
    request->signing.body = bytes_of(hg_arena_format(request->arena, "%s ", lines[BODY]));
    CHECK(!verifies(request));
}

static void check_scheme(struct hg_arena *arena, struct hg_signer *signer, const char *const *lines)
{
    const char *text = fill(arena, lines[SIGNED], lines[BODY], "");
    const char *signatures = hmac(arena, secrets[0], text);
    struct hg_error error = {0};
    struct request request;

    if (*lines[SEPARATOR])
        signatures = hg_arena_format(arena, "%s%s%s", signatures, lines[SEPARATOR],
                                     hmac(arena, secrets[1], text));

    const char *first = fill(arena, lines[FIRST], "", signatures);
    const char *second = fill(arena, lines[SECOND], "", signatures);

    begin(&request, arena, signer, lines[BODY]);
    if (hg_signer_sign(signer, &request.signing, &request.headers, &error)) {
        CHECK(hg_text_equal(request.values[0], first) && hg_text_equal(request.values[1], second));
        check_verdict(&request, lines);
    } else {
        CHECK(hg_header_check_value(first) || hg_header_check_value(second));
    }
    hg_error_clear(&error);
    end(&request);
}

/* Nobody has signed with these secrets, so every signer must refuse. */
static void check_forgery(struct hg_arena *arena, const char *const *lines)
{
    static const char file[] =
        OPENING "  p: {" RETRY ", signer: {plugin: standard-webhooks}}\n"
                "  q: {" RETRY ", signer: {plugin: rfc9421}}\n"
                "  r: {" RETRY ", signer: {plugin: hmac, sign: '{timestamp}.{body}',\n"
                "      separator: ',v1=', headers: {A: 't={timestamp},v1={signature}'}}}\n";
    static struct setup setup;

    if (!setup.profiles) {
        setup = setup_read(&(struct hg_bytes){file, strlen(file)}, 1);
        CHECK(setup_open(&setup));
    }
    for (size_t i = 0; i < setup.profiles->count; i++) {
        struct request request;

        begin(&request, arena, setup.profiles->items[i].signer, "");
        memcpy(request.values, lines, sizeof request.values);
        CHECK(!verifies(&request));
        end(&request);
    }
}

/* In ASCII, and with no variable, a JSON string means the same in YAML. */
static const char *quote(struct hg_arena *arena, const char *text)
{
    cJSON *string = cJSON_CreateStringReference(text);
    const char *quoted = hg_json_print(arena, string).data;

    cJSON_Delete(string);
    return quoted;
}

static bool check(const char *input, size_t size)
{
    struct hg_arena arena = {0};
    char *rest = hg_arena_copy(&arena, input, size);
    const char *lines[LINES];

    for (char *at = rest; *at; at++)
        if (*at == '$' || !isascii((unsigned char)*at))
            *at = '*';
    for (size_t i = 0; i < LINES; i++)
        lines[i] = rest ? strsep(&rest, "\n") : "";

    struct hg_bytes file = bytes_of(hg_arena_format(
        &arena,
        OPENING "  p: {" RETRY ", signer: {plugin: hmac, sign: %s,\n"
                "      headers: {A: %s, B: %s}, separator: %s}}\n",
        quote(&arena, lines[SIGNED]), quote(&arena, lines[FIRST]), quote(&arena, lines[SECOND]),
        *lines[SEPARATOR] ? quote(&arena, lines[SEPARATOR]) : "null"));
    struct setup setup = setup_read(&file, 1);
    bool opened = setup_open(&setup);

    if (opened)
        check_scheme(&arena, setup.profiles->standard->signer, lines);
    else
        check_forgery(&arena, lines);
    setup_clear(&setup);
    hg_arena_clear(&arena);
    return opened;
}

static const char rfc_9421_headers[] =
    "sha-256=:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=:\n"
    "sig=(\"@method\" \"@target-uri\" \"content-digest\");created=1700000000;"
    "keyid=\"k\";alg=\"hmac-sha256\"\nsig=:c2lnbmF0dXJl:";

const struct target template_target = {
    .name = "template",
    .check = check,
    .seeds = TEXTS("{timestamp}.{body}\nt={timestamp},v1={signature}\n{id}\n,v1=\n{\"a\":1}",
                   "{{{id}}}{url}{attempt}{body}\n{id}/{attempt};\nsha256={signature}\n\nbody",
                   "{timestamp_ms}:{body}\n{signature}\n{type} {timestamp_ms} {endpoint}\n \n",
                   "m\n1700000000\nv1,c2lnbmF0dXJl v1a,c2lnbmF0dXJl", "t=1700000000,v1=00,v1=ff",
                   rfc_9421_headers),
    .words = TEXTS("{", "}", "{{", "}}", "{id}", "{type}", "{application}", "{endpoint}",
                   "{attempt}", "{timestamp}", "{timestamp_ms}", "{url}", "{body}", "{signature}",
                   "\n", "\r", "\t", ",", ";", "=", "\"", "\\", "(", ")", "99999999999999999999"),
    .quick_runs = 8000,
};
