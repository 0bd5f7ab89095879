/* Picks the command that the first argument names, and runs it. */
#include "base/memory.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

static int print_help(int argc, char **argv);
static int print_version(int argc, char **argv);

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"serve", hg_command_serve, "run the gateway"},
    {"check", hg_command_check, "validate the configuration, and print each profile"},
    {"listen", hg_command_listen, "receive webhooks locally, verify them, and print them"},
    {"send", hg_command_send, "publish an event"},
    {"tail", hg_command_tail, "print an application's attempts as they end"},
    {"replay", hg_command_replay, "resend what has failed, or was missed"},
    {"copy", hg_command_copy, "copy a stopped queue into another"},
    {"plugin", hg_command_plugin, "list the plugins, start a new one, or test one"},
    {"help", print_help, "print this help"},
    {"version", print_version, "print the version, and that of the plugin ABI"},
};

static void write_help(FILE *out)
{
    fputs("Usage: hookgate COMMAND [OPTION]...\n\n"
          "An outbound webhook gateway: it stores events, signs them, and delivers them until\n"
          "they land.\n\n",
          out);
    for (size_t i = 0; i < HG_COUNT(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`hookgate COMMAND --help` lists a command's options.\n", out);
}

static int print_help(int argc, char **argv)
{
    (void)argc, (void)argv;
    write_help(stdout);
    return EXIT_SUCCESS;
}

static int print_version(int argc, char **argv)
{
    (void)argc, (void)argv;
    printf("hookgate %s (plugin ABI %d.%d)\n", PACKAGE_VERSION, HG_ABI_MAJOR, HG_ABI_MINOR);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        write_help(stderr);
        return HG_EXIT_USAGE;
    }

    /* --help, -h and --version are other spellings of their commands. */
    struct hg_nearest nearest = {.word = strcmp(argv[1], "-h") == 0 ? "help" : argv[1]};
    struct hg_error error = {0};

    nearest.word += strspn(nearest.word, "-");
    for (size_t i = 0; i < HG_COUNT(commands); i++) {
        if (strcmp(nearest.word, commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
        hg_nearest_offer(&nearest, commands[i].name);
    }
    if (argv[1][0] == '-')
        hg_fail(&error, "a command comes before any option (see `hookgate --help`)");
    else
        hg_fail(&error, "there is no command \"%s\"; the nearest is \"%s\"", argv[1], nearest.best);
    hg_arguments_report(&error);
    return HG_EXIT_USAGE;
}
