#include "queue-rig.h"

#include "base/id.h"
#include "kit/describe.h"

#include <ftw.h>
#include <stdio.h>

enum { GROUPS_A_COMMIT = 500 };

static void emit(struct hg_call *call, const struct hg_row *row)
{
    struct rig *rig = HG_CONTAINER(call, struct rig, call);
    struct hg_arena arena = {0};

    hg_buffer_format(&rig->rows, "%zu: %s\n", row->index, hg_describe_row(&arena, row));
    rig->row_count++;
    hg_arena_clear(&arena);
}

struct rig *rig_new(const char *plugin, char *options)
{
    struct rig *rig = hg_allocate(sizeof *rig);

    rig->loaded = load_queue(plugin, options);
    rig->call = (struct hg_call){.now_ms = RIG_NOW, .timeout_ms = 30000, .emit = emit};
    hg_buffer_add_text(&rig->rows, "");
    free(options);
    return rig;
}

struct rig *rig_file(void)
{
    char *folder = hg_must(mkdtemp(hg_copy_text(HG_BUILD_DIR "/test-queue.XXXXXX")));
    char *path = hg_format("%s/state/queue.db", folder);
    struct rig *rig = rig_new("file", hg_format("path: '%s'", path));

    rig->folder = folder;
    rig->path = path;
    return rig;
}

struct rig *rig_memory(const char *max_size)
{
    return rig_new("memory", hg_format("max_size: %s", max_size));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void rig_free(struct rig *rig)
{
    if (rig->queue)
        rig_close(rig);
    if (rig->folder)
        assert_int_equal(nftw(rig->folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS), 0);
    unload_queue(rig->loaded);
    hg_buffer_clear(&rig->rows);
    hg_arena_clear(&rig->arena);
    free(rig->folder);
    free(rig->path);
    free(rig);
}

void rig_open(struct rig *rig)
{
    struct hg_error error = {0};

    if (!(rig->queue = hg_queue_open(rig->loaded.plugins, &error)) ||
        !(rig->writer = hg_session_open(rig->queue, HG_ROLE_WRITER, &error)) ||
        !(rig->reader = hg_session_open(rig->queue, HG_ROLE_READER, &error)) ||
        !(rig->upkeep = hg_session_open(rig->queue, HG_ROLE_UPKEEP, &error)))
        fail_msg("%s", error.text);
}

void rig_close(struct rig *rig)
{
    hg_session_close(rig->upkeep);
    hg_session_close(rig->reader);
    hg_session_close(rig->writer);
    hg_queue_close(rig->queue);
    rig->queue = NULL;
}

struct hg_call *rig_call(struct rig *rig)
{
    hg_buffer_rewind(&rig->rows);
    rig->row_count = 0;
    return &rig->call;
}

struct hg_id rig_hash(int number)
{
    return hg_id_hash(&(struct hg_bytes){&number, sizeof number}, 1);
}

struct hg_group *rig_publish(struct rig *rig, int number, struct hg_bytes payload, bool pending)
{
    struct hg_delivery *delivery =
        RIG_NEW(rig, hg_delivery, .endpoint = "a", .lane = "app/a", .envelope = "");
    struct hg_job *job = RIG_NEW(rig, hg_job, .lane = "app/a", .endpoint = "a", .due_ms = RIG_NOW);
    struct hg_key *key = RIG_NEW(rig, hg_key, .hash = rig_hash(number), .value = {"v", 1},
                                 .expires_ms = RIG_NOW + 1000);
    struct hg_message *message =
        RIG_NEW(rig, hg_message, .id = hg_id_make(RIG_NOW), .application = "app",
                .created_ms = RIG_NOW, .event_type = "t", .attributes = {"", 0}, .payload = payload,
                .payload_expires_ms = RIG_NOW + 1000, .history_expires_ms = HG_NEVER);

    return RIG_NEW(rig, hg_group, .scope = "app", .message = message,
                   .deliveries = RIG_ONE(rig, delivery), .delivery_count = 1,
                   .jobs = RIG_ONE(rig, job), .job_count = pending, .keys = RIG_ONE(rig, key),
                   .key_count = 1);
}

enum hg_group_status rig_commit(struct rig *rig, struct hg_group *group)
{
    RIG_DO(rig, writer, commit, &group, 1);
    return group->status;
}

void rig_fill(struct rig *rig, int first, int end, size_t payload_size)
{
    while (first < end) {
        struct hg_bytes payload = {hg_arena_allocate(&rig->arena, payload_size), payload_size};
        struct hg_group *groups[GROUPS_A_COMMIT];
        size_t count = 0;

        while (first < end && count < GROUPS_A_COMMIT)
            groups[count++] = rig_publish(rig, first++, payload, false);
        RIG_DO(rig, writer, commit, groups, count);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(groups[i]->status, HG_GROUP_STORED);
        hg_arena_clear(&rig->arena);
    }
}

bool rig_has_key(struct rig *rig, int number)
{
    struct hg_id hash = rig_hash(number);

    RIG_DO(rig, reader, read_keys, &hash, 1);
    return rig->row_count == 1;
}

size_t rig_count_messages(struct rig *rig)
{
    RIG_DO(rig, reader, list, &(struct hg_query){.application = "app", .limit = 100000});
    return rig->row_count;
}

void rig_sweep(struct rig *rig)
{
    for (bool more = true; more;)
        RIG_DO(rig, writer, sweep, 500, &more);
}

int rig_draw(int end)
{
    static unsigned short state[3] = {1, 2, 3};

    return (int)(nrand48(state) % end);
}
