/* `hookgate replay` starts a background task, and shows its progress until it ends. */
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/remote.h"
#include "config/quantity.h"

#include <hookgate/queue.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct choices {
    const char *endpoint, *message, *since, *until, *missing, *all, *detach;
    int64_t since_ms, until_ms;
};

static bool read_time(const char *flag, const char *text, int64_t *time_ms, struct hg_error *error)
{
    int64_t now = hg_clock_now();
    int64_t ago;

    if (text && hg_duration_parse(text, &ago)) {
        *time_ms = now - HG_MIN(ago, now);
        return true;
    }
    return !text || hg_clock_parse(text, time_ms) ||
           hg_fail(error, "%s must be how long ago, such as 2h, or a time such as %s", flag,
                   hg_clock_format(now).text);
}

static bool check(void *context, struct hg_error *error)
{
    struct choices *choices = context;

    if (!choices->since == !choices->message)
        return hg_fail(error, "give either --since, such as 2h, or one --message");
    if (choices->message && (choices->until || choices->missing || choices->all))
        return hg_fail(error, "--until, --missing and --all go with --since");
    if (choices->missing && choices->all)
        return hg_fail(error, "give only one of --missing and --all");
    return read_time("--since", choices->since, &choices->since_ms, error) &&
           read_time("--until", choices->until, &choices->until_ms, error);
}

static bool is_running(const cJSON *task)
{
    return hg_text_equal(hg_json_text(task, "status"), "running");
}

/* A terminal has one line rewritten; a file gets a line for each change. */
static void show_progress(const cJSON *task, int64_t *shown)
{
    const cJSON *data = hg_json_get(task, "data");
    int64_t percent = hg_json_integer(data, "percent", 0);
    bool terminal = isatty(STDERR_FILENO);

    if (terminal)
        fputs("\r\033[K", stderr);
    if (is_running(task) && (terminal || percent != *shown))
        fprintf(stderr, "%3" PRId64 "%%, %" PRId64 " queued%s", percent,
                hg_json_integer(data, "messagesSent", 0), terminal ? "" : "\n");
    *shown = percent;
}

static bool sum_up(const cJSON *task, struct hg_error *error)
{
    const cJSON *data = hg_json_get(task, "data");

    hg_print_line("%" PRId64 " queued, %" PRId64 " skipped",
                  hg_json_integer(data, "messagesSent", 0),
                  hg_json_integer(data, "messagesSkipped", 0));
    return !hg_json_text(data, "error") ||
           hg_fail(error, "the replay stopped: %s", hg_json_text(data, "error"));
}

static bool follow(struct hg_remote *remote, const char *id, struct hg_error *error)
{
    int64_t shown = -1;
    cJSON *task = NULL;

    do {
        cJSON_Delete(task);
        hg_remote_pause();
        task = hg_remote_get(remote, error, "/background-task/%s", id);
        show_progress(task, &shown);
    } while (is_running(task));

    bool finished = task && sum_up(task, error);
    cJSON_Delete(task);
    return finished;
}

static cJSON *start(const struct choices *choices, struct hg_remote *remote, struct hg_error *error)
{
    const char *endpoint = hg_remote_escape(remote, choices->endpoint);
    const char *route = choices->all ? "bulk-replay" : "recover";
    cJSON *body = cJSON_CreateObject();
    cJSON *reply;

    if (choices->message) {
        reply = hg_remote_post(remote, body, error, "/msg/%s/endpoint/%s/resend",
                               hg_remote_escape(remote, choices->message), endpoint);
    } else {
        hg_json_set_time(body, "since", choices->since_ms);
        hg_json_set_time(body, "until", choices->until_ms);
        reply = hg_remote_post(remote, body, error, "/endpoint/%s/%s", endpoint,
                               choices->missing ? "replay-missing" : route);
    }
    cJSON_Delete(body);
    return reply;
}

static bool run(void *context, struct hg_remote *remote, struct hg_error *error)
{
    const struct choices *choices = context;
    cJSON *task = start(choices, remote, error);
    const char *id = hg_json_text(task, "id");

    if (!task)
        return false;
    hg_print_line("%s", id ? id : "1 queued");

    bool ran = !id || choices->detach || follow(remote, id, error);
    cJSON_Delete(task);
    return ran;
}

int hg_command_replay(int argc, char **argv)
{
    struct choices choices = {.endpoint = "default", .until_ms = HG_NEVER};
    const struct hg_flag flags[] = {
        {"endpoint", "NAME", "its id or uid (default)", &choices.endpoint, NULL},
        {"since", "WHEN", "how long ago, such as 2h, or an RFC 3339 time", &choices.since, NULL},
        {"until", "WHEN", "the same (default: now)", &choices.until, NULL},
        {"missing", NULL, "send what it was never sent, as while disabled", &choices.missing, NULL},
        {"all", NULL, "send again what succeeded, too", &choices.all, NULL},
        {"message", "NAME", "resend only this one: an id or an eventId", &choices.message, NULL},
        {"detach", NULL, "print the task's id, and do not wait", &choices.detach, NULL},
    };
    const struct hg_client_command command = {
        {"Resends to an endpoint what has failed. The task goes on if this is interrupted.", flags,
         HG_COUNT(flags)},
        check,
        run,
        &choices,
    };

    return hg_remote_command(argc, argv, &command);
}
