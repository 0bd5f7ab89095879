/* The writer's thread, on a memory queue whose first commit fails. */
#include "configured.h"

#include "base/loop.h"
#include "host/instance.h"
#include "store/store.h"

enum { WRITES = 5000 }; /* more than a commit takes */

static struct hg_queue_operations real;
static size_t commits, answered, stored;

static bool commit_but_the_first(void *session, struct hg_call *call,
                                 struct hg_group *const *groups, size_t count)
{
    return commits++ > 0 && real.commit(session, call, groups, count);
}

static void on_answer(struct hg_write *write)
{
    answered++;
    stored += write->group.status == HG_GROUP_STORED;
    hg_shared_drop(write);
}

static size_t count_stored(struct hg_series *series)
{
    assert_works(try_settings(TEXTS(SHIPPED("hookgate")), TEXTS("queue={plugin: memory}")));
    assert_works((configured.plugins = hg_plugins_load(configured.settings, &configured.error)));
    real = configured.plugins->queue->module.operations.queue;
    configured.plugins->queue->module.operations.queue.commit = commit_but_the_first;
    commits = answered = stored = 0;

    struct event_base *loop = hg_loop_new();
    struct hg_store *store = hg_store_open(configured.plugins, &configured.error);
    assert_works(store);
    struct hg_link *link = hg_link_open(store, loop, &configured.error);
    assert_works(link && hg_store_start(store, &(struct hg_observer){0}, &configured.error));

    for (size_t i = 0; i < WRITES; i++) {
        struct hg_write *write = hg_write_new("", HG_NEVER);

        write->series = series;
        hg_link_commit(link, write, on_answer, NULL);
    }
    while (answered < WRITES)
        event_base_loop(loop, EVLOOP_ONCE);

    hg_store_stop(store);
    hg_link_close(link);
    hg_store_close(store);
    event_base_free(loop);
    return stored;
}

static void the_rest_of_a_series_does_not_overtake_a_commit_that_failed(void **state)
{
    (void)state;
    assert_in_range(count_stored(NULL), 1, WRITES - 1); /* so they are split, and would overtake */
    assert_int_equal(count_stored(&(struct hg_series){0}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIGURED_TEST(the_rest_of_a_series_does_not_overtake_a_commit_that_failed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
