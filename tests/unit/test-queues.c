/* The conformance kit, on the queues that need no server. */
#include "conformance.h"

#include "base/memory.h"

#include <ftw.h>
#include <stdio.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

int main(void)
{
    char folder[] = HG_BUILD_DIR "/test-queues.XXXXXX";
    char *path = hg_format("path: '%s/queue.db'", (char *)hg_must(mkdtemp(folder)));
    int failed = run_conformance("memory", "", (struct hg_kit_queue){0}, 0) +
                 run_conformance("file", path, (struct hg_kit_queue){0}, HG_NEEDS_DURABILITY);
    free(path);
    return nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS) != 0 || failed != 0;
}
