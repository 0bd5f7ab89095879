/* The command line of a command: -c, --set and --help, which all share, and its own flags. */
#ifndef HG_CLI_ARGUMENTS_H
#define HG_CLI_ARGUMENTS_H

#include "config/settings.h"

struct hg_flag {
    const char *name;     /* without its dashes */
    const char *argument; /* what the help calls its argument, or NULL if it takes none */
    const char *help;
    const char **value; /* set, if the flag is given, to its argument or else to its name */
    size_t *count;      /* for a flag that may be repeated: `value` then has room for argc */
};

struct hg_usage {
    const char *description; /* printed by --help */
    const struct hg_flag *flags;
    size_t flag_count;
};

/*
 * Returns where the configuration comes from, for the caller to free(). After --help or a mistake,
 * it has printed what there is to say, and returns NULL with the exit status in `status`.
 */
struct hg_sources *hg_arguments_parse(int argc, char **argv, const struct hg_usage *usage,
                                      int *status);

/* The arguments that are not options. */
struct hg_operands {
    const char *synopsis; /* for the help */
    struct hg_texts given;
};

/* The same, for a command that takes some. */
struct hg_sources *hg_arguments_parse_with(int argc, char **argv, const struct hg_usage *usage,
                                           struct hg_operands *operands, int *status);

/* Prints the error on standard error, clears it, and returns EXIT_FAILURE. */
int hg_arguments_report(struct hg_error *error);

#endif
