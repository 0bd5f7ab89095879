#include "target.h"

#include "base/json.h"
#include "base/log.h"

#include <dlfcn.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

const struct target *const targets[] = {
    &api_target,   &configuration_target, &cursor_target,   &address_target,
    &reply_target, &scanner_target,       &template_target, NULL,
};

void fail_property(const char *file, int line, const char *property)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, property);
    abort();
}

/* libFuzzer goes on reading a plugin's counters, so none may ever be unloaded. */
static void pin_plugins(void)
{
    glob_t found;

    CHECK(glob(HG_BUILD_DIR "/plugins/*.so", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        CHECK(dlopen(found.gl_pathv[i], RTLD_NOW | RTLD_NODELETE));
    globfree(&found);
}

void targets_start(void)
{
    /* A configuration can name any variable. */
    clearenv();
    setenv("SET", "a-value-that-is-long-enough-for-a-key", 1);

    signal(SIGPIPE, SIG_IGN);
    hg_log_set_level(HG_LOG_ERROR);
    hg_json_start();
    pin_plugins();
}

bool target_run(const struct target *target, const void *input, size_t size)
{
    char *copy = memcpy(hg_allocate(size + 1), input, size);
    bool accepted = target->check(copy, size);

    free(copy);
    return accepted;
}

struct hg_bytes bytes_of(const char *text)
{
    return (struct hg_bytes){text, strlen(text)};
}
