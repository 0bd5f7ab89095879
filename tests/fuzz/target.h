/* A target holds one parser to its properties, on whatever bytes a driver gives it. */
#ifndef HG_FUZZ_TARGET_H
#define HG_FUZZ_TARGET_H

#include "base/memory.h"

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define TIMES_4(text) text text text text
#define TIMES_256(text) TIMES_4(TIMES_4(TIMES_4(TIMES_4(text))))

/* Aborts unless the property holds. Both drivers then save or show the input. */
#define CHECK(property) ((property) ? (void)0 : fail_property(__FILE__, __LINE__, #property))
_Noreturn void fail_property(const char *file, int line, const char *property);

enum { INPUT_LIMIT = 4096 };

struct target {
    const char *name;

    /* A NUL follows the input. It returns whether the parser accepted it. */
    bool (*check)(const char *input, size_t size);

    const char *const *seeds; /* inputs to begin from, and those that once failed */
    const char *const *words; /* worth splicing into an input */
    size_t quick_runs;        /* in `make check` */
};

extern const struct target address_target, api_target, configuration_target, cursor_target,
    reply_target, scanner_target, template_target;

/* Ends with NULL. */
extern const struct target *const targets[];

/* Call once, before any target runs. */
void targets_start(void);

bool target_run(const struct target *target, const void *input, size_t size);

struct hg_bytes bytes_of(const char *text);

#endif
