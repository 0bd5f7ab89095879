#include "api/applications.h"
#include "base/random.h"

#include <string.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:[]"

/* The token goes in the fragment, which a browser sends to no server. */
static const char *portal_url(struct hg_api_call *call, const char *token)
{
    const struct hg_api_settings *api = &call->view->settings->api;
    const char *host = hg_exchange_header(call->exchange, "host");

    if (api->public_url) {
        bool has_slash = api->public_url[strlen(api->public_url) - 1] == '/';

        return hg_arena_format(&call->arena, "%s%s#key=%s", api->public_url, has_slash ? "" : "/",
                               token);
    }
    if (!host || !*host || host[strspn(host, HOST_CHARACTERS)])
        host = api->listen;
    return hg_arena_format(&call->arena, "%s://%s/#key=%s", api->tls_cert ? "https" : "http", host,
                           token);
}

/* An idempotency record remembers only the seed. */
void hg_tokens_create(struct hg_api_call *call)
{
    if (!hg_applications_require(call, hg_token_fields))
        return;

    struct hg_id seed;
    hg_random_secret(&seed, sizeof seed);
    hg_idempotency_keep_id(&call->idempotency, &seed);

    struct hg_id_text token = hg_token_text(call->view, seed);
    struct hg_write *write = hg_call_write(call);

    if (!hg_fields_edit(call->view, hg_token_fields, NULL, call->body, HG_EDIT_CREATE,
                        &call->refusal) ||
        !hg_token_store(call->application, token.text, call->body, write, &call->refusal)) {
        hg_shared_drop(write);
        write = NULL;
    }

    cJSON *body = cJSON_CreateObject();
    hg_json_set_text(body, "url", portal_url(call, token.text));
    hg_json_set_text(body, "token", token.text);
    hg_call_commit(call, write, 200, body);
}

void hg_tokens_log_out(struct hg_api_call *call)
{
    if (!call->token) {
        hg_refuse(&call->refusal, 400, "generic_error",
                  "the operator's token cannot be logged out: change api.token instead");
        hg_call_refuse(call);
        return;
    }

    struct hg_write *write = hg_write_new(call->token->application, HG_NEVER);
    hg_token_delete(call->token, write);
    hg_call_commit(call, write, 204, NULL);
}

void hg_tokens_expire_all(struct hg_api_call *call)
{
    hg_call_commit(call,
                   hg_tokens_expire(call->view, call->application, call->body, &call->refusal), 204,
                   NULL);
}

void hg_tokens_get_own(struct hg_api_call *call)
{
    static const struct hg_token unlimited = {.capabilities = HG_MAY_ANYTHING,
                                              .expires_ms = HG_NEVER};
    const struct hg_token *token = call->token ? call->token : &unlimited;
    const struct hg_application *application =
        call->token ? hg_application_find(call->view->catalog, token->application) : NULL;
    cJSON *body = cJSON_CreateObject();

    hg_json_set_text(body, "role", call->token ? "application" : "operator");
    hg_json_set(body, "app",
                application ? hg_application_show(call->view, &application->entry)
                            : cJSON_CreateNull());
    hg_json_set(body, "capabilities", hg_capabilities_show(token->capabilities));
    hg_json_set(body, "featureFlags", hg_texts_to_json(token->feature_flags));
    hg_json_set_text(body, "sessionId", token->session);
    hg_json_set_time(body, "expiresAt", token->expires_ms);
    hg_json_set_text(body, "version", PACKAGE_VERSION);
    hg_call_reply(call, 200, body);
}
