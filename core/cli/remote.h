/* A running gateway's API, for the commands that are its clients. Calls block. */
#ifndef HG_CLI_REMOTE_H
#define HG_CLI_REMOTE_H

#include "base/json.h"
#include "cli/arguments.h"

struct hg_remote;

struct hg_client_command {
    struct hg_usage usage; /* --url, --ca-file and --app are added to its flags */

    /* Whether the flags, now read, make sense. */
    bool (*check)(void *context, struct hg_error *error);
    bool (*run)(void *context, struct hg_remote *remote, struct hg_error *error);
    void *context;
};

/* The whole of such a command. Returns the exit status. */
int hg_remote_command(int argc, char **argv, const struct hg_client_command *command);

/*
 * Each calls a path below the application's, and returns the reply, which the caller deletes; or
 * NULL. While the gateway is busy or away they try again for a few seconds, and a POST still takes
 * effect only once.
 */
cJSON *hg_remote_get(struct hg_remote *remote, struct hg_error *error, const char *format, ...)
    HG_PRINTF(3, 4);
cJSON *hg_remote_post(struct hg_remote *remote, const cJSON *body, struct hg_error *error,
                      const char *format, ...) HG_PRINTF(4, 5);

/* A name as it may stand in a path or a query. It lasts as long as the remote. */
const char *hg_remote_escape(struct hg_remote *remote, const char *name);

/* A text member of a reply, or "". */
const char *hg_remote_text(const cJSON *object, const char *name);

/* One line for an attempt that was listed with its message. */
void hg_remote_print_attempt(const cJSON *attempt);

/* Waits between two polls. */
void hg_remote_pause(void);

#endif
