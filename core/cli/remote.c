#include "cli/remote.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/id.h"
#include "cli/command.h"
#include "cli/print.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TRIES = 8, PAUSE_US = 400000, TIMEOUT_SECONDS = 30, SHARED_FLAGS = 3 };

struct hg_remote {
    const char *url, *ca_file, *app, *token;
    struct hg_arena arena;
    CURL *curl;
    char failure[CURL_ERROR_SIZE];
    struct hg_buffer reply;
    bool reached; /* it has answered before */
};

void hg_remote_pause(void)
{
    usleep(PAUSE_US);
}

const char *hg_remote_escape(struct hg_remote *remote, const char *name)
{
    char *escaped = hg_must(curl_easy_escape(remote->curl, name, 0));
    const char *kept = hg_arena_text(&remote->arena, escaped);

    curl_free(escaped);
    return kept;
}

const char *hg_remote_text(const cJSON *object, const char *name)
{
    const char *text = hg_json_text(object, name);

    return text ? text : "";
}

void hg_remote_print_attempt(const cJSON *attempt)
{
    int64_t status = hg_json_integer(attempt, "responseStatusCode", 0);
    const char *note = hg_remote_text(attempt, "note");
    char *result =
        status ? hg_format("%" PRId64, status) : hg_copy_text(hg_remote_text(attempt, "outcome"));

    hg_print_line("%s %-7s %3s %5" PRId64 " ms  %s  %s  %s%s%s",
                  hg_remote_text(attempt, "timestamp"), hg_remote_text(attempt, "statusText"),
                  result, hg_json_integer(attempt, "responseDurationMs", 0),
                  hg_remote_text(attempt, "msgId"),
                  hg_remote_text(hg_json_get(attempt, "msg"), "eventType"),
                  hg_remote_text(attempt, "url"), *note ? "  " : "", note);
    free(result);
}

static size_t take_reply(char *data, size_t size, size_t count, void *context)
{
    hg_buffer_add(context, data, size * count);
    return size * count;
}

/* Returns the status, or 0 for no reply. An address that has never answered is not tried again. */
static long perform(struct hg_remote *remote)
{
    for (int tries = 1;; tries++) {
        long status = 0;

        hg_buffer_rewind(&remote->reply);
        CURLcode code = curl_easy_perform(remote->curl);
        if (code == CURLE_OK)
            curl_easy_getinfo(remote->curl, CURLINFO_RESPONSE_CODE, &status);
        else if (!*remote->failure)
            snprintf(remote->failure, sizeof remote->failure, "%s", curl_easy_strerror(code));
        remote->reached |= status != 0 || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR;
        if ((status != 0 && status != 503) || !remote->reached || tries == TRIES)
            return status;
        hg_remote_pause();
    }
}

static cJSON *read_reply(const struct hg_remote *remote, long status, struct hg_error *error)
{
    cJSON *reply = cJSON_ParseWithLength(remote->reply.data, remote->reply.size);
    const cJSON *detail = hg_json_get(reply, "detail");
    const char *cause =
        cJSON_IsArray(detail) ? hg_json_text(detail->child, "msg") : cJSON_GetStringValue(detail);

    if (reply && status / 100 == 2)
        return reply;
    if (status == 0)
        hg_fail(error, "cannot reach the gateway at %s: %s", remote->url, remote->failure);
    else if (status == 401)
        hg_fail(error, "the gateway at %s does not accept the token", remote->url);
    else if (cause)
        hg_fail(error, "%s", cause);
    else
        hg_fail(error, "%s answered %ld, and not as a gateway does", remote->url, status);
    cJSON_Delete(reply);
    return NULL;
}

HG_PRINTF(3, 0)
static cJSON *request(struct hg_remote *remote, const cJSON *body, const char *format,
                      va_list arguments, struct hg_error *error)
{
    struct hg_arena arena = {0};
    char *path = hg_format_list(format, arguments);
    struct curl_slist *headers = hg_must(curl_slist_append(
        NULL, hg_arena_format(&arena, "Authorization: Bearer %s", remote->token)));

    curl_easy_setopt(remote->curl, CURLOPT_URL,
                     hg_arena_format(&arena, "%s/api/v1/app/%s%s", remote->url, remote->app, path));
    curl_easy_setopt(remote->curl, CURLOPT_HTTPGET, 1L);
    if (body) {
        struct hg_id_text key = hg_id_format(NULL, hg_id_make(hg_clock_now()));

        hg_must(curl_slist_append(headers, "Content-Type: application/json"));
        hg_must(
            curl_slist_append(headers, hg_arena_format(&arena, "Idempotency-Key: %s", key.text)));
        curl_easy_setopt(remote->curl, CURLOPT_POSTFIELDS, hg_json_print(&arena, body).data);
    }
    curl_easy_setopt(remote->curl, CURLOPT_HTTPHEADER, headers);

    cJSON *reply = read_reply(remote, perform(remote), error);
    curl_slist_free_all(headers);
    free(path);
    hg_arena_clear(&arena);
    return reply;
}

cJSON *hg_remote_get(struct hg_remote *remote, struct hg_error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    cJSON *reply = request(remote, NULL, format, arguments, error);
    va_end(arguments);
    return reply;
}

cJSON *hg_remote_post(struct hg_remote *remote, const cJSON *body, struct hg_error *error,
                      const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    cJSON *reply = request(remote, body, format, arguments, error);
    va_end(arguments);
    return reply;
}

/* With a URL and no file named, there need be no configuration on this machine. */
static bool locate(struct hg_remote *remote, const struct hg_sources *sources,
                   struct hg_error *error)
{
    if (remote->url && sources->file_count + sources->assignment_count == 0) {
        remote->token = getenv("HOOKGATE_TOKEN");
        return (remote->token && *remote->token) ||
               hg_fail(error, "set HOOKGATE_TOKEN to the gateway's token");
    }

    struct hg_settings *settings = hg_settings_load(sources, error);
    if (!settings)
        return false;
    remote->token = hg_arena_text(&remote->arena, settings->api.token);
    if (!remote->url)
        remote->url = hg_arena_format(&remote->arena, "http%s://%s",
                                      settings->api.tls_cert ? "s" : "", settings->api.listen);
    hg_settings_free(settings);
    return true;
}

static void prepare(struct hg_remote *remote)
{
    size_t length = strlen(remote->url);

    remote->curl = hg_must(curl_easy_init());
    remote->url = hg_arena_copy(&remote->arena, remote->url,
                                length - (length > 0 && remote->url[length - 1] == '/'));
    remote->app = hg_remote_escape(remote, remote->app);
    curl_easy_setopt(remote->curl, CURLOPT_PROXY, ""); /* the token goes to the gateway alone */
    curl_easy_setopt(remote->curl, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(remote->curl, CURLOPT_ERRORBUFFER, remote->failure);
    curl_easy_setopt(remote->curl, CURLOPT_WRITEFUNCTION, take_reply);
    curl_easy_setopt(remote->curl, CURLOPT_WRITEDATA, &remote->reply);
    if (remote->ca_file)
        curl_easy_setopt(remote->curl, CURLOPT_CAINFO, remote->ca_file);
}

static int run(struct hg_remote *remote, const struct hg_sources *sources,
               const struct hg_client_command *command)
{
    struct hg_error error = {0};

    if (!remote->app || !*remote->app)
        hg_fail(&error, "--app is required: an application's id or uid");
    if (error.text || !command->check(command->context, &error)) {
        hg_arguments_report(&error);
        return HG_EXIT_USAGE;
    }
    if (!locate(remote, sources, &error))
        return hg_arguments_report(&error);
    prepare(remote);
    setvbuf(stdout, NULL, _IOLBF, 0);
    return command->run(command->context, remote, &error) ? EXIT_SUCCESS
                                                          : hg_arguments_report(&error);
}

int hg_remote_command(int argc, char **argv, const struct hg_client_command *command)
{
    const char *inherited = getenv("HOOKGATE_URL");
    struct hg_remote remote = {.url = inherited && *inherited ? inherited : NULL};
    const struct hg_flag shared[SHARED_FLAGS] = {
        {"url", "URL", "the gateway (default: $HOOKGATE_URL, or else api.listen)", &remote.url,
         NULL},
        {"ca-file", "FILE", "trust these certificates for it", &remote.ca_file, NULL},
        {"app", "NAME", "the application's id or uid", &remote.app, NULL},
    };
    struct hg_usage usage = command->usage;
    struct hg_flag *flags =
        hg_arena_allocate(&remote.arena, (SHARED_FLAGS + usage.flag_count) * sizeof *flags);
    int status;

    memcpy(flags, shared, sizeof shared);
    memcpy(flags + SHARED_FLAGS, usage.flags, usage.flag_count * sizeof *flags);
    usage.flags = flags;
    usage.flag_count += SHARED_FLAGS;
    hg_json_start();

    struct hg_sources *sources = hg_arguments_parse(argc, argv, &usage, &status);
    if (sources)
        status = run(&remote, sources, command);
    free(sources);
    curl_easy_cleanup(remote.curl);
    hg_buffer_clear(&remote.reply);
    hg_arena_clear(&remote.arena);
    return status;
}
