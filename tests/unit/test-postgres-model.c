/* The Postgres queue beside the memory queue, with chapters so short that there are many. */
#include "database.h"
#include "queue-model.h"

#include "base/clock.h"

#include <inttypes.h>

static int64_t sequence_of(const struct hg_group *group)
{
    return group->message && group->status == HG_GROUP_STORED ? group->message->sequence : 0;
}

/*
 * Postgres spends a sequence on every group. So that it numbers messages as the memory queue did, a
 * commit ends where that would leave a gap, and the counter is set before the next.
 */
static void commit(struct rig *rig, struct rig *memory, struct hg_group **groups, size_t count)
{
    (void)memory;
    for (size_t first = 0, end; first < count; first = end) {
        int64_t sequence = sequence_of(groups[first]);

        for (end = first + 1; end < count; end++)
            if (sequence_of(groups[end]) && !sequence_of(groups[end - 1]))
                break;
        SQL("SELECT setval('hookgate.message_numbers', %" PRId64 ", false)", sequence - 1);
        RIG_DO(rig, writer, commit, groups + first, end - first);
    }
}

static void tend(struct rig *rig, struct rig *memory)
{
    (void)memory;
    SQL("CREATE OR REPLACE FUNCTION hookgate.chapter_stride() RETURNS integer IMMUTABLE RETURN 23");
    RIG_DO(rig, upkeep, lease, &(struct hg_leases){.duration_ms = HG_MINUTE, .wanted = HG_SLOTS});
    for (int64_t wait_ms = 0; wait_ms < HG_SECOND;)
        RIG_DO(rig, upkeep, maintain, &wait_ms);
}

static void the_postgres_queue_answers_as_the_memory_queue_does(void **state)
{
    (void)state;
    struct rig *rig = rig_new("postgres", hg_copy_text(options(url, "")));

    rig_open(rig);
    rig_close(rig);
    SQL("ALTER SEQUENCE hookgate.message_numbers MINVALUE -1");
    run_model(rig, &(struct model_plan){4, commit, tend});
    assert_string_equal(SQL("SELECT count(*) > 50 FROM hookgate.chapters"), "t");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_postgres_queue_answers_as_the_memory_queue_does)};

    return cmocka_run_group_tests(tests, NULL, leave_database);
}
