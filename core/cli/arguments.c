/*
 * One table of flags feeds both getopt_long() and the help. A message about a mistake names the
 * flag and never its argument, which may be a secret.
 */
#include "cli/arguments.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { CONFIG, SET, HELP, SHARED_FLAGS };

/* getopt_long() answers a long flag with this plus its index, beyond any letter. */
enum { FIRST_CODE = 256 };

static const struct hg_flag shared[SHARED_FLAGS] = {
    [CONFIG] = {"config", "FILE", "read this file; a later one overrides an earlier one", NULL,
                NULL},
    [SET] = {"set", "KEY=YAML", "override one key, such as api.listen=127.0.0.1:9000", NULL, NULL},
    [HELP] = {"help", NULL, "print this help", NULL, NULL},
};
static const char *const letters[SHARED_FLAGS] = {[CONFIG] = "-c,", [SET] = "", [HELP] = "-h,"};

struct parsed {
    struct hg_sources sources;
    const char *texts[]; /* room for argc files, then argc assignments */
};

static const struct hg_flag *flag_at(const struct hg_usage *usage, size_t index)
{
    return index < SHARED_FLAGS ? &shared[index] : &usage->flags[index - SHARED_FLAGS];
}

static void print_help(const char *command, const struct hg_usage *usage,
                       const struct hg_operands *operands)
{
    printf("Usage: hookgate %s [OPTION]...%s%s\n\n%s\n\n", command, operands ? " " : "",
           operands ? operands->synopsis : "", usage->description);
    for (size_t i = 0; i < SHARED_FLAGS + usage->flag_count; i++) {
        const struct hg_flag *flag = flag_at(usage, i);
        char *form = hg_format("--%s %s", flag->name, flag->argument ? flag->argument : "");

        printf("  %-3s %-22s %s\n", i < SHARED_FLAGS ? letters[i] : "", form, flag->help);
        free(form);
    }
    printf("\nThe installed configuration, which -c replaces, is %s/hookgate.yaml.\n", HG_CONF_DIR);
}

static void explain_mistake(int code, const char *word, const struct hg_usage *usage,
                            struct hg_error *error)
{
    char *name = hg_must(strndup(word, strcspn(word, "=")));
    struct hg_nearest nearest = {.word = name + strspn(name, "-")};

    for (size_t i = 0; i < SHARED_FLAGS + usage->flag_count; i++)
        hg_nearest_offer(&nearest, flag_at(usage, i)->name);
    if (code == ':')
        hg_fail(error, "%s needs an argument", name);
    else if (optopt >= FIRST_CODE)
        hg_fail(error, "%s takes no argument", name);
    else if (optopt)
        hg_fail(error, "there is no option -%c", optopt);
    else
        hg_fail(error, "there is no option %s; the nearest is --%s", name, nearest.best);
    free(name);
}

static struct option *getopt_table(const struct hg_usage *usage)
{
    size_t count = SHARED_FLAGS + usage->flag_count;
    struct option *table = hg_allocate((count + 1) * sizeof *table);

    for (size_t i = 0; i < count; i++) {
        table[i].name = flag_at(usage, i)->name;
        table[i].has_arg = flag_at(usage, i)->argument ? required_argument : no_argument;
        table[i].val = FIRST_CODE + (int)i;
    }
    return table;
}

struct hg_sources *hg_arguments_parse(int argc, char **argv, const struct hg_usage *usage,
                                      int *status)
{
    return hg_arguments_parse_with(argc, argv, usage, NULL, status);
}

struct hg_sources *hg_arguments_parse_with(int argc, char **argv, const struct hg_usage *usage,
                                           struct hg_operands *operands, int *status)
{
    struct parsed *parsed = hg_allocate(sizeof *parsed + 2 * (size_t)argc * sizeof(char *));
    struct hg_sources *sources = &parsed->sources;
    const char **assignments = parsed->texts + argc;
    struct option *table = getopt_table(usage);
    struct hg_error error = {0};
    bool help = false;
    int code;

    sources->files = parsed->texts;
    sources->assignments = assignments;
    while (!error.text && (code = getopt_long(argc, argv, ":c:h", table, NULL)) != -1) {
        if (code == 'c' || code == FIRST_CODE + CONFIG) {
            parsed->texts[sources->file_count++] = optarg;
        } else if (code == FIRST_CODE + SET) {
            assignments[sources->assignment_count++] = optarg;
        } else if (code == 'h' || code == FIRST_CODE + HELP) {
            help = true;
        } else if (code >= FIRST_CODE) {
            const struct hg_flag *flag = flag_at(usage, (size_t)(code - FIRST_CODE));

            flag->value[flag->count ? (*flag->count)++ : 0] = flag->argument ? optarg : flag->name;
        } else {
            explain_mistake(code, argv[optind - 1], usage, &error);
        }
    }
    free(table);
    if (operands)
        operands->given = (struct hg_texts){(const char **)argv + optind, (size_t)(argc - optind)};
    else if (!error.text && optind < argc)
        hg_fail(&error, "%s takes only options; a configuration file follows -c", argv[0]);
    if (!error.text && !help)
        return sources;

    *status = error.text ? HG_EXIT_USAGE : EXIT_SUCCESS;
    if (error.text) {
        hg_fail(&error, "%s (see `hookgate %s --help`)", error.text, argv[0]);
        hg_arguments_report(&error);
    } else {
        print_help(argv[0], usage, operands);
    }
    free(parsed);
    return NULL;
}

int hg_arguments_report(struct hg_error *error)
{
    struct hg_buffer line = {0};

    hg_text_escape(&line, (struct hg_bytes){error->text, strlen(error->text)});
    fprintf(stderr, "hookgate: %s\n", line.data);
    hg_buffer_clear(&line);
    hg_error_clear(error);
    return EXIT_FAILURE;
}
