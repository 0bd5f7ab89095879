/* The configuration, as far as a dashboard shows it: the profiles, and the plugins that are loaded.
 */
#include "api/page.h"
#include "host/forecast.h"
#include "host/instance.h"

#include <string.h>

static cJSON *show_single(const struct hg_option *option, const struct hg_value *value)
{
    return option->type == HG_OPTION_BOOLEAN
               ? cJSON_CreateBool(value->integer != 0)
               : hg_json_mended((struct hg_bytes){value->text, strlen(value->text)});
}

static cJSON *show_value(const struct hg_option *option, const struct hg_value *value)
{
    if (option->shape == HG_SHAPE_ONE)
        return show_single(option, value);

    cJSON *shown = option->shape == HG_SHAPE_MAP ? cJSON_CreateObject() : cJSON_CreateArray();
    for (size_t i = 0; i < value->count; i++) {
        cJSON *item = show_single(option, value->items[i]);

        if (option->shape == HG_SHAPE_MAP)
            hg_json_set(shown, value->items[i]->key, item);
        else
            cJSON_AddItemToArray(shown, item);
    }
    return shown;
}

/* A path would tell of the host, and nothing of the scheme. */
static cJSON *show_binding(const struct hg_binding *binding)
{
    const struct hg_plugin *plugin = &binding->module.descriptor;
    cJSON *shown = cJSON_CreateObject();

    hg_json_set_text(shown, "plugin", plugin->name);
    hg_json_set_text(shown, "summary", plugin->summary);

    cJSON *options = cJSON_AddObjectToObject(shown, "options");
    for (size_t i = 0; i < binding->module.option_count; i++) {
        const struct hg_option *option = plugin->options[i];

        if (binding->values[i] && !option->secret && option->type != HG_OPTION_PATH)
            hg_json_set(options, option->name, show_value(option, binding->values[i]));
    }
    return shown;
}

static cJSON *show_signer(const struct hg_profile *profile, const struct hg_binding *binding)
{
    const struct hg_signer_traits *traits = hg_signer_traits(profile->signer);
    struct hg_texts names = {traits->header_names, 0};
    cJSON *shown = show_binding(binding);

    while (names.items[names.count])
        names.count++;
    hg_json_set(shown, "headers", hg_texts_to_json(names));
    hg_json_set(shown, "singleSignature", cJSON_CreateBool(traits->single_signature));
    return shown;
}

static void set_duration(cJSON *object, const char *name, int64_t duration_ms)
{
    hg_json_set(object, name,
                duration_ms == HG_NEVER ? cJSON_CreateNull()
                                        : cJSON_CreateNumber((double)duration_ms));
}

static cJSON *show_retry(const struct hg_forecast *forecast, const struct hg_binding *binding)
{
    cJSON *shown = show_binding(binding);
    cJSON *timeline = cJSON_AddArrayToObject(shown, "timeline");

    for (size_t i = 0; i < forecast->listed; i++) {
        const struct hg_forecast_attempt *attempt = &forecast->attempts[i];
        cJSON *item = cJSON_CreateObject();

        set_duration(item, "atMs", attempt->at_ms);
        set_duration(item, "waitMs", attempt->wait_ms);
        set_duration(item, "shortestWaitMs", attempt->shortest_ms);
        set_duration(item, "longestWaitMs", attempt->longest_ms);
        cJSON_AddItemToArray(timeline, item);
    }
    hg_json_set(shown, "attempts",
                forecast->ends ? cJSON_CreateNumber(forecast->count) : cJSON_CreateNull());
    set_duration(shown, "lastAtMs", forecast->ends ? forecast->last_ms : HG_NEVER);
    hg_json_set(shown, "givesUpOn", hg_texts_to_json(forecast->gives_up_on));
    hg_json_set(shown, "disablesOn", hg_texts_to_json(forecast->disables_on));
    return shown;
}

/* Of its headers, only the names: a value may be a credential. */
static cJSON *show_settings(const struct hg_profile_settings *settings)
{
    cJSON *shown = cJSON_CreateObject();

    hg_json_set_text(shown, "name", settings->name);
    hg_json_set(shown, "envelope", hg_texts_to_json(settings->envelope));
    hg_json_set(
        shown, "userAgent",
        hg_json_mended((struct hg_bytes){settings->user_agent, strlen(settings->user_agent)}));
    set_duration(shown, "timeoutMs", settings->timeout_ms);
    hg_json_set_integer(shown, "concurrency", settings->concurrency);
    hg_json_set(shown, "breaker", cJSON_CreateBool(settings->breaker));
    set_duration(shown, "disableAfterMs", settings->disable_after_ms);
    set_duration(shown, "payloadRetentionMs", settings->payload_retention_ms);
    set_duration(shown, "historyRetentionMs", settings->history_retention_ms);

    cJSON *headers = cJSON_AddArrayToObject(shown, "headers");
    for (size_t i = 0; i < settings->headers->count; i++)
        cJSON_AddItemToArray(headers, cJSON_CreateString(settings->headers->items[i]->key));
    return shown;
}

/* Or NULL, with a refusal. */
static cJSON *show_profile(struct hg_api_call *call, size_t index)
{
    const struct hg_profiles *profiles = call->view->profiles;
    const struct hg_profile *profile = &profiles->items[index];
    struct hg_forecast forecast;
    struct hg_error error = {0};

    if (!hg_forecast(profile->retry, &call->arena, &forecast, &error)) {
        hg_refuse(&call->refusal, 500, "retry_failed", "%s", error.text);
        hg_error_clear(&error);
        return NULL;
    }

    cJSON *shown = show_settings(profile->settings);
    hg_json_set(shown, "default", cJSON_CreateBool(profile == profiles->standard));
    hg_json_set(shown, "signer", show_signer(profile, &profiles->plugins->signers[index]));
    hg_json_set(shown, "retry", show_retry(&forecast, &profiles->plugins->retries[index]));
    return shown;
}

static bool is_used(const struct hg_catalog *catalog, const char *id, const char *profile)
{
    struct hg_entries endpoints = hg_catalog_list(catalog, HG_KIND_ENDPOINT, id);

    for (size_t i = 0; i < endpoints.count; i++)
        if (hg_text_equal(((const struct hg_endpoint *)endpoints.items[i])->profile, profile))
            return true;
    return hg_text_equal(hg_application_find(catalog, id)->profile, profile);
}

void hg_profiles_list(struct hg_api_call *call)
{
    const struct hg_view *view = call->view;
    struct hg_page page = {.items = cJSON_CreateArray()};

    for (size_t i = 0; i < view->profiles->count && !call->refusal.status; i++) {
        const char *name = view->profiles->items[i].settings->name;

        if (!call->token || is_used(view->catalog, call->token->application, name))
            cJSON_AddItemToArray(page.items, show_profile(call, i));
    }
    if (call->refusal.status) {
        cJSON_Delete(page.items);
        hg_call_refuse(call);
    } else {
        hg_page_reply(call, &page, true);
    }
}

/* The list of the profiles that use a plugin, which is added to `plugins` the first time. */
static cJSON *add_plugin(cJSON *plugins, const char *kind, const struct hg_binding *binding)
{
    const struct hg_plugin *plugin = &binding->module.descriptor;
    cJSON *shown;

    cJSON_ArrayForEach (shown, plugins)
        if (hg_text_equal(hg_json_text(shown, "kind"), kind) &&
            hg_text_equal(hg_json_text(shown, "name"), plugin->name))
            return hg_json_get(shown, "profiles");

    char *abi = hg_format("%d.%d", plugin->abi_major, plugin->abi_minor);
    shown = cJSON_CreateObject();
    hg_json_set_text(shown, "kind", kind);
    hg_json_set_text(shown, "name", plugin->name);
    hg_json_set_text(shown, "summary", plugin->summary);
    hg_json_set_text(shown, "abi", abi);
    free(abi);
    cJSON_AddItemToArray(plugins, shown);
    return cJSON_AddArrayToObject(shown, "profiles");
}

void hg_plugins_list(struct hg_api_call *call)
{
    const struct hg_profiles *profiles = call->view->profiles;
    const struct hg_plugins *plugins = profiles->plugins;
    struct hg_page page = {.items = cJSON_CreateArray()};

    /* Not the configuration's, which a reload may have changed in advance of a restart. */
    add_plugin(page.items, "queue", hg_queue_binding(hg_store_queue(call->view->store)));
    for (size_t i = 0; i < profiles->count; i++) {
        const char *name = profiles->items[i].settings->name;

        cJSON_AddItemToArray(add_plugin(page.items, "signer", &plugins->signers[i]),
                             cJSON_CreateString(name));
        cJSON_AddItemToArray(add_plugin(page.items, "retry", &plugins->retries[i]),
                             cJSON_CreateString(name));
    }
    hg_page_reply(call, &page, true);
}
