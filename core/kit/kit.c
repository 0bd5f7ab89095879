#include "kit/kit.h"

#include "kit/checks.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120, CAUSE_SIZE = 4000 };

/* What a child leaves, in memory that it shares with its parent. */
struct report {
    bool finished;
    enum hg_rule_result result;
    char cause[CAUSE_SIZE];
};

static bool describes_itself(const struct hg_binding *binding, struct hg_error *error)
{
    const struct hg_plugin *plugin = &binding->module.descriptor;

    if (!plugin->summary || !*plugin->summary)
        return hg_fail(error, "the descriptor has no summary");
    for (size_t i = 0; i < binding->module.option_count; i++) {
        const struct hg_option *option = plugin->options[i];

        if (!option->help || !*option->help)
            return hg_fail(error, "the option \"%s\" has no help", option->name);
        for (size_t j = 0; j < i; j++)
            if (strcmp(option->name, plugin->options[j]->name) == 0)
                return hg_fail(error, "the option \"%s\" is declared twice", option->name);
    }
    return true;
}

/* Rule 0 is for every kind. A queue's others are in kit/queue.h, and get NULL here. */
static const struct hg_check *check_at(const struct hg_kit *kit, size_t index)
{
    static const struct hg_check common = {"it describes itself and each option", describes_itself};
    enum hg_plugin_kind kind = kit->binding->module.descriptor.kind;

    if (index == 0)
        return &common;
    if (kind == HG_PLUGIN_QUEUE)
        return NULL;
    for (const struct hg_check *check = kind == HG_PLUGIN_SIGNER ? hg_signer_checks
                                                                 : hg_retry_checks;
         check->name; check++)
        if (--index == 0)
            return check;
    return NULL;
}

const char *hg_kit_rule(const struct hg_kit *kit, size_t index)
{
    const struct hg_check *check = check_at(kit, index);

    if (check || kit->binding->module.descriptor.kind != HG_PLUGIN_QUEUE)
        return check ? check->name : NULL;

    const struct hg_rule *rule = hg_kit_queue_rule(index - 1);

    return rule ? rule->name : NULL;
}

static enum hg_rule_result try_here(const struct hg_kit *kit, size_t index, struct hg_error *error)
{
    const struct hg_check *check = check_at(kit, index);
    struct hg_plugins plugins = {.queue = kit->binding};
    struct hg_kit_queue queue = {.plugins = &plugins, .durable = kit->durable};

    if (check)
        return check->holds(kit->binding, error) ? HG_RULE_KEPT : HG_RULE_BROKEN;
    return hg_kit_queue_try(&queue, hg_kit_queue_rule(index - 1), error);
}

static void explain_end(int status, struct hg_error *error)
{
    if (!WIFSIGNALED(status))
        hg_fail(error, "the process exited, with status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        hg_fail(error, "it had not finished after %d s", PATIENCE_SECONDS);
    else
        hg_fail(error, "the process crashed: %s", strsignal(WTERMSIG(status)));
}

enum hg_rule_result hg_kit_try(const struct hg_kit *kit, size_t index, struct hg_error *error)
{
    struct report *report =
        mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    enum hg_rule_result result = HG_RULE_BROKEN;
    int status;

    if (report == MAP_FAILED)
        hg_out_of_memory();
    fflush(NULL);

    pid_t child = fork();

    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        report->result = try_here(kit, index, error);
        snprintf(report->cause, sizeof report->cause, "%s", error->text ? error->text : "");
        report->finished = true;
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        hg_fail(error, "cannot run a process for it: %s", strerror(errno));
    else if (!report->finished)
        explain_end(status, error);
    else if ((result = report->result) == HG_RULE_BROKEN)
        hg_fail(error, "%s", report->cause);
    munmap(report, sizeof *report);
    return result;
}
