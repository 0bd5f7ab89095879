#include "config/scalar.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "config/quantity.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool parse_choice(const char *const *choices, struct hg_value *value)
{
    for (size_t i = 0; choices[i]; i++) {
        if (strcasecmp(value->text, choices[i]) == 0) {
            value->text = choices[i];
            value->integer = (int64_t)i;
            return true;
        }
    }
    return false;
}

static bool refuse_choice(const char *const *choices, struct hg_error *error)
{
    struct hg_buffer list = {0};

    hg_buffer_add_text(&list, "is not one of");
    for (size_t i = 0; choices[i]; i++)
        hg_buffer_format(&list, "%s %s", i > 0 ? "," : "", choices[i]);
    hg_fail(error, "%s", list.data);
    hg_buffer_clear(&list);
    return false;
}

static bool parse_boolean(struct hg_value *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    bool parsed = parse_choice(words, value);

    value->integer %= 2;
    return parsed;
}

static bool parse_integer(struct hg_value *value)
{
    char *end;

    errno = 0;
    value->integer = strtoimax(value->text, &end, 10);
    return end != value->text && !*end && errno == 0;
}

static bool parse_number(struct hg_value *value)
{
    char *end;

    value->number = strtod(value->text, &end);
    if (end == value->text || !isfinite(value->number))
        return false;
    if (*end == '%') {
        value->number /= 100;
        end++;
    }
    return !*end;
}

static struct hg_quantity_text format_bound(enum hg_option_type type, double bound)
{
    int64_t whole = bound >= (double)INT64_MAX ? INT64_MAX : (int64_t)HG_MAX(bound, 0);
    struct hg_quantity_text out;

    if (type == HG_OPTION_DURATION)
        return hg_duration_format(whole);
    if (type == HG_OPTION_SIZE)
        return hg_size_format(whole);
    snprintf(out.text, sizeof out.text, "%.15g", bound);
    return out;
}

static bool check_range(const struct hg_option *option, double number, struct hg_error *error)
{
    bool bounded = option->minimum < option->maximum;

    if (bounded && (number < option->minimum || number > option->maximum))
        return hg_fail(error, "is not between %s and %s",
                       format_bound(option->type, option->minimum).text,
                       format_bound(option->type, option->maximum).text);

    /* A plugin that gave no bounds does not expect a duration that overflows every sum. */
    if (!bounded && option->type == HG_OPTION_DURATION && number >= (double)INT64_MAX)
        return hg_fail(error, "is too long: give a duration such as 30d");
    return true;
}

bool hg_scalar_parse(const struct hg_option *option, struct hg_value *value, struct hg_error *error)
{
    switch (option->type) {
    case HG_OPTION_TEXT:
        return true;
    case HG_OPTION_PATH:
        return *value->text || hg_fail(error, "is empty, and must be a path");
    case HG_OPTION_CHOICE:
        return parse_choice(option->choices, value) || refuse_choice(option->choices, error);
    case HG_OPTION_BOOLEAN:
        return parse_boolean(value) || hg_fail(error, "is neither true nor false");
    case HG_OPTION_NUMBER:
        if (!parse_number(value))
            return hg_fail(error, "is not a number such as 1.5 or 10%%");
        return check_range(option, value->number, error);
    case HG_OPTION_INTEGER:
        if (!parse_integer(value))
            return hg_fail(error, "is not a whole number");
        break;
    case HG_OPTION_DURATION:
        if (!hg_duration_parse(value->text, &value->integer))
            return hg_fail(error, "is not a duration such as 250ms, 20s, 5m, 1h30m or 30d");
        break;
    case HG_OPTION_SIZE:
        if (!hg_size_parse(value->text, &value->integer))
            return hg_fail(error, "is not a size such as 4096, 512KiB or 1MiB");
        break;
    }
    value->number = (double)value->integer;
    return check_range(option, value->number, error);
}
