/* `hookgate copy` loads two configurations, one laid over the other, and reports progress. */
#include "store/copy.h"

#include "base/clock.h"
#include "base/log.h"
#include "catalog/background.h"
#include "cli/arguments.h"
#include "cli/command.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

struct meter {
    struct hg_copy_progress progress;
    int64_t next_line; /* monotonic */
};

struct configured {
    struct hg_settings *settings;
    struct hg_plugins *plugins;
};

static void print_counts(FILE *out, const char *verb, const struct hg_copy_progress *progress)
{
    fprintf(out, "%s %zu records, %zu keys, %zu messages, %zu attempts and %zu pending deliveries",
            verb, progress->records, progress->keys, progress->messages, progress->attempts,
            progress->jobs);
}

static void report(struct hg_copy_progress *progress)
{
    struct meter *meter = HG_CONTAINER(progress, struct meter, progress);
    int64_t now = hg_clock_monotonic();

    if (now < meter->next_line)
        return;
    meter->next_line = now + HG_SECOND;
    print_counts(stderr, "so far", progress);
    fprintf(stderr, "; %zu%% of the applications\n",
            100 * progress->scopes_done / progress->scopes);
}

/* A running task keeps its place by sequence numbers, which the target gives anew. */
static bool admit(const struct hg_record *record, struct hg_error *error)
{
    struct hg_entry *entry =
        strcmp(record->scope, HG_BACKGROUND_SCOPE) == 0 ? hg_entry_decode(record) : NULL;
    bool running = entry && entry->kind == HG_KIND_BACKGROUND &&
                   hg_background_is_running((const struct hg_background *)entry);

    if (running)
        hg_fail(error, "the background task %s has not ended: serve the queue until it has",
                entry->id);
    hg_shared_drop(entry);
    return !running;
}

static bool load(struct configured *configured, struct hg_sources *sources, struct hg_error *error)
{
    sources->without_api = true;
    configured->settings = hg_settings_load(sources, error);
    configured->plugins =
        configured->settings ? hg_plugins_load(configured->settings, error) : NULL;
    return configured->plugins;
}

static void unload(struct configured *configured)
{
    hg_plugins_free(configured->plugins);
    hg_settings_free(configured->settings);
}

static int copy(struct hg_sources *from, struct hg_sources *to)
{
    struct configured source = {0};
    struct configured target = {0};
    struct meter meter = {.progress = {.report = report, .admit = admit}};
    struct hg_error error = {0};

    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    hg_json_start();
    meter.next_line = hg_clock_monotonic() + HG_SECOND;

    bool copied = load(&source, from, &error) && load(&target, to, &error) &&
                  hg_copy(source.plugins, target.plugins, &meter.progress, &error);
    if (copied && source.settings->encryption_keys.count && !target.settings->encryption_keys.count)
        hg_log(HG_LOG_WARNING, "the target has no encryption_key, so its secrets are in clear");
    unload(&target);
    unload(&source);
    if (!copied)
        return hg_arguments_report(&error);
    if (meter.progress.rejected > 0)
        hg_log(HG_LOG_WARNING, "%" PRId64 " rejected events stay in the source",
               meter.progress.rejected);
    print_counts(stdout, "copied", &meter.progress);
    puts("\nServe only the target from now on: the source would send its pending deliveries too.");
    return EXIT_SUCCESS;
}

int hg_command_copy(int argc, char **argv)
{
    const char **overlays = hg_allocate((size_t)argc * sizeof *overlays);
    const char **assignments = hg_allocate((size_t)argc * sizeof *assignments);
    const char **files = hg_allocate((size_t)argc * sizeof *files);
    size_t overlay_count = 0;
    struct hg_sources to = {.files = files, .assignments = assignments};
    const struct hg_flag flags[] = {
        {"to", "FILE", "for the target, read this file after those of -c", overlays,
         &overlay_count},
        {"to-set", "KEY=YAML", "override one key of the target, as --set does for the source",
         assignments, &to.assignment_count},
    };
    const struct hg_usage usage = {
        "Copies a stopped queue, with its catalogue, history and pending work, into an empty one.\n"
        "After an interruption, run it again to resume. For example:\n\n"
        "  hookgate copy -c hookgate.yaml --to postgres.yaml",
        flags, HG_COUNT(flags)};
    int status;
    struct hg_sources *from = hg_arguments_parse(argc, argv, &usage, &status);

    if (from && overlay_count + to.assignment_count == 0) {
        struct hg_error error = {0};

        hg_fail(&error, "name the target with --to or --to-set (see `hookgate copy --help`)");
        hg_arguments_report(&error);
        status = HG_EXIT_USAGE;
    } else if (from) {
        files[0] = HG_CONF_DIR "/hookgate.yaml";
        memcpy(files, from->files, from->file_count * sizeof *files);
        to.file_count = HG_MAX(from->file_count, 1);
        memcpy(files + to.file_count, overlays, overlay_count * sizeof *files);
        to.file_count += overlay_count;
        status = copy(from, &to);
    }
    free(from);
    free(files);
    free(assignments);
    free(overlays);
    return status;
}
