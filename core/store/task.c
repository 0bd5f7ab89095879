#include "store/task.h"

#include "base/clock.h"

enum { CALL_TIMEOUT = 5 * HG_SECOND, WAIT_LIMIT = 10 * HG_SECOND };

static void keep_row(struct hg_call *call, const struct hg_row *row)
{
    hg_rows_add(&HG_CONTAINER(call, struct hg_task, call)->rows, row);
}

void hg_task_begin(struct hg_task *task)
{
    task->call = (struct hg_call){
        .now_ms = hg_clock_now(),
        .timeout_ms = CALL_TIMEOUT,
        .emit = keep_row,
    };
}

bool hg_task_is_overdue(const struct hg_task *task)
{
    return hg_clock_monotonic() - task->submitted > WAIT_LIMIT;
}

void hg_task_run(struct hg_task *task, struct hg_session *session)
{
    hg_task_begin(task);
    task->succeeded = !hg_task_is_overdue(task) && task->run(task, session);
    if (!task->succeeded)
        hg_rows_clear(&task->rows);
}

bool hg_task_poll(struct hg_task *task, struct hg_session *session, struct hg_news *news)
{
    int64_t asked = hg_clock_monotonic();

    if (!hg_session_poll(session, &task->call, news))
        return false;
    hg_clock_follow(news->clock_ms, asked);
    return true;
}
