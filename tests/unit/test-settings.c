#include "configured.h"

#include "base/buffer.h"
#include "config/node.h"
#include "config/quantity.h"

#include <hookgate/queue.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OVERLAY HG_BUILD_DIR "/tests/unit/overlay.yaml"
#define SECRET "hunter2"

/* The default shipped file, then these bytes as a second file. */
static bool try_bytes(const void *yaml, size_t size)
{
    FILE *file = fopen(OVERLAY, "wb");

    assert_non_null(file);
    assert_int_equal(fwrite(yaml, 1, size, file), size);
    assert_int_equal(fclose(file), 0);

    bool loaded = try_settings(TEXTS(SHIPPED("hookgate"), OVERLAY), NULL);

    unlink(OVERLAY);
    return loaded;
}

static bool try_overlay(const char *yaml)
{
    return try_bytes(yaml, strlen(yaml));
}

static bool try_set(const char *const *assignments)
{
    return try_settings(TEXTS(SHIPPED("hookgate")), assignments);
}

static void assert_texts(struct hg_texts texts, const char *const *expected)
{
    size_t count = 0;

    for (; expected[count]; count++) {
        assert_true(count < texts.count);
        assert_string_equal(texts.items[count], expected[count]);
    }
    assert_int_equal(texts.count, count);
}

static void the_defaults_are_closed_to_the_outside(void **state)
{
    (void)state;
    assert_works(try_settings(TEXTS(SHIPPED("a55")), NULL));
    assert_string_equal(configured.settings->api.listen, "127.0.0.1:8071");
    assert_int_equal(configured.settings->api.max_payload, 1 << 20);
    assert_string_equal(configured.settings->queue.plugin, "file");
    assert_int_equal(configured.settings->egress.allow_networks.count, 0);
    assert_false(configured.settings->egress.allow_http);
    assert_int_equal(configured.settings->egress.connection_age_ms, 2 * HG_MINUTE);
    assert_int_equal(configured.settings->log_level, HG_LOG_INFO);
}

static void the_shipped_profiles_load_side_by_side(void **state)
{
    const struct {
        const char *name, *signer, *user_agent;
        int64_t timeout_s, retention_days;
        const char *const *envelope;
    } expected[] = {
        {"standard", "standard-webhooks", "hookgate/" PACKAGE_VERSION, 30, 90, TEXTS(NULL)},
        {"chargefy", "standard-webhooks", "chargefy.com webhooks", 20, 30,
         TEXTS("type", "id", "timestamp", "data")},
        {"a55", "hmac", "hookgate/" PACKAGE_VERSION, 30, 90,
         TEXTS("id", "type", "timestamp", "data")},
    };

    (void)state;
    assert_works(try_settings(
        TEXTS(SHIPPED("hookgate"), SHIPPED("chargefy"), SHIPPED("a55"), SHIPPED("dev")), NULL));
    assert_int_equal(configured.settings->profile_count, HG_COUNT(expected));
    for (size_t i = 0; i < HG_COUNT(expected); i++) {
        const struct hg_profile_settings *profile = &configured.settings->profiles[i];

        assert_string_equal(profile->name, expected[i].name);
        assert_string_equal(profile->signer.plugin, expected[i].signer);
        assert_string_equal(profile->user_agent, expected[i].user_agent);
        assert_int_equal(profile->timeout_ms, expected[i].timeout_s * HG_SECOND);
        assert_int_equal(profile->payload_retention_ms, expected[i].retention_days * HG_DAY);
        assert_int_equal(profile->history_retention_ms, HG_NEVER);
        assert_int_equal(profile->concurrency, 32);
        assert_texts(profile->envelope, expected[i].envelope);
    }
    assert_string_equal(configured.settings->default_profile->name, "a55");
    assert_true(configured.settings->egress.allow_http);
    assert_texts(configured.settings->egress.allow_networks, TEXTS("127.0.0.0/8", "::1/128"));
}

static void each_mistake_is_named_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"\n\napi:\n  lisen: x", ":4: api.lisen: unknown key; the nearest known one is \"listen\""},
        {"api:\n  tls:\n    crt: x",
         ":3: api.tls.crt: unknown key; the nearest known one is \"cert\""},
        {"Egress: {}", ":1: Egress: unknown key; the nearest known one is \"egress\""},
        {"api.listen: 127.0.0.1:1", ":1: api.listen: unknown key; in a file, each part"},
        {"log: {}\napi: {}\nlog: {}", ":3: log: duplicate key; line 1 has it too"},
        {"api: 5", ":1: api: must be a mapping"},
        {"api:\n  listen: localhost:80", ":2: api.listen: \"localhost:80\" is not an IP address"},
        {"api:\n  listen:", ":2: api.listen: has no value"},
        {"api:\n  listen: [a]", ":2: api.listen: must be one value, not a list"},
        {"api:\n  max_payload: 1MB", ":2: api.max_payload: \"1MB\" is not a size"},
        {"api:\n  max_payload: 1GiB", "\"1GiB\" is not between 2B and 16MiB"},
        {"api:\n  token: ''", ":2: api.token: is empty. To make one: openssl rand"},
        {"api:\n  token: ${UNSET}", ":2: api.token: the environment variable UNSET is not set. To "
                                    "make one: export UNSET=$(openssl rand -hex 32)"},
        {"api:\n  token: $TOKEN", ":2: api.token: looks like a variable without its braces"},
        {"api:\n  token: null", ":2: api.token: is required"},
        {"api:\n  tls: {key: overlay.yaml}", ":2: api.tls: needs both"},
        {"egress:\n  ca_file: none.pem", ":2: egress.ca_file: \"none.pem\" does not exist"},
        {"egress:\n  ca_file: .", "is a folder, not a file"},
        {"egress:\n  allow_http: maybe", "\"maybe\" is neither true nor false"},
        {"egress:\n  allow_networks:\n  - ::1\n  - 10.1.2.3/8",
         ":4: egress.allow_networks: \"10.1.2.3/8\" is not a network"},
        {"egress:\n  resolvers: [192.0.2.1]", "\"192.0.2.1\" is not an IP address and a port"},
        {"egress:\n  resolvers: 192.0.2.1:0", "\"192.0.2.1:0\" is not an IP address and a port"},
        {"log:\n  level: loud", "\"loud\" is not one of debug, info, warning, error"},
        {"log:\n  level: ${A:-${B}}", ":2: log.level: a variable is written ${NAME}"},
        {"queue: memory", ":1: queue: must be a mapping, such as {plugin: NAME}"},
        {"default_profile: standart",
         ":1: default_profile: names no profile; the nearest is \"standard\""},
        {"profiles: []", ":1: profiles: must be a mapping from names to profiles"},
        {"profiles:\n  a b: {}", ":2: profiles.a b: a profile's name is"},
        {"profiles:\n  new: {}", ":2: profiles.new.signer: is required"},
        {"log:\n  level:\u00a0info", ":2: a no-break space"},
        {"log:\n\u00a0 level: info", ":2: a no-break space"},
        {"- a", ":1: must be a mapping"},
        {"api:\n\tlisten: x", ":2: not valid YAML"},
        {"log: {}\n---\napi: {}", ":2: a second document begins here"},
        {"log: *nothing", ":1: log: no anchor of this name"},
        {"log: &self {level: *self}", ":1: log.level: no anchor of this name"},
        {"log: !!map {}", ":1: log: tags are not supported"},
        {"default_profile: \"standard\\0x\"", ":1: default_profile: holds a NUL"},
        {"log: {}\n# caf\xe9 au lait\n", ":2: invalid trailing UTF-8 octet: save it as UTF-8"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        assert_refused(try_overlay(cases[i][0]), cases[i][1]);
        assert_refused(false, OVERLAY ":");
    }
}

static void each_mistake_in_a_profile_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"timeout=30", "timeout: \"30\" is not a duration"},
        {"timeout=forever", "timeout: \"forever\" is not between 1ms and 10m"},
        {"concurrency=0", "concurrency: \"0\" is not between 1 and 1024"},
        {"concurrency=1.5", "concurrency: \"1.5\" is not a whole number"},
        {"envelope=[id, type]", "envelope: must hold \"data\""},
        {"envelope=[id, data, ID]", "envelope: holds \"id\" twice"},
        {"envelope=[payload]", "\"payload\" is not one of id, type, timestamp, data"},
        {"retention.history=1d", "retention.history: is shorter than retention.payload"},
        {"user_agent={name}", "user_agent: must be one value, not a mapping (put text"},
        {"user_agent=\"a\\r\\nb\"", "is not one line"},
        {"headers.Host=a", "headers.Host: is a header that only the gateway may set"},
        {"headers={X-A: \"a\\nb\"}", "headers.X-A: is not one line"},
        {"headers={X-A: a, x-a: b}", "headers.x-a: is also given in another letter case"},
        {"headers=[a]", "headers: must be a mapping"},
        {"timeout", "--set takes KEY=YAML"},
        {".timeout=1s", "--set takes KEY=YAML"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        char assignment[100];

        snprintf(assignment, sizeof assignment, "profiles.standard.%s", cases[i][0]);
        assert_refused(try_set(TEXTS(assignment)), cases[i][1]);
    }
}

static void no_error_shows_a_secret(void **state)
{
    static const char *const cases[] = {
        "api: {token: '" SECRET " '}",
        "api: {token:" SECRET "}",
        "api:\n  token:" SECRET,
        "api: {token: [" SECRET "]}",
        "api: {token: '${" SECRET "'}",
        "api: {token: *" SECRET "}",
        "api: {token: !" SECRET " }",
        "api: {token: \"" SECRET,
        "api: {token: " SECRET ", token: " SECRET "}",
        "api: {listen: '${HIDDEN}'}",
        "profiles: {standard: {headers: {Authorization: \"" SECRET "\\n\"}}}",
    };

    (void)state;
    setenv("HIDDEN", SECRET, 1);
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        assert_false(try_overlay(cases[i]));
        assert_null(strstr(configured.error.text, SECRET));
    }
}

static void variables_expand_once_and_never_as_yaml(void **state)
{
    (void)state;
    setenv("ODD", "a: [b # ${UNSET}", 1);
    setenv("EMPTY", "", 1);
    assert_works(try_set(TEXTS("profiles.standard.user_agent="
                               "${ODD}|${UNSET:-x}|${EMPTY:-y}|${EMPTY}|$${ODD}|$5")));
    assert_string_equal(configured.settings->profiles[0].user_agent,
                        "a: [b # ${UNSET}|x|y||${ODD}|$5");
}

static void an_overridden_value_needs_no_variable(void **state)
{
    (void)state;
    assert_works(try_set(TEXTS("api.token=${UNSET}", "queue.plugin=${UNSET}", "api.token=later",
                               "queue.plugin=memory")));
    assert_string_equal(configured.settings->api.token, "later");
}

static void the_profiles_alone_need_no_token(void **state)
{
    struct hg_sources sources = {TEXTS(SHIPPED("a55")), 1, NULL, 0, .profiles_only = true};

    (void)state;
    unsetenv("HOOKGATE_TOKEN");
    configured.settings = hg_settings_load(&sources, &configured.error);
    assert_works(configured.settings != NULL);
    assert_string_equal(configured.settings->default_profile->name, "a55");
}

static void another_plugin_drops_the_earlier_options(void **state)
{
    (void)state;
    assert_works(try_set(TEXTS("queue.path=a.db", "queue.plugin=${UNSET:-file}")));
    assert_non_null(hg_node_find(configured.settings->queue.node, "path"));
    assert_works(try_set(TEXTS("queue.path=a.db", "queue.plugin=memory")));
    assert_null(hg_node_find(configured.settings->queue.node, "path"));
}

static void a_list_is_replaced_and_null_restores_the_default(void **state)
{
    (void)state;
    assert_works(try_set(TEXTS("egress.allow_networks=[10.0.0.0/8]", "egress.allow_networks=::1",
                               "log.level=debug", "log.level=null")));
    assert_texts(configured.settings->egress.allow_networks, TEXTS("::1"));
    assert_int_equal(configured.settings->log_level, HG_LOG_INFO);
}

static void an_empty_file_or_section_changes_nothing(void **state)
{
    static const char *const cases[] = {"", "# nothing\n", "---\n",
                                        "api:\n  # token: x\nprofiles:\n"};

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        assert_works(try_overlay(cases[i]));
        assert_string_equal(configured.settings->api.token, getenv("HOOKGATE_TOKEN"));
        assert_int_equal(configured.settings->profile_count, 1);
    }
}

static void only_a_lone_profile_is_the_default_unasked(void **state)
{
    const char *const *files = TEXTS(SHIPPED("hookgate"), SHIPPED("a55"));

    (void)state;
    assert_refused(try_settings(files, TEXTS("default_profile=~")), "default_profile: is required");
    assert_works(try_settings(files, TEXTS("default_profile=~", "profiles.standard=~")));
    assert_string_equal(configured.settings->default_profile->name, "a55");
}

static void a_relative_path_starts_at_its_own_file(void **state)
{
    (void)state;
    assert_works(try_overlay("egress: {hosts_file: overlay.yaml}\nqueue: {plugin: mine.so}"));
    assert_string_equal(configured.settings->egress.hosts_file, OVERLAY);
    assert_string_equal(configured.settings->queue.plugin, HG_BUILD_DIR "/tests/unit/mine.so");
}

static void an_alias_is_a_copy_that_can_be_varied(void **state)
{
    (void)state;
    assert_works(try_overlay("profiles:\n"
                             "  one: &base {signer: {plugin: s}, retry: {plugin: r}, timeout: 1s}\n"
                             "  two: {timeout: 2s, <<: *base}\n"
                             "  three: *base\n"));
    assert_int_equal(configured.settings->profiles[2].timeout_ms, 2000);
    assert_string_equal(configured.settings->profiles[2].retry.plugin, "r");
    assert_int_equal(configured.settings->profiles[3].timeout_ms, 1000);
}

static void a_file_saved_on_windows_reads_the_same(void **state)
{
    static const uint16_t wide[] = u"\uFEFFapi:\r\n  token: abc\r\n";

    (void)state;
    assert_works(try_overlay("\xef\xbb\xbf"
                             "api:\r\n  token: abc\r\nlog:\r\n  level: DEBUG\r\n"));
    assert_string_equal(configured.settings->api.token, "abc");
    assert_int_equal(configured.settings->log_level, HG_LOG_DEBUG);
    assert_works(try_bytes(wide, sizeof wide - sizeof *wide));
    assert_string_equal(configured.settings->api.token, "abc");
}

static void a_file_past_a_limit_is_refused(void **state)
{
    static const struct {
        const char *start, *repeated;
        int times;
        const char *error;
    } cases[] = {
        {"", "[", 100000, "is nested more than 32 deep"},
        {"", "- a\n", 1001, "has more than 1000 entries"},
        {"", "# comment\n", 110000, "is larger than 1 MiB"},
        {"- &a [x]\n", "- &a [*a, *a, *a, *a, *a, *a, *a, *a]\n", 20, "with its aliases expanded"},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_buffer yaml = {0};

        hg_buffer_add_text(&yaml, cases[i].start);
        for (int j = 0; j < cases[i].times; j++)
            hg_buffer_add_text(&yaml, cases[i].repeated);
        assert_refused(try_overlay(yaml.data), cases[i].error);
        hg_buffer_clear(&yaml);
    }
}

static void a_file_that_cannot_be_read_is_named(void **state)
{
    (void)state;
    assert_refused(try_settings(TEXTS(SHIPPED("none")), NULL), "none.yaml: No such file");
    assert_refused(try_settings(TEXTS(HG_SOURCE_DIR), NULL), "Is a directory");
}

static void durations_are_read_as_they_are_written(void **state)
{
    static const struct {
        const char *text;
        int64_t ms;
    } good[] = {
        {"0", 0},
        {"250ms", 250},
        {"20s", 20000},
        {"5m", 300000},
        {"32h36m", 117360000},
        {"30d", 2592000000},
        {"2d1h1m1s1ms", 176461001},
        {"forever", HG_NEVER},
    };
    static const char *const bad[] = {
        "",   "5",    "s",    "-5s",  "+5s",  "1.5h",   "1,5h",
        "5M", "5min", "5m5m", "1s1h", "1h30", "36501d", "99999999999999999999ms",
    };
    int64_t ms;

    (void)state;
    for (size_t i = 0; i < HG_COUNT(good); i++) {
        assert_true(hg_duration_parse(good[i].text, &ms));
        assert_int_equal(ms, good[i].ms);
        assert_string_equal(hg_duration_format(ms).text, good[i].text);
    }
    for (size_t i = 0; i < HG_COUNT(bad); i++)
        if (hg_duration_parse(bad[i], &ms))
            fail_msg("accepted \"%s\"", bad[i]);
}

static void sizes_count_in_powers_of_two(void **state)
{
    int64_t size;

    (void)state;
    assert_true(hg_size_parse("512KiB", &size) && size == 524288);
    assert_true(hg_size_parse("3 GiB", &size) && size == 3221225472);
    assert_true(hg_size_parse("4096", &size) && size == 4096);
    assert_false(hg_size_parse("", &size));
    assert_false(hg_size_parse("99999999999999999999", &size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIGURED_TEST(the_defaults_are_closed_to_the_outside),
        CONFIGURED_TEST(the_shipped_profiles_load_side_by_side),
        CONFIGURED_TEST(each_mistake_is_named_with_its_line),
        CONFIGURED_TEST(each_mistake_in_a_profile_is_named),
        CONFIGURED_TEST(no_error_shows_a_secret),
        CONFIGURED_TEST(variables_expand_once_and_never_as_yaml),
        CONFIGURED_TEST(an_overridden_value_needs_no_variable),
        CONFIGURED_TEST(the_profiles_alone_need_no_token),
        CONFIGURED_TEST(another_plugin_drops_the_earlier_options),
        CONFIGURED_TEST(a_list_is_replaced_and_null_restores_the_default),
        CONFIGURED_TEST(an_empty_file_or_section_changes_nothing),
        CONFIGURED_TEST(only_a_lone_profile_is_the_default_unasked),
        CONFIGURED_TEST(a_relative_path_starts_at_its_own_file),
        CONFIGURED_TEST(an_alias_is_a_copy_that_can_be_varied),
        CONFIGURED_TEST(a_file_saved_on_windows_reads_the_same),
        CONFIGURED_TEST(a_file_past_a_limit_is_refused),
        CONFIGURED_TEST(a_file_that_cannot_be_read_is_named),
        CONFIGURED_TEST(durations_are_read_as_they_are_written),
        CONFIGURED_TEST(sizes_count_in_powers_of_two),
    };

    unsetenv("UNSET");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
