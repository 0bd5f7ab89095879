/*
 * Each rule is an exchange between two instances, as in life: one signs with secrets that it made,
 * and the other verifies, knowing only what a receiver would.
 */
#include "kit/checks.h"

#include "base/clock.h"
#include "host/signer.h"

#include <string.h>
#include <strings.h>

enum { OLD, NEW, STRANGER, SECRETS };
enum { LARGE_BODY = 1 << 20 };

#define BODY "{\"amount\":10.50,\"city\":\"São Paulo\"}\0\xff\r\n after a NUL"
#define URL "https://receiver.example/hook?a=1"

struct header {
    const char *name, *value;
};

struct exchange {
    struct hg_headers headers; /* over `sent` */
    struct header *sent;
    size_t sent_count;

    struct hg_signer *sender, *receiver;
    char secrets[SECRETS][HG_SECRET_SIZE];
    void *keys[SECRETS], *receivers_keys[SECRETS];
    struct hg_bytes body;
    int64_t now_ms;
    struct hg_arena arena;
    struct hg_error *error;
};

static void add_header(struct hg_headers *headers, const char *name, const char *value)
{
    struct exchange *exchange = HG_CONTAINER(headers, struct exchange, headers);
    struct hg_arena *arena = &exchange->arena;

    exchange->sent =
        hg_arena_extend(arena, exchange->sent, exchange->sent_count, sizeof *exchange->sent);
    exchange->sent[exchange->sent_count++] =
        (struct header){hg_arena_text(arena, name), hg_arena_text(arena, value)};
}

static const char *find_header(struct hg_headers *headers, const char *name)
{
    const struct exchange *exchange = HG_CONTAINER(headers, struct exchange, headers);

    for (size_t i = 0; i < exchange->sent_count; i++)
        if (strcasecmp(exchange->sent[i].name, name) == 0)
            return exchange->sent[i].value;
    return NULL;
}

static bool make_keys(struct exchange *exchange, size_t index)
{
    struct hg_error *error = exchange->error;
    char *secret = exchange->secrets[index], shown[HG_SECRET_SIZE];

    if (!hg_signer_make_secret(exchange->sender, secret, error))
        return hg_fail(error, "make_secret() failed: %s", error->text);
    exchange->keys[index] = hg_signer_open_key(exchange->sender, secret, error);
    if (exchange->keys[index] && hg_signer_receivers_key(exchange->sender, secret, shown, error))
        exchange->receivers_keys[index] =
            hg_signer_open_receivers_key(exchange->receiver, shown, error);
    return exchange->receivers_keys[index] ||
           hg_fail(error, "a secret that it made was refused: %s", error->text);
}

static bool stage(bool (*rule)(struct exchange *), const struct hg_binding *binding,
                  struct hg_error *error)
{
    struct exchange exchange = {
        .headers = {add_header, find_header},
        .body = {BODY, sizeof BODY - 1},
        .now_ms = hg_clock_now(),
        .error = error,
    };
    bool holds = (exchange.sender = hg_signer_open(binding, error)) &&
                 (exchange.receiver = hg_signer_open(binding, error));

    for (size_t i = 0; holds && i < SECRETS; i++)
        holds = make_keys(&exchange, i);
    holds = holds && rule(&exchange);
    for (size_t i = 0; i < SECRETS && exchange.keys[i]; i++) {
        hg_signer_close_key(exchange.sender, exchange.keys[i]);
        hg_signer_close_key(exchange.receiver, exchange.receivers_keys[i]);
    }
    hg_signer_close(exchange.sender);
    hg_signer_close(exchange.receiver);
    hg_arena_clear(&exchange.arena);
    return holds;
}

/* Begins the definition of a rule that is given a staged exchange. */
#define RULE(name)                                                             \
    static bool name##_in(struct exchange *exchange);                          \
    static bool name(const struct hg_binding *binding, struct hg_error *error) \
    {                                                                          \
        return stage(name##_in, binding, error);                               \
    }                                                                          \
    static bool name##_in(struct exchange *exchange)

/* With the first `count` secrets live. */
static bool sign(struct exchange *exchange, size_t count)
{
    struct hg_signing signing = {
        .message_id = "0195a8f2-7c3e-7b10-9d4e-5f6a7b8c9d0e",
        .event_type = "charge.paid",
        .application_id = "app_kit",
        .endpoint_id = "ep_kit",
        .attempt = 1,
        .now_ms = exchange->now_ms,
        .url = URL,
        .body = exchange->body,
        .keys = exchange->keys,
        .key_count = count,
        .target = URL,
        .content_type = "application/json",
    };

    exchange->sent = NULL;
    exchange->sent_count = 0;
    add_header(&exchange->headers, "content-type", signing.content_type);
    add_header(&exchange->headers, "content-length",
               hg_arena_format(&exchange->arena, "%zu", signing.body.size));
    return hg_signer_sign(exchange->sender, &signing, &exchange->headers, exchange->error) ||
           hg_fail(exchange->error, "sign() failed: %s", exchange->error->text);
}

static bool verifies(struct exchange *exchange, size_t first, size_t count)
{
    struct hg_signing signing = {
        "",
        "",
        "",
        "",
        .now_ms = exchange->now_ms,
        .url = URL,
        .body = exchange->body,
        .keys = &exchange->receivers_keys[first],
        .key_count = count,
        .target = URL,
        .content_type = "",
    };

    return hg_signer_verify(exchange->receiver, &signing, &exchange->headers, exchange->error);
}

static bool accepts(struct exchange *exchange, size_t first, size_t count, const char *what)
{
    return verifies(exchange, first, count) ||
           hg_fail(exchange->error, "verify() refused %s: %s", what, exchange->error->text);
}

static bool refuses(struct exchange *exchange, size_t key, const char *what)
{
    if (verifies(exchange, key, 1))
        return hg_fail(exchange->error, "verify() accepted %s", what);
    return !hg_instance_is_blamed(exchange->error);
}

RULE(makes_secrets)
{
    return strcmp(exchange->secrets[OLD], exchange->secrets[NEW]) != 0 ||
           hg_fail(exchange->error, "make_secret() made the same secret twice");
}

RULE(refuses_bad_secrets)
{
    char longest[HG_SECRET_SIZE] = "";
    const char *const secrets[] = {"", "\x01 not \xff a secret %s%n\r\n", "whsec_!!!!!!!!!!!!!!!",
                                   memset(longest, 'A', sizeof longest - 1)};
    struct hg_error *error = exchange->error;

    for (size_t i = 0; i < HG_COUNT(secrets); i++) {
        void *key = hg_signer_open_key(exchange->sender, secrets[i], error);

        hg_signer_close_key(exchange->sender, key);
        if (key && !*secrets[i])
            return hg_fail(error, "open_key() accepted an empty secret");
        if (!key && hg_instance_is_blamed(error))
            return false;
        if (!key && *secrets[i] && strstr(error->text, secrets[i]))
            return hg_fail(error, "open_key() put the secret in its error");
    }
    return true;
}

RULE(sends_sound_headers)
{
    return sign(exchange, 1) && sign(exchange, SECRETS);
}

RULE(verifies_its_own)
{
    const struct hg_bytes bodies[] = {
        exchange->body, {"", 0}, {hg_arena_allocate(&exchange->arena, LARGE_BODY), LARGE_BODY}};

    for (size_t i = 0; i < HG_COUNT(bodies); i++) {
        exchange->body = bodies[i];
        if (!sign(exchange, 1) ||
            !accepts(exchange, OLD, 1,
                     hg_arena_format(&exchange->arena, "a body of %zu bytes", bodies[i].size)))
            return false;
    }
    return true;
}

RULE(covers_the_body)
{
    char body[] = BODY;

    exchange->body.data = body;
    if (!sign(exchange, 1))
        return false;
    for (size_t i = 0; i < exchange->body.size; i++) {
        body[i] ^= 1;
        if (!refuses(exchange, OLD, hg_arena_format(&exchange->arena, "a change to byte %zu", i)))
            return false;
        body[i] ^= 1;
    }
    exchange->body.size++;
    return refuses(exchange, OLD, "a body with a NUL added");
}

RULE(needs_the_secret)
{
    return sign(exchange, 2) && refuses(exchange, STRANGER, "a request signed with other secrets");
}

RULE(needs_the_headers)
{
    if (!sign(exchange, 1))
        return false;
    for (size_t i = 0; i < exchange->sent_count; i++)
        exchange->sent[i].value = "";
    if (!refuses(exchange, OLD, "empty headers"))
        return false;
    exchange->sent_count = 0;
    return refuses(exchange, OLD, "a request with no headers");
}

RULE(rotates)
{
    if (!sign(exchange, 2) || !accepts(exchange, OLD, 1, "the older of two live secrets"))
        return false;
    if (hg_signer_traits(exchange->sender)->single_signature
            ? !refuses(exchange, NEW, "the newer secret, though the traits say single_signature")
            : !accepts(exchange, NEW, 1, "the newer of two live secrets"))
        return false;

    /* The receiver holds two keys, and only its second signed. */
    void *old = exchange->keys[OLD];

    exchange->keys[OLD] = exchange->keys[NEW];

    bool is_signed = sign(exchange, 1);

    exchange->keys[OLD] = old;
    return is_signed && accepts(exchange, OLD, 2, "a request signed with the second of its keys");
}

const struct hg_check hg_signer_checks[] = {
    {"make_secret() makes a new secret each time, which open_key() accepts", makes_secrets},
    {"open_key() refuses a bad secret with a reason that does not repeat it", refuses_bad_secrets},
    {"sign() adds only declared headers, with no line break", sends_sound_headers},
    {"what one instance signs, another verifies", verifies_its_own},
    {"an altered body does not verify", covers_the_body},
    {"another secret does not verify", needs_the_secret},
    {"a request without its signature does not verify", needs_the_headers},
    {"during a rotation, the secrets sign as the traits say", rotates},
    {0},
};
