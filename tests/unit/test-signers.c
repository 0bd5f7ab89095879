/*
 * The GitHub, Slack, Standard Webhooks and RFC 9421 signatures here are those that their makers
 * publish. The others were computed with Python's hmac module.
 */
#include "configured.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define OLD_SECRET "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
#define NEW_SECRET "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
#define OLD_V1 "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
#define NEW_V1 "v1,O4Gjv1HqPqsMrjmczoggs/sWA8gZD0VyHG+fLh4+ktI="
#define OLD_HEX "2e37df5d4a028c51a7f3133d64ae1e300d2c2c900f1b1d49d4369ad2530f8964"
#define NEW_HEX "8dbc842b6599c1be049900723cebba01cdec937f060d8d59fd18e8efade1dbb7"

#define STANDARD "{plugin: standard-webhooks}"
#define STRIPE                                                      \
    "{plugin: hmac, sign: '{timestamp}.{body}', separator: ',v1='," \
    " headers: {Stripe-Signature: 't={timestamp},v1={signature}'}}"
#define STANDARD_BY_TEMPLATE                                                              \
    "{plugin: hmac, sign: '{id}.{timestamp}.{body}', key: base64, encoding: base64,"      \
    " separator: ' v1,', headers: {webhook-id: '{id}', webhook-timestamp: '{timestamp}'," \
    " webhook-signature: 'v1,{signature}'}}"

#define RFC_9421 "{plugin: rfc9421}"
#define PRIVATE_KEY               \
    "whsk_6Xb/dCcHpPea21PS1N9VY/" \
    "NZW723CEc77N4rJCubMbfVKIDij2HKpMKkioLlX0dRqSKJp4AJ6p9lMicMFs6Kvg=="
#define PUBLIC_KEY "whpk_1SiA4o9hyqTCpIqC5V9HUakiiaeACeqfZTInDBbOir4="
#define V1A \
    "v1a,hnO3f9T8Ytu9HwrXslvumlUpqtNVqkhqw/enGzPCXe5BdqzCInXqYXFymVJaA7AZdpXwVLPo3mNl8EM+m7TBAg=="

enum { MOST_HEADERS = 5, MOST_KEYS = 100, VALUE_SIZE = 512 };

static const char *const rotating_signers[] = {STANDARD, STANDARD_BY_TEMPLATE, STRIPE};

static struct hg_signing request;
static struct {
    char name[64], value[VALUE_SIZE];
} sent[MOST_HEADERS];
static size_t sent_count;

static void add_header(struct hg_headers *headers, const char *name, const char *value)
{
    (void)headers;
    assert_true(sent_count < MOST_HEADERS);
    snprintf(sent[sent_count].name, sizeof sent->name, "%s", name);
    snprintf(sent[sent_count++].value, sizeof sent->value, "%s", value);
}

static const char *find_header(struct hg_headers *headers, const char *name)
{
    (void)headers;
    for (size_t i = 0; i < sent_count; i++)
        if (strcasecmp(sent[i].name, name) == 0)
            return sent[i].value;
    return NULL;
}

static void set_body(const char *body)
{
    request.body = (struct hg_bytes){body, strlen(body)};
}

static void start_request(void)
{
    request = (struct hg_signing){.message_id = "msg_p5jXN8AQM9LWM0D4loKWxJek",
                                  .event_type = "charge.paid",
                                  .application_id = "app",
                                  .endpoint_id = "ep",
                                  .attempt = 3,
                                  .now_ms = 1614265330999,
                                  .url = "https://example.com/h?a=1",
                                  .target = "https://example.com:443/h?a=1",
                                  .content_type = "application/json"};
    set_body("{\"test\": 2432232314}");
}

static void use(const char *signer)
{
    assert_works(try_plugin("signer", signer));
    start_request();
}

static void use_file(const char *file)
{
    assert_works(try_profiles(TEXTS(file), NULL));
    start_request();
}

/* Twice, since a prepared key must come out of one signature fit for the next. */
static bool run(bool signs, struct hg_signing signing, const char *const *secrets)
{
    struct hg_signer *signer = configured.profile->signer;
    struct hg_headers headers = {add_header, find_header};
    void *keys[MOST_KEYS];
    bool succeeded = true;

    signing.keys = keys;
    for (; succeeded && *secrets; secrets++) {
        keys[signing.key_count] = (signs ? hg_signer_open_key : hg_signer_open_receivers_key)(
            signer, *secrets, &configured.error);
        succeeded = keys[signing.key_count++] != NULL;
    }
    for (int round = 0; succeeded && round < 2; round++) {
        sent_count = signs ? 0 : sent_count;
        succeeded = (signs ? hg_signer_sign : hg_signer_verify)(signer, &signing, &headers,
                                                                &configured.error);
    }
    while (signing.key_count > 0)
        hg_signer_close_key(signer, keys[--signing.key_count]);
    return succeeded;
}

static bool sign(const char *const *secrets)
{
    return run(true, request, secrets);
}

static bool verify(const char *const *secrets)
{
    struct hg_signing received = {"",
                                  "",
                                  "",
                                  "",
                                  .now_ms = request.now_ms,
                                  .url = request.url,
                                  .target = request.target,
                                  .body = request.body};

    return run(false, received, secrets);
}

/* `expected` is names and values in turn. */
static void assert_signs(const char *const *secrets, const char *const *expected)
{
    size_t count = 0;

    assert_works(sign(secrets));
    for (; *expected; count++, expected += 2) {
        assert_string_equal(sent[count].name, expected[0]);
        assert_string_equal(sent[count].value, expected[1]);
    }
    assert_int_equal(sent_count, count);
    assert_works(verify(secrets));
}

static void standard_webhooks_signs_with_every_secret_oldest_first(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        use(i == 0 ? STANDARD : STANDARD_BY_TEMPLATE);
        assert_signs(TEXTS(OLD_SECRET, NEW_SECRET),
                     TEXTS("webhook-id", request.message_id, "webhook-timestamp", "1614265330",
                           "webhook-signature", (OLD_V1 " " NEW_V1)));
        assert_false(hg_signer_traits(configured.profile->signer)->single_signature);
    }
}

static void standard_webhooks_signs_v1a_with_a_private_key(void **state)
{
    char shown[HG_SECRET_SIZE];

    (void)state;
    use(STANDARD);
    assert_signs(TEXTS(OLD_SECRET, PRIVATE_KEY),
                 TEXTS("webhook-id", request.message_id, "webhook-timestamp", "1614265330",
                       "webhook-signature", (OLD_V1 " " V1A)));
    assert_works(
        hg_signer_receivers_key(configured.profile->signer, PRIVATE_KEY, shown, &configured.error));
    assert_string_equal(shown, PUBLIC_KEY);
    assert_works(verify(TEXTS(PUBLIC_KEY)));
    set_body("{}");
    assert_refused(verify(TEXTS(PUBLIC_KEY)), "no signature matches");
}

static void only_a_whole_and_matching_private_key_signs(void **state)
{
    char mismatched[] = PRIVATE_KEY;

    (void)state;
    use(STANDARD);
    mismatched[60] = 'A';
    assert_refused(sign(TEXTS(mismatched)), "followed by its own public key");
    assert_refused(sign(TEXTS("whsk_AAAA")), "seed of 32 bytes");
    assert_refused(sign(TEXTS(PUBLIC_KEY)), "a private Ed25519 key");
    assert_refused(verify(TEXTS("whpk_AAAA")), "the base64 of 32 bytes");
}

/* The request of the RFC's appendix B.2. */
static void receive_rfc_example(const char *input, const char *signature)
{
    request.now_ms = 1618884473000;
    request.target = "https://example.com:443/foo?param=Value&Pet=dog";
    sent_count = 0;
    add_header(NULL, "Date", "Tue, 20 Apr 2021 02:07:55 GMT");
    add_header(NULL, "Content-Type", "application/json");
    add_header(NULL, "Content-Length", "18");
    add_header(NULL, "Signature-Input", input);
    add_header(NULL, "Signature", signature);
}

static void rfc_9421_verifies_the_examples_of_the_rfc(void **state)
{
    const char *shared =
        "whsec_uzvJfB4u3N0Jy4T7NZ75MDVcr8zSTInedJtkgcu46YW4XByzNJjxBdtjUkdJPBtbmHhI"
        "Di6pcl8jsasjlTMtDQ==";
    const char *seed = "whsk_n4Ni+HpISpVObnQMW0wOhCKROaIKqKtW/2ZYb2p9KcU=";

    (void)state;
    use("{plugin: rfc9421, components: ['@authority']}");
    receive_rfc_example("sig-b25=(\"date\" \"@authority\" \"content-type\");created=1618884473;"
                        "keyid=\"test-shared-secret\"",
                        "sig-b25=:pxcQw6G3AjtMBQjwo8XzkZf/bws5LelbaMk5rGIGtE8=:");
    assert_works(verify(TEXTS(shared)));
    assert_refused(verify(TEXTS(seed)), "no signature matches");

    for (int strict = 0; strict < 2; strict++) {
        receive_rfc_example(
            "other=();tag=\"a, sig-b26=\\\"\", sig-b26=(\"date\" \"@method\" \"@path\" "
            "\"@authority\" "
            "\"content-type\" \"content-length\");created=1618884473;keyid=\"test-key-ed25519\"",
            "sig-b26=:"
            "wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4A0w6vuQv5lIp5"
            "WPpBKRCw==:");
        if (strict)
            assert_refused(verify(TEXTS(seed)), "does not cover @target-uri");
        else
            assert_works(verify(TEXTS(seed)));
        use(RFC_9421);
    }
}

static void rfc_9421_binds_the_body_the_url_and_the_time(void **state)
{
    (void)state;
    use(RFC_9421);
    set_body("{\"hello\": \"world\"}\n");
    assert_works(sign(TEXTS(OLD_SECRET, PRIVATE_KEY)));
    assert_string_equal(find_header(NULL, "Content-Digest"),
                        "sha-256=:RK/0qy18MlBSVnWgjwz6lZEWjP/lF5HF9bvEF8FabDg=:");
    request.target = "https://example.com/h?a=1";
    assert_works(verify(TEXTS(OLD_SECRET)));
    assert_works(verify(TEXTS(PUBLIC_KEY)));
    set_body("{}");
    assert_refused(verify(TEXTS(PUBLIC_KEY)), "not the one in Content-Digest");
    request.target = "https://example.com/h?a=2";
    assert_refused(verify(TEXTS(PUBLIC_KEY)), "no signature matches");
    request.now_ms += 6 * HG_MINUTE;
    assert_refused(verify(TEXTS(PUBLIC_KEY)), "in the past");
}

static void rfc_9421_refuses_malformed_input(void **state)
{
    static const char *const inputs[][2] = {
        {"", "is empty"},
        {"s", "plain components"},
        {"s=(\"date\"", "plain components"},
        {"s=(\")", "plain components"},
        {"s=(date)", "plain components"},
        {"s=(\"date\";sf)", "plain components"},
        {"s=(\"date\" \"date\")", "plain components"},
        {"s=(\"absent\")", "absent is missing"},
        {"s=()", "not a Unix time"},
        {"s=();created=1618884473", "no signature matches"},
    };

    (void)state;
    use("{plugin: rfc9421, components: []}");
    for (size_t i = 0; i < HG_COUNT(inputs); i++) {
        receive_rfc_example(inputs[i][0], "s=:");
        assert_refused(verify(TEXTS(OLD_SECRET, PUBLIC_KEY)), inputs[i][1]);
    }
    assert_refused(try_plugin("signer", "{plugin: rfc9421, key_id: 'a\"b'}"), "ASCII characters");
    assert_refused(try_plugin("signer", "{plugin: rfc9421, components: ['@path', '@path']}"),
                   "twice");
}

static void a55_signs_with_the_whole_of_the_oldest_secret(void **state)
{
    (void)state;
    use_file(SHIPPED("a55"));
    assert_signs(TEXTS(OLD_SECRET, NEW_SECRET), TEXTS("X-Webhook-Signature", ("sha256=" OLD_HEX),
                                                      "X-Webhook-Timestamp", "1614265330"));
    assert_true(hg_signer_traits(configured.profile->signer)->single_signature);
    assert_refused(verify(TEXTS(NEW_SECRET)), "no signature matches");
}

static void stripe_is_only_configuration(void **state)
{
    (void)state;
    use(STRIPE);
    assert_signs(TEXTS(OLD_SECRET, NEW_SECRET),
                 TEXTS("Stripe-Signature", "t=1614265330,v1=" OLD_HEX ",v1=" NEW_HEX));
}

static void github_is_only_configuration(void **state)
{
    (void)state;
    use_file(SHIPPED("schemes/github"));
    set_body("Hello, World!");
    assert_signs(TEXTS("It's a Secret to Everybody"),
                 TEXTS("X-Hub-Signature-256",
                       "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
                       "X-GitHub-Delivery", request.message_id, "X-GitHub-Event", "charge.paid"));
}

static void slack_is_only_configuration(void **state)
{
    (void)state;
    use_file(SHIPPED("schemes/slack"));
    request.now_ms = 1531420618000;
    set_body("token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id="
             "G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2F"
             "webhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2F"
             "T1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015."
             "47445629121.803a0bc887a14d10d2c447fce8b6703c");
    assert_signs(TEXTS("8f742231b10e8888abcd99yyyzzz85a5"),
                 TEXTS("X-Slack-Signature",
                       "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503",
                       "X-Slack-Request-Timestamp", "1531420618"));
}

static void shopify_is_only_configuration(void **state)
{
    (void)state;
    use_file(SHIPPED("schemes/shopify"));
    assert_signs(TEXTS(OLD_SECRET),
                 TEXTS("X-Shopify-Hmac-Sha256", "gOyKic480iEzoQZsrstNBP6nRnZXyFFNcX7ELDilyUw=",
                       "X-Shopify-Webhook-Id", request.message_id, "X-Shopify-Topic", "charge.paid",
                       "X-Shopify-Shop-Domain", "app", "X-Shopify-API-Version", "2025-01"));
}

static void every_placeholder_is_signed_and_read_back(void **state)
{
    const char *signature =
        "eNLy4n-LTqQnjtwb8RLOBXU9xE-Jw438AahVWx5UxxJVO6NMd3fpbN3oNYg35ngqlaPr3QsgqHpj6w9lOKAO8g";

    (void)state;
    use("{plugin: hmac, digest: sha512, encoding: base64url, key: hex, secret_prefix: k_,"
        " sign: '{{{type}}} {application} {endpoint} {attempt} {timestamp_ms} {url} {body}',"
        " headers: {A: '{application}/{endpoint} #{attempt} {type}.', B: '{timestamp_ms}',"
        " C: '{signature}'}}");
    assert_signs(TEXTS("k_00Ff10"),
                 TEXTS("A", "app/ep #3 charge.paid.", "B", "1614265330999", "C", signature));
}

static void either_secret_of_a_rotation_verifies(void **state)
{
    (void)state;
    for (size_t i = 0; i < HG_COUNT(rotating_signers); i++) {
        use(rotating_signers[i]);
        assert_works(sign(TEXTS(OLD_SECRET, NEW_SECRET)));
        assert_works(verify(TEXTS(OLD_SECRET)));
        assert_works(verify(TEXTS(NEW_SECRET)));
        assert_works(sign(TEXTS(NEW_SECRET)));
        assert_works(verify(TEXTS(OLD_SECRET, NEW_SECRET)));
        assert_refused(verify(TEXTS(OLD_SECRET)), "no signature matches");
    }
}

static void assert_every_change_is_noticed(char *value)
{
    for (char *at = value; *at; at++) {
        char kept = *at;

        *at ^= 1;
        assert_false(verify(TEXTS(OLD_SECRET)));
        *at = '\0';
        assert_false(verify(TEXTS(OLD_SECRET)));
        *at = kept;
    }
}

static void an_altered_request_does_not_verify(void **state)
{
    (void)state;
    for (size_t i = 0; i < HG_COUNT(rotating_signers); i++) {
        use(rotating_signers[i]);
        assert_works(sign(TEXTS(OLD_SECRET)));
        for (size_t j = 0; j < sent_count; j++)
            assert_every_change_is_noticed(sent[j].value);
        assert_works(verify(TEXTS(OLD_SECRET)));
        request.body.size--;
        assert_refused(verify(TEXTS(OLD_SECRET)), "no signature matches");
        sent_count--;
        assert_refused(verify(TEXTS(OLD_SECRET)), "is missing");
    }
}

static void a_request_is_fresh_for_five_minutes_either_way(void **state)
{
    (void)state;
    for (size_t i = 0; i < HG_COUNT(rotating_signers); i++) {
        use(rotating_signers[i]);
        assert_works(sign(TEXTS(OLD_SECRET)));
        request.now_ms += 300 * HG_SECOND;
        assert_works(verify(TEXTS(OLD_SECRET)));
        request.now_ms += HG_SECOND;
        assert_refused(verify(TEXTS(OLD_SECRET)), "301 s in the past");
        request.now_ms -= 602 * HG_SECOND;
        assert_refused(verify(TEXTS(OLD_SECRET)), "301 s in the future");
    }
}

static void more_signatures_than_a_header_holds_are_an_error(void **state)
{
    const char *secrets[MOST_KEYS + 1] = {0};

    (void)state;
    for (size_t i = 0; i < MOST_KEYS; i++)
        secrets[i] = OLD_SECRET;
    for (size_t i = 0; i < HG_COUNT(rotating_signers); i++) {
        use(rotating_signers[i]);
        assert_refused(sign(secrets), "would be longer than 4096 bytes");
    }
}

static void a_new_secret_is_random_and_suits_both_signers(void **state)
{
    char first[HG_SECRET_SIZE], second[HG_SECRET_SIZE];

    (void)state;
    use(STRIPE);
    assert_works(hg_signer_make_secret(configured.profile->signer, first, &configured.error));
    use(STANDARD);
    assert_works(hg_signer_make_secret(configured.profile->signer, second, &configured.error));
    assert_string_not_equal(first, second);
    assert_memory_equal(second, "whsec_", 6);
    assert_int_equal(strlen(second), strlen(OLD_SECRET));
    assert_works(sign(TEXTS(first, second)));
}

static void a_standard_secret_is_the_base64_of_24_to_75_bytes(void **state)
{
    static const char *const bad[] = {
        "",
        "whsec_",
        "not base64, though it is long enough to be",
        OLD_SECRET "\n",
        OLD_SECRET "A",
        OLD_SECRET "====",
        "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaQ=",
        "whsec_MfKQ9r8GKYqr=wjUPD8ILPZIo2LaLaSw",
    };
    char longest[HG_SECRET_SIZE + 1] = {0};

    (void)state;
    use(STANDARD);
    for (size_t i = 0; i < HG_COUNT(bad); i++)
        assert_refused(sign(TEXTS(bad[i])), "the base64 of 24 to 75 bytes");
    memset(longest, 'A', 100);
    assert_works(sign(TEXTS(longest)));
    memcpy(longest + 100, "AA==", sizeof "AA==");
    assert_refused(sign(TEXTS(longest)), "the base64 of 24 to 75 bytes");
    memset(longest, 'A', HG_SECRET_SIZE);
    assert_refused(sign(TEXTS(longest)), "at most 1023 bytes");
    use(STRIPE);
    assert_refused(sign(TEXTS("")), "is not empty");
}

static void each_mistake_in_a_template_is_named(void **state)
{
    static const char *const cases[][3] = {
        {"{time}.{body}", "A: '{signature}'", "signer.sign: there is no placeholder {time}"},
        {"{body", "A: '{signature}'", "signer.sign: has a brace with no partner"},
        {"{body}}", "A: '{signature}'", "signer.sign: has a brace with no partner"},
        {"{id}", "A: '{signature}'", "signer.sign: must hold {body}"},
        {"{body}{signature}", "A: '{signature}'", "signer.sign: cannot hold {signature}"},
        {"{body}", "A: '{id}'", "signer.headers: one of them must hold {signature}"},
        {"{timestamp}{body}", "A: '{signature}'", "must hold the timestamp that is signed"},
        {"{body}", "A: '{signature} {body}'", "signer.headers.A: cannot hold {body}"},
        {"{body}", "A: '{id}{signature}'", "signer.headers.A: needs text between"},
        {"{body}", "A: \"{signature}\\n\"", "signer.headers.A: holds a line break"},
        {"{body}", "A: {signature}", "put text that begins with { in quotes"},
        {"{body}", "Host: '{signature}'", "\"Host\" is a header that only the gateway may set"},
        {"{body}", "A: '{signature}', a: b", "\"a\" is given twice"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        char yaml[200];

        snprintf(yaml, sizeof yaml, "{plugin: hmac, sign: '%s', headers: {%s}}", cases[i][0],
                 cases[i][1]);
        assert_refused(try_plugin("signer", yaml), cases[i][2]);
    }
}

static void a_profile_cannot_set_a_header_of_its_signer(void **state)
{
    (void)state;
    assert_refused(try_plugin("headers", "{Webhook-ID: x}"),
                   "headers.Webhook-ID: is a header that the signer sets");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIGURED_TEST(standard_webhooks_signs_with_every_secret_oldest_first),
        CONFIGURED_TEST(standard_webhooks_signs_v1a_with_a_private_key),
        CONFIGURED_TEST(only_a_whole_and_matching_private_key_signs),
        CONFIGURED_TEST(rfc_9421_verifies_the_examples_of_the_rfc),
        CONFIGURED_TEST(rfc_9421_binds_the_body_the_url_and_the_time),
        CONFIGURED_TEST(rfc_9421_refuses_malformed_input),
        CONFIGURED_TEST(a55_signs_with_the_whole_of_the_oldest_secret),
        CONFIGURED_TEST(stripe_is_only_configuration),
        CONFIGURED_TEST(github_is_only_configuration),
        CONFIGURED_TEST(slack_is_only_configuration),
        CONFIGURED_TEST(shopify_is_only_configuration),
        CONFIGURED_TEST(every_placeholder_is_signed_and_read_back),
        CONFIGURED_TEST(either_secret_of_a_rotation_verifies),
        CONFIGURED_TEST(an_altered_request_does_not_verify),
        CONFIGURED_TEST(a_request_is_fresh_for_five_minutes_either_way),
        CONFIGURED_TEST(more_signatures_than_a_header_holds_are_an_error),
        CONFIGURED_TEST(a_new_secret_is_random_and_suits_both_signers),
        CONFIGURED_TEST(a_standard_secret_is_the_base64_of_24_to_75_bytes),
        CONFIGURED_TEST(each_mistake_in_a_template_is_named),
        CONFIGURED_TEST(a_profile_cannot_set_a_header_of_its_signer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
