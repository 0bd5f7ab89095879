/* `hookgate plugin`: picks one of its three actions. */
#include "cli/plugin.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"

static bool is_action(struct hg_texts operands, const char *name, size_t count)
{
    return operands.count == 1 + count && hg_text_equal(operands.items[0], name);
}

int hg_command_plugin(int argc, char **argv)
{
    const char *durable = NULL;
    struct hg_operands operands = {.synopsis = "list | new KIND NAME | test FILE.so"};
    const struct hg_flag flags[] = {
        {"durable", NULL, "test that a queue keeps what it holds when it is closed", &durable,
         NULL},
    };
    const struct hg_usage usage = {
        .description =
            "`list` prints each plugin that can be found, with its options.\n\n"
            "`new` writes a working signer, retry or queue plugin in the new folder KIND-NAME.\n\n"
            "`test` tries a plugin against the rules for its kind. It reads no installed file:\n"
            "-c and --set give the plugin's own options, as in --set max_size=1GiB. A queue's\n"
            "paths lead to a temporary folder unless they are given; any other storage must be\n"
            "one that no gateway is using.",
        .flags = flags,
        .flag_count = HG_COUNT(flags),
    };
    struct hg_error error = {0};
    int status = EXIT_SUCCESS;
    struct hg_sources *sources = hg_arguments_parse_with(argc, argv, &usage, &operands, &status);
    bool succeeded = false;

    if (!sources)
        return status;
    status = EXIT_FAILURE;
    if (is_action(operands.given, "list", 0)) {
        succeeded = hg_plugin_list(sources, &error);
    } else if (is_action(operands.given, "new", 2)) {
        succeeded = hg_plugin_new(operands.given.items[1], operands.given.items[2], &error);
    } else if (is_action(operands.given, "test", 1)) {
        succeeded = hg_plugin_test(operands.given.items[1], sources, durable, &error);
    } else {
        hg_fail(&error, "plugin takes %s (see `hookgate plugin --help`)", operands.synopsis);
        status = HG_EXIT_USAGE;
    }
    if (!succeeded)
        hg_arguments_report(&error);
    free(sources);
    return succeeded ? EXIT_SUCCESS : status;
}
