/*
 * libFuzzer's way in. FUZZ_TARGET names the target, whose seeds and words are written to corpus/
 * and words.dict in the working folder before libFuzzer looks for them.
 */
#include "target.h"

#include "base/text.h"

#include <stdio.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct target *target;

static void write_seeds(void)
{
    for (size_t i = 0; target->seeds[i]; i++) {
        char *name = hg_format("corpus/seed-%zu", i);
        FILE *file = fopen(name, "we");

        CHECK(file && fputs(target->seeds[i], file) != EOF && fclose(file) == 0);
        free(name);
    }
}

static void write_words(void)
{
    FILE *file = fopen("words.dict", "we");

    CHECK(file);
    for (const char *const *word = target->words; *word; word++) {
        fputs("\"", file);
        for (const char *at = *word; *at; at++)
            fprintf(file, "\\x%02x", (unsigned char)*at);
        fputs("\"\n", file);
    }
    CHECK(fclose(file) == 0);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    for (const struct target *const *each = targets; *each; each++)
        if (hg_text_equal((*each)->name, getenv("FUZZ_TARGET")))
            target = *each;
    if (!target) {
        fputs("FUZZ_TARGET must name a target of tests/fuzz/target.c\n", stderr);
        exit(EXIT_FAILURE);
    }
    write_seeds();
    write_words();
    targets_start();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_run(target, data, size);
    return 0;
}
