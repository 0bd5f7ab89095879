/*
 * Preloaded into a gateway, this gives it a disk and a clock that a test controls; see machine.py.
 *
 * A queue's real files stand for the page cache. Each has an image, NAME.synced, which stands for
 * the disk: a sync copies there the blocks written since the last. As on Linux, a sync that fails
 * forgets them, and they stay readable.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK = 4096, MOST_BLOCKS = 1 << 20, DATABASE = 0, FILES = 3 };

/* Shared with the test, and kept from one process to the next. */
struct state {
    volatile int64_t clock_offset_s;
    volatile int64_t write_error, growth_error, sync_error, database_sync_error;
    volatile int64_t sync_ms, skips_syncs;
    volatile int64_t faults, syncs; /* how many calls have been failed; how many syncs begun */
    bool dirty[FILES][MOST_BLOCKS];
};

static const char *const names[FILES] = {"/queue.db", "/queue.db-wal", "/queue.db-journal"};
static pthread_mutex_t locks[FILES] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                       PTHREAD_MUTEX_INITIALIZER};
static struct state *state;

__attribute__((constructor)) static void attach(void)
{
    const char *path = getenv("MACHINE_STATE");
    int descriptor = path ? open(path, O_RDWR) : -1;

    state = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (state == MAP_FAILED)
        abort();
    close(descriptor);
}

struct file {
    int index; /* in `names`, or -1 */
    char image[PATH_MAX + sizeof ".synced"];
};

static struct file file_at(const char *path)
{
    struct file file = {.index = FILES - 1};
    const char *name = strrchr(path, '/');

    while (file.index >= 0 && (!name || strcmp(name, names[file.index]) != 0))
        file.index--;
    snprintf(file.image, sizeof file.image, "%s.synced", path);
    return file;
}

static struct file file_of(int descriptor)
{
    char entry[32], target[PATH_MAX];

    snprintf(entry, sizeof entry, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(entry, target, sizeof target - 1);
    target[length > 0 ? length : 0] = '\0';
    return file_at(target);
}

static off_t size_of(int descriptor)
{
    struct stat status;

    return fstat(descriptor, &status) == 0 ? status.st_size : 0;
}

static int64_t monotonic_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int fail(int64_t error)
{
    state->faults++;
    errno = (int)error;
    return -1;
}

static void keep_dirty_blocks(int descriptor, const struct file *file, bool forget)
{
    int image = open(file->image, O_WRONLY | O_CREAT, 0600);
    off_t size = size_of(descriptor);
    char block[BLOCK];

    if (image < 0)
        abort();
    for (off_t at = 0; at < size; at += BLOCK) {
        bool *dirty = &state->dirty[file->index][at / BLOCK];

        if (*dirty && !forget)
            syscall(SYS_pwrite64, image, block, pread(descriptor, block, BLOCK, at), at);
        *dirty = false;
    }
    if (ftruncate(image, size) != 0)
        abort();
    close(image);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset)
{
    struct file file = file_of(descriptor);
    off_t end = offset + (off_t)size;
    int64_t error = state->write_error;

    if (file.index < 0)
        return syscall(SYS_pwrite64, descriptor, data, size, offset);
    if (error || ((error = state->growth_error) && end > size_of(descriptor)))
        return fail(error);
    if (end >= (off_t)BLOCK * MOST_BLOCKS)
        return fail(EFBIG);

    pthread_mutex_lock(&locks[file.index]);
    for (off_t block = offset / BLOCK; block * BLOCK < end; block++)
        state->dirty[file.index][block] = true;
    ssize_t written = syscall(SYS_pwrite64, descriptor, data, size, offset);
    pthread_mutex_unlock(&locks[file.index]);
    return written;
}

int fdatasync(int descriptor)
{
    struct file file = file_of(descriptor);

    if (file.index < 0 || state->skips_syncs)
        return 0;
    state->syncs++;
    for (int64_t began = monotonic_ms(); monotonic_ms() - began < state->sync_ms;)
        usleep(2000);

    int64_t error = state->sync_error;
    if (!error && file.index == DATABASE)
        error = state->database_sync_error;
    pthread_mutex_lock(&locks[file.index]);
    keep_dirty_blocks(descriptor, &file, error != 0);
    pthread_mutex_unlock(&locks[file.index]);
    return error ? fail(error) : 0;
}

int fsync(int descriptor)
{
    return fdatasync(descriptor);
}

/* Changes to a folder are on the disk at once. */
int unlink(const char *path)
{
    struct file file = file_at(path);

    if (file.index >= 0)
        unlinkat(AT_FDCWD, file.image, 0);
    return unlinkat(AT_FDCWD, path, 0);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);

    if (state && clock == CLOCK_REALTIME)
        now->tv_sec += state->clock_offset_s;
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
