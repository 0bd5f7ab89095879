/*
 * The file queue: one SQLite database with a write-ahead log, which is synced before a commit
 * returns. schema/001-queue.sql explains the layout, and is the place to start reading.
 */
#include "queue-file/checkpoint.h"
#include "queue-file/commit.h"
#include "queue-file/erase.h"
#include "queue-file/file.h"
#include "queue-file/jobs.h"
#include "queue-file/keys.h"
#include "queue-file/list.h"
#include "queue-file/records.h"

static const struct hg_option path = {
    .name = "path",
    .type = HG_OPTION_PATH,
    .fallback = "\"" HG_STATE_DIR "/queue.db\"",
    .help = "The database file, which is created with its folders if it is missing.",
};

static const struct hg_option *const options[] = {&path, NULL};

static const struct hg_queue_operations operations = {
    .open_session = hg_file_open_session,
    .close_session = hg_file_close_session,
    .commit = hg_file_commit,
    .fetch = hg_file_fetch,
    .scan = hg_file_scan,
    .read_records = hg_file_read_records,
    .read_keys = hg_file_read_keys,
    .page_keys = hg_file_page_keys,
    .list = hg_file_list,
    .count = hg_file_count,
    .totals = hg_file_totals,
    .sweep = hg_file_sweep,
    .maintain = hg_file_maintain,
};

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER,
        .kind = HG_PLUGIN_QUEUE,
        .name = "file",
        .summary = "A durable queue in one SQLite file, for one daemon.",
        .options = options,
        .open = hg_file_open,
        .close = hg_file_close,
        .operations = &operations,
        .operations_size = sizeof operations,
    };

    return &plugin;
}
