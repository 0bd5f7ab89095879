/* The input is a configuration file. No queue is opened, and no address that it names is used. */
#include "setup.h"
#include "target.h"

#include "base/address.h"
#include "base/header.h"
#include "base/text.h"
#include "config/node.h"
#include "config/quantity.h"

#include <string.h>

/* Whatever in the file reads as a duration or a size is printed so that it reads the same. */
static void check_quantities(const struct hg_node *node)
{
    int64_t read, again;

    if (node->kind == HG_NODE_SCALAR && hg_duration_parse(node->text, &read))
        CHECK(hg_duration_parse(hg_duration_format(read).text, &again) && again == read);
    if (node->kind == HG_NODE_SCALAR && hg_size_parse(node->text, &read))
        CHECK(hg_size_parse(hg_size_format(read).text, &again) && again == read);
    for (const struct hg_node *child = node->first; child; child = child->next)
        check_quantities(child);
}

/* What the rest of the daemon takes on trust. */
static void check_settings(const struct hg_settings *settings)
{
    const struct hg_egress_settings *egress = &settings->egress;
    struct hg_socket_address address;
    struct hg_network network;

    CHECK(*settings->api.token && settings->api.max_payload > 0);
    CHECK(!settings->api.tls_cert == !settings->api.tls_key);
    CHECK(hg_socket_address_parse(settings->api.listen, &address));
    for (size_t i = 0; i < egress->allow_networks.count; i++)
        CHECK(hg_network_parse(egress->allow_networks.items[i], &network));
    for (size_t i = 0; i < egress->resolvers.count; i++)
        CHECK(hg_socket_address_parse(egress->resolvers.items[i], &address));
    CHECK(settings->default_profile >= settings->profiles &&
          settings->default_profile < settings->profiles + settings->profile_count);
}

static void check_profile(const struct hg_profile *profile)
{
    const struct hg_profile_settings *settings = profile->settings;
    struct hg_error error = {0};
    char secret[HG_SECRET_SIZE];

    CHECK(settings->timeout_ms > 0 && settings->timeout_ms <= HG_LONGEST_DURATION);
    CHECK(settings->concurrency > 0 && !hg_header_check_value(settings->user_agent));
    for (size_t i = 0; i < settings->headers->count; i++) {
        const struct hg_value *header = settings->headers->items[i];

        CHECK(!hg_header_check_name(header->key) && !hg_header_check_value(header->text));
        CHECK(!hg_signer_sets_header(profile->signer, header->key));
    }

    for (int32_t attempt = 1; attempt <= 1024; attempt *= 2) {
        struct hg_failure failure = {.attempt = attempt, .outcome = HG_OUTCOME_TIMEOUT};

        CHECK(hg_retry_ask(profile->retry, &failure, &(struct hg_decision){0}, &error));
    }

    CHECK(hg_signer_make_secret(profile->signer, secret, &error));

    void *key = hg_signer_open_key(profile->signer, secret, &error);
    CHECK(key);
    hg_signer_close_key(profile->signer, key);
}

static void check_laid_over_itself(struct hg_bytes text, const struct hg_settings *once)
{
    struct setup twice = setup_read((struct hg_bytes[]){text, text}, 2);

    CHECK(twice.settings && hg_node_equal(twice.settings->root, once->root));
    setup_clear(&twice);
}

static bool check(const char *input, size_t size)
{
    struct hg_bytes text = {input, size};
    struct setup setup = setup_read(&text, 1);
    bool opened = setup_open(&setup);

    if (setup.settings) {
        check_settings(setup.settings);
        check_quantities(setup.settings->root);
        check_laid_over_itself(text, setup.settings);
    } else {
        const char *blamed = setup.error.text;

        CHECK(hg_text_after(blamed, "/proc/self/fd/") || hg_text_after(blamed, "the defaults: "));
    }
    for (size_t i = 0; opened && i < setup.profiles->count; i++)
        check_profile(&setup.profiles->items[i]);
    setup_clear(&setup);
    return opened;
}

#define API "api: {token: '${SET}'}\n"
#define PROFILE \
    "profiles: {p: {signer: {plugin: standard-webhooks}, retry: {plugin: exponential}}}\n"

const struct target configuration_target = {
    .name = "configuration",
    .check = check,
    .seeds = TEXTS(
        "api:\n  listen: '[::1]:0'\n  token: ${UNSET:-0123456789abcdef0123}\n  max_payload: 1MiB\n"
        "  tls: {cert: c.pem, key: k.pem}\n  public_url: https://a.test\n" PROFILE,
        API PROFILE "egress:\n  allow_networks: [10.0.0.0/8, 'fd00::/8']\n  allow_http: true\n"
                    "  resolvers:\n    - 127.0.0.1:53\nlog: {level: debug, format: json}\n",
        "\xef\xbb\xbf" API PROFILE "queue: {plugin: file, path: q.db}\r\nencryption_key: ${SET}\r\n"
        "event_types:\n  a.b:\n    description: >\n      paid\n    example: '{\"a\": 1}'\n",
        API
        "default_profile: p\nprofiles:\n  p: &p\n    signer:\n      plugin: hmac\n"
        "      sign: '{body}'\n      key: base64\n      secret_prefix: k_\n"
        "      headers: {X-S: '{signature}'}\n    retry: {plugin: schedule, delays: [5s, 1h30m],"
        " give_up_on: [4xx, 501], jitter: 10%}\n    timeout: 20s\n    envelope: [id, data]\n"
        "  q: *p\n",
        API "profiles:\n  p:\n    signer: {plugin: rfc9421}\n    retry: {plugin: exponential, "
            "retry_after: 1h, disable_on: [410]}\n    headers: {X-A: b}\n    user_agent: me\n"
            "    concurrency: 4\n    disable_after: 5d\n    retention: {payload: 9d, history: "
            "forever}\n",
        API "profiles: {p: {retry: {plugin: exponential}, signer: {plugin: hmac, sign: '{body}',"
            " headers: {A: '{signature}'}, secret_prefix: " TIMES_256("long") "}}}"),
    .words = TEXTS("\n", "\n  ", ": ", ", ", "- ", "null", "~", "{}", "[]", "&a ", "*a", "<<: *p",
                   "!!str ", "---\n", "# ", "|\n", "'", "\"\\0\"", "\"\\n\"", "${", "$${", "${SET}",
                   "0", "-1", "36500d", "forever", "9223372036854775807", "1e308", "nan", "100%",
                   "GiB", "plugin: memory"),
    .quick_runs = 15000,
};
