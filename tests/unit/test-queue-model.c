/* The file queue beside the memory queue, through sweeps and restarts. */
#include "queue-model.h"

static void commit(struct rig *file, struct rig *memory, struct hg_group **groups, size_t count)
{
    RIG_DO(file, writer, commit, groups, count);
    assert_string_equal(file->rows.data, memory->rows.data);
}

static void tend(struct rig *file, struct rig *memory)
{
    if (rig_draw(3) == 0) {
        rig_sweep(file);
        rig_sweep(memory);
    }
    if (rig_draw(15) == 0) {
        rig_close(file);
        rig_open(file);
    }
}

static void the_file_queue_answers_as_the_memory_queue_does(void **state)
{
    (void)state;
    run_model(rig_file(), &(struct model_plan){MODEL_ROUNDS, commit, tend});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_queue_answers_as_the_memory_queue_does)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
