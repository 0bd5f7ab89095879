#include "catalog/refusal.h"

#include "base/memory.h"
#include "store/write.h"

static bool replace(struct hg_refusal *refusal, struct hg_refusal with)
{
    hg_refusal_clear(refusal);
    *refusal = with;
    return false;
}

bool hg_refuse(struct hg_refusal *refusal, int status, const char *code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = hg_format_list(format, arguments);
    va_end(arguments);
    return replace(refusal, (struct hg_refusal){.status = status, .code = code, .text = text});
}

bool hg_refuse_field(struct hg_refusal *refusal, const char *field, const char *format, ...)
{
    struct hg_refusal with = {422, "value_error", "body", field ? hg_copy_text(field) : NULL, NULL};
    va_list arguments;

    va_start(arguments, format);
    with.text = hg_format_list(format, arguments);
    va_end(arguments);
    return replace(refusal, with);
}

bool hg_refuse_unstored(struct hg_refusal *refusal, const struct hg_write *write)
{
    return hg_refuse(refusal, 503, "unavailable", "the queue %s; try again",
                     write->group.status == HG_GROUP_FULL ? "is full" : "cannot be written");
}

bool hg_refuse_access(struct hg_refusal *refusal, const char *text)
{
    return hg_refuse(refusal, 403, "insufficient access", "%s", text); /* Svix's code has a space */
}

bool hg_refuse_missing(struct hg_refusal *refusal, const char *what, const char *name)
{
    return hg_refuse(refusal, 404, "not_found", "there is no %s \"%.256s\"", what, name);
}

bool hg_refusal_within(struct hg_refusal *refusal, const char *field)
{
    char *inner = refusal->field;

    refusal->field = inner ? hg_format("%s.%s", field, inner) : hg_copy_text(field);
    free(inner);
    return false;
}

char *hg_refusal_sentence(const struct hg_refusal *refusal)
{
    if (!refusal->place)
        return hg_copy_text(refusal->text);
    if (!refusal->field)
        return hg_format("the %s %s", refusal->place, refusal->text);
    return hg_format("%s %s", refusal->field, refusal->text);
}

void hg_refusal_clear(struct hg_refusal *refusal)
{
    free(refusal->field);
    free(refusal->text);
    *refusal = (struct hg_refusal){0};
}
