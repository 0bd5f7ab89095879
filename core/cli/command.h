/* The commands of the `hookgate` program. Each is one file, and has a line in main.c. */
#ifndef HG_CLI_COMMAND_H
#define HG_CLI_COMMAND_H

/* Exit statuses, besides EXIT_SUCCESS and EXIT_FAILURE. */
enum { HG_EXIT_USAGE = 2 };

/* Each takes the arguments from its own name on, and returns the exit status. */
int hg_command_check(int argc, char **argv);
int hg_command_copy(int argc, char **argv);
int hg_command_listen(int argc, char **argv);
int hg_command_plugin(int argc, char **argv);
int hg_command_replay(int argc, char **argv);
int hg_command_send(int argc, char **argv);
int hg_command_serve(int argc, char **argv);
int hg_command_tail(int argc, char **argv);

#endif
