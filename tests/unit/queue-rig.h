/* A queue opened for a test, for work in greater bulk than the conformance kit's trials suit. */
#ifndef HG_TESTS_QUEUE_RIG_H
#define HG_TESTS_QUEUE_RIG_H

#include "conformance.h"

#include "base/arena.h"
#include "base/buffer.h"

#define RIG_NOW INT64_C(1000000000000)

struct rig {
    char *folder, *path; /* of a file queue: removed by rig_free(), and made by the queue */
    struct loaded_queue loaded;
    struct hg_queue *queue;
    struct hg_session *writer, *reader, *upkeep;

    struct hg_call call;
    struct hg_buffer rows; /* of the last call, described */
    size_t row_count;
    struct hg_arena arena;
};

/* None is open yet. The first frees `options`. */
struct rig *rig_new(const char *plugin, char *options);
struct rig *rig_file(void);
struct rig *rig_memory(const char *max_size);
void rig_free(struct rig *rig);

void rig_open(struct rig *rig);
void rig_close(struct rig *rig);

/* Forgets the rows of the last call. */
struct hg_call *rig_call(struct rig *rig);

/* Calls an operation on one of the sessions. It must succeed. */
#define RIG_DO(rig, session, operation, ...)                            \
    (hg_session_##operation((rig)->session, rig_call(rig), __VA_ARGS__) \
         ? (void)0                                                      \
         : assert_string_equal(hg_session_error((rig)->session), "no failure"))

/* A message of the application "app" with a key, and with a job if it is to stay pending. */
struct hg_group *rig_publish(struct rig *rig, int number, struct hg_bytes payload, bool pending);
struct hg_id rig_hash(int number);

enum hg_group_status rig_commit(struct rig *rig, struct hg_group *group);

/* Stores the finished messages numbered first..end-1, a few hundred to a commit. */
void rig_fill(struct rig *rig, int first, int end, size_t payload_size);

bool rig_has_key(struct rig *rig, int number);
size_t rig_count_messages(struct rig *rig);

/* Until there is no more to do. */
void rig_sweep(struct rig *rig);

/* A list of one pointer. */
#define RIG_ONE(rig, pointer) hg_arena_copy(&(rig)->arena, &(const void *){pointer}, sizeof(void *))

/* A structure that lasts as long as the arena. */
#define RIG_NEW(rig, type, ...) \
    ((struct type *)hg_arena_copy(&(rig)->arena, &(struct type){__VA_ARGS__}, sizeof(struct type)))

/* The same numbers in every run, each below `end`. */
int rig_draw(int end);

#endif
