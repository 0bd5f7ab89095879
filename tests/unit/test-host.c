/* The loader and the wrappers, against plugins that each test bends in one way. */
#include "configured.h"

#include "host/queue.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define PUPPET HG_BUILD_DIR "/tests/unit/puppet.so"
#define USE_PUPPET "{plugin: '" PUPPET "'}"

static struct hg_plugin plugin;
static const struct hg_host *host;

/* What the puppet does when it is called. */
static struct {
    struct hg_decision decision;
    const char *header_name, *header_value;
    enum hg_group_status status;
    const struct hg_row *row;
} script;

static size_t passed_on;

static void *open_puppet(const struct hg_host *given)
{
    host = given;
    return &script;
}

static void close_puppet(void *instance)
{
    (void)instance;
}

static void decide(void *policy, const struct hg_failure *failure, struct hg_decision *decision)
{
    (void)policy, (void)failure;
    *decision = script.decision;
}

static const struct hg_signer_traits *traits(void *signer)
{
    static const char *const names[] = {"X-Signature", NULL};
    static const struct hg_signer_traits constant = {.header_names = names};

    (void)signer;
    return &constant;
}

static bool make_secret(void *signer, char secret[HG_SECRET_SIZE])
{
    (void)signer;
    memset(secret, 'x', HG_SECRET_SIZE);
    return true;
}

static void *open_key(void *signer, const char *secret)
{
    (void)signer, (void)secret;
    return NULL;
}

static bool sign(void *signer, const struct hg_signing *signing, struct hg_headers *headers)
{
    (void)signer, (void)signing;
    if (script.header_name)
        headers->add(headers, script.header_name, script.header_value);
    return true;
}

static void *open_session(void *queue, enum hg_role role)
{
    (void)role;
    return queue;
}

static bool commit(void *session, struct hg_call *call, struct hg_group *const *groups,
                   size_t count)
{
    (void)session, (void)count;
    if (script.status)
        groups[0]->status = script.status;
    if (script.row)
        call->emit(call, script.row);
    call->catalog_version = 7;
    return true;
}

static bool fetch(void *session, struct hg_call *call, struct hg_fetch *const *fetches,
                  size_t count, size_t max_bytes)
{
    (void)session, (void)call, (void)fetches, (void)count, (void)max_bytes;
    return true;
}

/* Fails, in the caller's words, but returns only once a second thread has failed too. */
static pthread_barrier_t both_failed;
static bool scan(void *session, struct hg_call *call, const char *after, size_t limit)
{
    (void)session, (void)call, (void)limit;
    (host->fail)(host, NULL, "%s", after); /* cmocka has a macro of this name */
    pthread_barrier_wait(&both_failed);
    return false;
}

static void never_called(void)
{
    abort();
}

#define UNUSED(table, name) .name = (__typeof__(((struct table *)0)->name))never_called

static const struct hg_retry_operations retry_operations = {decide};
static const struct hg_signer_operations signer_operations = {
    traits,       make_secret,   open_key, UNUSED(hg_signer_operations, close_key),
    .sign = sign, .verify = sign};
static const struct hg_queue_operations queue_operations = {
    .open_session = open_session,
    .close_session = close_puppet,
    .commit = commit,
    .fetch = fetch,
    .scan = scan,
    UNUSED(hg_queue_operations, read_records),
    UNUSED(hg_queue_operations, read_keys),
    UNUSED(hg_queue_operations, page_keys),
    UNUSED(hg_queue_operations, list),
    UNUSED(hg_queue_operations, count),
    UNUSED(hg_queue_operations, totals),
    UNUSED(hg_queue_operations, sweep),
    UNUSED(hg_queue_operations, maintain),
    UNUSED(hg_queue_operations, lease),
};

static void become(enum hg_plugin_kind kind, const void *operations, size_t size)
{
    plugin = (struct hg_plugin){HG_PLUGIN_HEADER,
                                .kind = kind,
                                .name = "puppet",
                                .open = open_puppet,
                                .close = close_puppet,
                                .operations = operations,
                                .operations_size = (uint32_t)size};
    memset(&script, 0, sizeof script);
    passed_on = 0;
}

static void become_retry(void)
{
    become(HG_PLUGIN_RETRY, &retry_operations, sizeof retry_operations);
}

static bool try_queue(size_t operations_size)
{
    become(HG_PLUGIN_QUEUE, &queue_operations, operations_size);
    assert_works(try_settings(TEXTS(SHIPPED("hookgate")), TEXTS("queue=" USE_PUPPET)));
    configured.plugins = hg_plugins_load(configured.settings, &configured.error);
    return configured.plugins != NULL;
}

static void a_missing_plugin_names_the_folders_searched(void **state)
{
    (void)state;
    assert_refused(try_plugin("retry", "{plugin: none}"),
                   "retry.plugin: there is no retry-none.so in " HG_BUILD_DIR
                   "/plugins, " HG_PLUGIN_DIR);
}

static void a_file_that_is_no_plugin_is_refused(void **state)
{
    Dl_info library;

    (void)state;
    assert_refused(try_plugin("retry", "{plugin: '" SHIPPED("dev") "'}"), "dev.yaml: invalid ELF");
    assert_true(dladdr(stdout, &library));

    char *yaml = hg_format("{plugin: '%s'}", library.dli_fname);

    assert_refused(try_plugin("retry", yaml), "does not export hg_plugin()");
    free(yaml);
}

static void a_plugin_of_another_kind_is_refused(void **state)
{
    (void)state;
    become_retry();
    assert_refused(try_plugin("signer", USE_PUPPET), "is a retry plugin, not a signer plugin");
    plugin.kind = 0;
    assert_refused(try_plugin("signer", USE_PUPPET), "is of no known kind");
}

static void another_abi_is_refused_with_both_versions(void **state)
{
    (void)state;
    become_retry();
    plugin.abi_minor = 99;
    assert_refused(try_plugin("retry", USE_PUPPET), "ABI 1.99, and this hookgate has 1.0");
    plugin.abi_major = 2;
    plugin.abi_minor = 0;
    assert_refused(try_plugin("retry", USE_PUPPET), "ABI 2.0, and this hookgate has 1.0");
}

static void nothing_is_read_past_the_size_that_a_plugin_gives(void **state)
{
    (void)state;
    become_retry();
    plugin.size = offsetof(struct hg_plugin, operations);
    assert_refused(try_plugin("retry", USE_PUPPET),
                   "lacks one of name, open, close and operations");
    assert_refused(try_queue(offsetof(struct hg_queue_operations, sweep)),
                   "lacks the operation sweep()");
    assert_refused(try_queue(sizeof queue_operations), "both lease() and poll(), or neither");
}

static void a_plugin_gets_its_options_typed(void **state)
{
    const struct hg_option *const options[] = {
        &(struct hg_option){.name = "pool.size", .type = HG_OPTION_SIZE, .fallback = "1KiB"},
        &(struct hg_option){.name = "weights", .type = HG_OPTION_NUMBER, .shape = HG_SHAPE_MAP},
        &(struct hg_option){.name = "wait", .type = HG_OPTION_DURATION, .secret = true},
        NULL,
    };

    (void)state;
    become_retry();
    plugin.options = options;
    assert_works(try_plugin("retry", "{plugin: '" PUPPET "', weights: {b: 50%, a: 2}}"));
    assert_int_equal(host->option(host, "pool.size")->integer, 1024);
    assert_null(host->option(host, "wait"));
    assert_int_equal(host->option(host, "weights")->count, 2);
    assert_string_equal(host->option(host, "weights")->items[0]->key, "b");
    assert_true(host->option(host, "weights")->items[0]->number == 0.5);
    assert_refused(try_plugin("retry", "{plugin: '" PUPPET "', wait: forever}"),
                   "retry.wait: is too long");
    plugin.options = (const struct hg_option *const[]){
        &(struct hg_option){.name = "mode", .type = HG_OPTION_CHOICE}, NULL};
    assert_refused(try_plugin("retry", USE_PUPPET), "declares the option \"mode\" with a wrong");
}

static void an_unsound_decision_becomes_a_retry_in_a_minute(void **state)
{
    static const struct hg_decision cases[] = {
        {0},
        {.verdict = 9},
        {HG_VERDICT_RETRY, .delay_ms = -1},
        {HG_VERDICT_RETRY, .delay_ms = INT64_MAX},
        {HG_VERDICT_GIVE_UP, .hold_ms = -1},
    };

    (void)state;
    become_retry();
    assert_works(try_plugin("retry", USE_PUPPET));
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        script.decision = cases[i];

        struct hg_decision decision =
            hg_retry_decide(configured.profile->retry, &(struct hg_failure){0});

        assert_int_equal(decision.verdict, HG_VERDICT_RETRY);
        assert_int_equal(decision.delay_ms, HG_MINUTE);
        assert_int_equal(decision.hold_ms, 0);
    }
}

static void count_header(struct hg_headers *headers, const char *name, const char *value)
{
    (void)headers, (void)name, (void)value;
    passed_on++;
}

static void only_sound_headers_leave_a_signer(void **state)
{
    static const char *const cases[][3] = {
        {"X-Other", "a", "added a header that it did not declare"},
        {"X-Signature", NULL, "or with no value"},
        {"X-Signature", "a\r\nX-Other: b", "gave X-Signature a value that is not one line"},
        {NULL, NULL, "added none of its headers"},
    };
    struct hg_headers headers = {.add = count_header};
    struct hg_signing signing = {0};
    struct hg_error *error = &configured.error;

    (void)state;
    become(HG_PLUGIN_SIGNER, &signer_operations, sizeof signer_operations);
    assert_works(try_plugin("signer", USE_PUPPET));
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        script.header_name = cases[i][0];
        script.header_value = cases[i][1];
        assert_refused(hg_signer_sign(configured.profile->signer, &signing, &headers, error),
                       cases[i][2]);
    }
    script.header_name = "x-signature";
    script.header_value = "a";
    assert_refused(hg_signer_verify(configured.profile->signer, &signing, &headers, error),
                   "while verifying");
    assert_int_equal(passed_on, 0);
    assert_works(hg_signer_sign(configured.profile->signer, &signing, &headers, error));
    assert_int_equal(passed_on, 1);
}

static void an_endless_secret_and_a_silent_failure_are_blamed(void **state)
{
    char secret[HG_SECRET_SIZE];

    (void)state;
    become(HG_PLUGIN_SIGNER, &signer_operations, sizeof signer_operations);
    assert_works(try_plugin("signer", USE_PUPPET));
    assert_refused(hg_signer_make_secret(configured.profile->signer, secret, &configured.error),
                   "has no end");
    assert_refused(hg_signer_open_key(configured.profile->signer, "a", &configured.error),
                   "the plugin \"puppet\" broke its contract: it failed without saying why");
}

static struct hg_queue *queue;
static struct hg_session *sessions[2];

/* Its table ends before the optional operations, as an older plugin's would. */
static int open_queue(void **state)
{
    (void)state;
    assert_works(try_queue(offsetof(struct hg_queue_operations, maintain)));
    queue = hg_queue_open(configured.plugins, &configured.error);
    sessions[0] = hg_session_open(queue, HG_ROLE_WRITER, &configured.error);
    sessions[1] = hg_session_open(queue, HG_ROLE_READER, &configured.error);
    return 0;
}

static int close_queue(void **state)
{
    hg_session_close(sessions[0]);
    hg_session_close(sessions[1]);
    hg_queue_close(queue);
    return forget_configuration(state);
}

static void assert_blamed(bool succeeded, const char *words)
{
    hg_fail(&configured.error, "%s", hg_session_error(sessions[0]));
    assert_refused(succeeded, words);
}

static void count_row(struct hg_call *call, const struct hg_row *row)
{
    (void)call, (void)row;
    passed_on++;
}

static void queue_without_optional_operations_is_a_lone_node(void **state)
{
    int64_t wait_ms = 0;

    (void)state;
    assert_false(hg_queue_is_shared(queue));
    assert_false(hg_queue_has_intake(queue));
    assert_true(hg_session_maintain(sessions[0], &(struct hg_call){0}, &wait_ms));
    assert_int_equal(wait_ms, HG_NEVER);
}

static void queue_results_left_unfilled_are_a_failure(void **state)
{
    struct hg_group group = {.status = HG_GROUP_STORED}, *groups = &group;
    struct hg_fetch wanted = {0}, *fetches = &wanted;
    struct hg_call call = {0};

    (void)state;
    assert_blamed(hg_session_commit(sessions[0], &call, &groups, 1), "left a group with no status");
    script.status = HG_GROUP_FULL;
    assert_blamed(hg_session_commit(sessions[0], &call, &groups, 1), "had no room");
    script.status = HG_GROUP_STORED;
    group.message = &(struct hg_message){0};
    assert_blamed(hg_session_commit(sessions[0], &call, &groups, 1),
                  "without giving it a sequence");
    assert_blamed(hg_session_fetch(sessions[0], &call, &fetches, 1, 1), "no next_ms");
}

static void queue_rows_reach_the_caller_only_if_sound(void **state)
{
    struct hg_group group = {0}, *groups = &group;
    struct hg_call call = {.emit = count_row};
    struct hg_row row = {0};

    (void)state;
    script.status = HG_GROUP_CONFLICT;
    script.row = &row;
    assert_blamed(hg_session_commit(sessions[0], &call, &groups, 1), "emitted a row");
    row.key = &(struct hg_key){0};
    row.index = 1;
    assert_blamed(hg_session_commit(sessions[0], &call, &groups, 1), "emitted a row");
    assert_int_equal(passed_on, 0);
    row.index = 0;
    assert_true(hg_session_commit(sessions[0], &call, &groups, 1));
    assert_int_equal(passed_on, 1);
    assert_int_equal(call.catalog_version, 7);
}

static void *scan_second(void *result)
{
    *(bool *)result = hg_session_scan(sessions[1], &(struct hg_call){0}, "second", 1);
    return NULL;
}

static void queue_sessions_that_fail_at_once_keep_their_own_errors(void **state)
{
    pthread_t thread;
    bool second = true;

    (void)state;
    pthread_barrier_init(&both_failed, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, scan_second, &second), 0);
    assert_false(hg_session_scan(sessions[0], &(struct hg_call){0}, "first", 1));
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&both_failed);
    assert_false(second);
    assert_string_equal(hg_session_error(sessions[0]), "first");
    assert_string_equal(hg_session_error(sessions[1]), "second");
}

#define QUEUE_TEST(test) cmocka_unit_test_setup_teardown(test, open_queue, close_queue)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIGURED_TEST(a_missing_plugin_names_the_folders_searched),
        CONFIGURED_TEST(a_file_that_is_no_plugin_is_refused),
        CONFIGURED_TEST(a_plugin_of_another_kind_is_refused),
        CONFIGURED_TEST(another_abi_is_refused_with_both_versions),
        CONFIGURED_TEST(nothing_is_read_past_the_size_that_a_plugin_gives),
        CONFIGURED_TEST(a_plugin_gets_its_options_typed),
        CONFIGURED_TEST(an_unsound_decision_becomes_a_retry_in_a_minute),
        CONFIGURED_TEST(only_sound_headers_leave_a_signer),
        CONFIGURED_TEST(an_endless_secret_and_a_silent_failure_are_blamed),
        QUEUE_TEST(queue_without_optional_operations_is_a_lone_node),
        QUEUE_TEST(queue_results_left_unfilled_are_a_failure),
        QUEUE_TEST(queue_rows_reach_the_caller_only_if_sound),
        QUEUE_TEST(queue_sessions_that_fail_at_once_keep_their_own_errors),
    };
    void *puppet = hg_must(dlopen(PUPPET, RTLD_NOW));

    *(const struct hg_plugin **)hg_must(dlsym(puppet, "puppet_descriptor")) = &plugin;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
