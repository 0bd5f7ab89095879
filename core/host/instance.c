#include "host/instance.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "config/option.h"

#include <string.h>

#define BLAME "broke its contract: it"

/* What hg_host.fail() was told. One for each thread, as a queue's sessions run side by side. */
static _Thread_local struct hg_error complaint;
static _Thread_local bool complaint_has_place;

bool hg_binding_read_options(struct hg_arena *arena, struct hg_binding *binding,
                             struct hg_error *error)
{
    const struct hg_option *const *options = binding->module.descriptor.options;
    size_t count = binding->module.option_count;
    const char **names = hg_arena_allocate(arena, (count + 1) * sizeof *names);

    for (size_t i = 0; i < count; i++)
        names[i] = options[i]->name;
    names[count] = "plugin";
    if (!hg_option_check_keys(binding->node, names, count + 1, error))
        return false;
    binding->values = hg_arena_allocate(arena, count * sizeof(void *));
    for (size_t i = 0; i < count; i++)
        if (!hg_option_read(arena, binding->node, options[i], &binding->values[i], error))
            return false;
    return true;
}

static const struct hg_binding *binding_of(const struct hg_host *host)
{
    return ((const struct hg_instance *)host)->binding;
}

static const struct hg_value *host_option(const struct hg_host *host, const char *name)
{
    const struct hg_binding *binding = binding_of(host);

    for (size_t i = 0; i < binding->module.option_count; i++)
        if (strcmp(binding->module.descriptor.options[i]->name, name) == 0)
            return binding->values[i];
    return NULL;
}

HG_PRINTF(3, 4)
static void host_fail(const struct hg_host *host, const char *option, const char *format, ...)
{
    va_list arguments;

    hg_error_clear(&complaint);
    va_start(arguments, format);
    complaint.text = hg_format_list(format, arguments);
    va_end(arguments);
    complaint_has_place = option != NULL;
    if (option)
        hg_node_fail(binding_of(host)->node, option, &complaint, "%s", complaint.text);
}

HG_PRINTF(3, 4)
static void host_log(const struct hg_host *host, enum hg_log_level level, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    hg_log_list(level, binding_of(host)->module.descriptor.name, format, arguments);
    va_end(arguments);
}

bool hg_instance_open(struct hg_instance *instance, const struct hg_binding *binding,
                      struct hg_error *error)
{
    instance->host = (struct hg_host){
        .option = host_option,
        .fail = host_fail,
        .log = host_log,
        .now_ms = hg_clock_now,
        .monotonic_ms = hg_clock_monotonic,
        .random = hg_random_secret,
    };
    instance->binding = binding;
    instance->state = binding->module.descriptor.open(&instance->host);

    bool has_place = complaint.text && complaint_has_place;

    if (hg_instance_finish(instance, instance->state != NULL, error))
        return true;
    return !has_place && hg_node_fail(binding->node, NULL, error, "%s", error->text);
}

void hg_instance_close(struct hg_instance *instance)
{
    if (!instance->state)
        return;
    instance->binding->module.descriptor.close(instance->state);
    instance->state = NULL;
    hg_instance_finish(instance, true, NULL);
}

bool hg_instance_finish(const struct hg_instance *instance, bool succeeded, struct hg_error *error)
{
    if (!succeeded && complaint.text)
        hg_fail(error, "%s", complaint.text);
    else if (!succeeded)
        hg_instance_blame(instance, error, "failed without saying why");
    hg_error_clear(&complaint);
    return succeeded;
}

bool hg_instance_blame(const struct hg_instance *instance, struct hg_error *error,
                       const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *deed = hg_format_list(format, arguments);
    va_end(arguments);
    hg_fail(error, "the plugin \"%s\" " BLAME " %s", instance->binding->module.descriptor.name,
            deed);
    free(deed);
    return false;
}

bool hg_instance_is_blamed(const struct hg_error *error)
{
    return strstr(error->text, BLAME);
}
