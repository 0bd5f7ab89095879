/* The memory queue's bound. */
#include "queue-rig.h"

enum { MAX_SIZE = 1 << 20, PAYLOAD_SIZE = 10000, MOST_MESSAGES = MAX_SIZE / PAYLOAD_SIZE };

static const char content[MAX_SIZE + 1];
static const struct hg_bytes payload = {content, PAYLOAD_SIZE};

static int set_up(void **state)
{
    rig_open(*state = rig_memory("1MiB"));
    return 0;
}

static int tear_down(void **state)
{
    rig_free(*state);
    return 0;
}

/* Returns how many it took. */
static int fill_with_pending(struct rig *rig)
{
    int count = 0;

    while (rig_commit(rig, rig_publish(rig, count, payload, true)) == HG_GROUP_STORED)
        assert_true(++count <= MOST_MESSAGES);
    return count;
}

static void the_oldest_finished_messages_are_forgotten_with_their_keys(void **state)
{
    struct rig *rig = *state;

    assert_int_equal(rig_commit(rig, rig_publish(rig, 0, payload, true)), HG_GROUP_STORED);
    rig_fill(rig, 1, 1000, PAYLOAD_SIZE);
    assert_in_range(rig_count_messages(rig), MOST_MESSAGES * 3 / 4, MOST_MESSAGES);
    assert_true(rig_has_key(rig, 0));
    assert_false(rig_has_key(rig, 1));
    assert_true(rig_has_key(rig, 999));
}

static void pending_work_fills_it_until_a_result_makes_room(void **state)
{
    struct rig *rig = *state;
    int count = fill_with_pending(rig);
    struct hg_job done = {"app/a", {1, 0}, "a", .revision = 1, .due_ms = HG_NEVER};
    struct hg_group result = {.scope = "app", .jobs = RIG_ONE(rig, &done), .job_count = 1};

    assert_true(count >= MOST_MESSAGES * 3 / 4);
    assert_int_equal(rig_commit(rig, rig_publish(rig, count, payload, true)), HG_GROUP_FULL);
    assert_int_equal(rig_count_messages(rig), count);
    assert_int_equal(rig_commit(rig, &result), HG_GROUP_STORED);
    assert_int_equal(rig_commit(rig, rig_publish(rig, count, payload, true)), HG_GROUP_STORED);
}

static void a_message_larger_than_the_bound_is_refused_and_costs_no_history(void **state)
{
    struct rig *rig = *state;
    struct hg_bytes huge = {content, sizeof content};

    rig_fill(rig, 0, 10, PAYLOAD_SIZE);
    assert_int_equal(rig_commit(rig, rig_publish(rig, 10, huge, true)), HG_GROUP_FULL);
    assert_int_equal(rig_count_messages(rig), 10);
}

static void keys_without_a_message_give_way_unless_they_never_expire(void **state)
{
    struct rig *rig = *state;

    for (int i = 1; i <= 1000; i++) {
        struct hg_key key = {rig_hash(-i), payload, i == 1 ? HG_NEVER : RIG_NOW + i, HG_KEY_CLAIM};
        struct hg_group group = {.scope = "app", .keys = RIG_ONE(rig, &key), .key_count = 1};

        assert_int_equal(rig_commit(rig, &group), HG_GROUP_STORED);
    }
    assert_true(fill_with_pending(rig) >= MOST_MESSAGES * 3 / 4);
    assert_true(rig_has_key(rig, -1));
    assert_false(rig_has_key(rig, -1000));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_oldest_finished_messages_are_forgotten_with_their_keys),
        TEST(pending_work_fills_it_until_a_result_makes_room),
        TEST(a_message_larger_than_the_bound_is_refused_and_costs_no_history),
        TEST(keys_without_a_message_give_way_unless_they_never_expire),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
