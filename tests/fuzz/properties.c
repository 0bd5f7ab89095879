/*
 * Runs every target on its seeds and on mutations of them, with no need of libFuzzer. A mutation
 * that the parser accepts is mutated further. The same seed gives the same edits.
 *
 * Usage: properties [SEED]
 */
#include "target.h"

#include "base/text.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_EDITS = 3, LONGEST_CUT = 12, HANG_SECONDS = 120 };

struct input {
    char data[INPUT_LIMIT];
    size_t size;
};

static unsigned short generator[3];
static struct hg_buffer shown; /* the input under test */

static size_t below(size_t bound)
{
    return (size_t)nrand48(generator) % bound;
}

static struct hg_bytes pick(const char *const *texts)
{
    size_t count = 1;

    while (texts[count])
        count++;
    return bytes_of(texts[below(count)]);
}

static struct hg_bytes slice(struct hg_bytes whole)
{
    size_t start = below(whole.size + 1);

    return (struct hg_bytes){(const char *)whole.data + start, below(whole.size - start + 1)};
}

static void splice(struct input *input, size_t at, size_t cut, struct hg_bytes piece)
{
    cut = HG_MIN(cut, input->size - at);
    if (input->size - cut + piece.size > sizeof input->data)
        return;
    memmove(input->data + at + piece.size, input->data + at + cut, input->size - at - cut);
    memcpy(input->data + at, piece.data, piece.size);
    input->size = input->size - cut + piece.size;
}

static void edit(const struct target *target, struct input *input)
{
    unsigned char byte = (unsigned char)below(256);
    struct hg_bytes pieces[] = {{"", 0}, {&byte, 1}, {0}, {0}};

    pieces[2] = pick(target->words);
    pieces[3] = slice(pick(target->seeds));

    size_t at = below(input->size + 1);
    size_t cut = below(2) ? below(2) : below(LONGEST_CUT);

    splice(input, at, cut, pieces[below(HG_COUNT(pieces))]);
}

static void show_input(int number)
{
    ssize_t written = write(STDERR_FILENO, shown.data, shown.size);

    (void)written;
    _exit(128 + number);
}

static bool run(const struct target *target, struct hg_bytes input)
{
    hg_buffer_rewind(&shown);
    hg_buffer_format(&shown, "%s failed on: ", target->name);
    hg_text_escape(&shown, input);
    hg_buffer_add_text(&shown, "\n");
    alarm(HANG_SECONDS);
    return target_run(target, input.data, input.size);
}

static void exercise(const struct target *target)
{
    struct input input = {0};
    size_t accepted = 0;
    clock_t start = clock();

    for (const char *const *seed = target->seeds; *seed; seed++)
        run(target, bytes_of(*seed));
    for (size_t i = 0; i < target->quick_runs; i++) {
        if (input.size == 0)
            splice(&input, 0, 0, pick(target->seeds));
        for (size_t edits = 1 + below(MOST_EDITS); edits > 0; edits--)
            edit(target, &input);

        bool taken = run(target, (struct hg_bytes){input.data, input.size});

        accepted += taken;
        if (!taken || below(4) == 0)
            input.size = 0;
    }
    printf("%s: %zu of %zu inputs accepted, in %.1f CPU-seconds\n", target->name, accepted,
           target->quick_runs, (double)(clock() - start) / CLOCKS_PER_SEC);

    /* Most properties are of what a parser accepts, and the rest of what it refuses. */
    CHECK(accepted > target->quick_runs / 100 && accepted < target->quick_runs);
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    signal(SIGABRT, show_input);
    signal(SIGALRM, show_input);
    targets_start();
    for (const struct target *const *target = targets; *target; target++) {
        generator[0] = generator[1] = 0;
        generator[2] = argc > 1 ? (unsigned short)strtoul(argv[1], NULL, 10) : 1;
        exercise(*target);
    }
    hg_buffer_clear(&shown);
    return EXIT_SUCCESS;
}
