#include "signer-hmac/template.h"

#include <stdio.h>
#include <string.h>

const char *const hg_field_names[HG_FIELDS] = {
    [HG_FIELD_ID] = "id",
    [HG_FIELD_TYPE] = "type",
    [HG_FIELD_APPLICATION] = "application",
    [HG_FIELD_ENDPOINT] = "endpoint",
    [HG_FIELD_ATTEMPT] = "attempt",
    [HG_FIELD_TIMESTAMP] = "timestamp",
    [HG_FIELD_TIMESTAMP_MS] = "timestamp_ms",
    [HG_FIELD_URL] = "url",
    [HG_FIELD_BODY] = "body",
    [HG_FIELD_SIGNATURE] = "signature",
};

static enum hg_field field_named(const char *name, size_t length)
{
    enum hg_field field = 0;

    while (field < HG_FIELDS &&
           (strncmp(hg_field_names[field], name, length) != 0 || hg_field_names[field][length]))
        field++;
    return field;
}

static void refuse_placeholder(const char *name, size_t length, const struct hg_host *host,
                               const char *option)
{
    char known[HG_FIELDS * sizeof " {timestamp_ms}"];
    size_t used = 0;

    for (size_t i = 0; i < HG_FIELDS; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, " {%s}", hg_field_names[i]);
    host->fail(host, option, "there is no placeholder {%.*s}; there are%s", (int)length, name,
               known);
}

/* Returns what follows the part, or NULL. */
static const char *compile_part(struct hg_part *part, const char *source,
                                const struct hg_host *host, const char *option)
{
    size_t length = strcspn(source, "{}");

    *part = (struct hg_part){HG_FIELD_NONE, {source, length}};
    if (length > 0)
        return source + length;
    if (source[1] == source[0]) {
        part->literal.size = 1;
        return source + 2;
    }

    const char *name = source + 1;

    length = strcspn(name, "{}");
    if (source[0] != '{' || name[length] != '}') {
        host->fail(host, option, "has a brace with no partner; a literal one is {{ or }}");
        return NULL;
    }
    part->field = field_named(name, length);
    if (part->field != HG_FIELD_NONE)
        return name + length + 1;
    refuse_placeholder(name, length, host, option);
    return NULL;
}

bool hg_template_compile(struct hg_template *template, const char *source,
                         const struct hg_host *host, const char *option)
{
    while (*source) {
        if (template->count == HG_TEMPLATE_PARTS) {
            host->fail(host, option, "has more than %d placeholders and texts", HG_TEMPLATE_PARTS);
            return false;
        }

        struct hg_part *part = &template->parts[template->count++];

        source = compile_part(part, source, host, option);
        if (!source)
            return false;
        if (part->field != HG_FIELD_NONE)
            template->fields |= HG_FIELD_BIT(part->field);
    }
    return true;
}

void hg_template_fill(const struct hg_template *template, const struct hg_bytes values[HG_FIELDS],
                      struct hg_bytes filled[HG_TEMPLATE_PARTS])
{
    for (size_t i = 0; i < template->count; i++) {
        const struct hg_part *part = &template->parts[i];

        filled[i] = part->field == HG_FIELD_NONE ? part->literal : values[part->field];
    }
}

bool hg_template_is_readable(const struct hg_template *template)
{
    for (size_t i = 1; i < template->count; i++)
        if (template->parts[i - 1].field != HG_FIELD_NONE &&
            template->parts[i].field != HG_FIELD_NONE)
            return false;
    return true;
}

/* Signatures are measured, not searched for an end: a separator may occur within one. */
static size_t span_of_signatures(const char *text, size_t size, struct hg_signature_form form)
{
    size_t gap = form.separator ? strlen(form.separator) : 0;
    size_t span = form.length;

    while (form.separator && span + gap + form.length <= size &&
           memcmp(text + span, form.separator, gap) == 0)
        span += gap + form.length;
    return span;
}

/* How much of `text` belongs to a part; more than `size` if the part is not there. */
static size_t span_of_part(const struct hg_template *template, size_t index, const char *text,
                           size_t size, struct hg_signature_form form)
{
    const struct hg_part *part = &template->parts[index];
    size_t later_parts = template->count - index - 1;

    if (part->field == HG_FIELD_NONE)
        return part->literal.size;
    if (part->field == HG_FIELD_SIGNATURE)
        return span_of_signatures(text, size, form);
    if (later_parts == 0)
        return size;

    struct hg_bytes next = part[1].literal;

    if (later_parts == 1)
        return next.size <= size ? size - next.size : SIZE_MAX;

    const char *end = memmem(text, size, next.data, next.size);

    return end ? (size_t)(end - text) : SIZE_MAX;
}

bool hg_template_match(const struct hg_template *template, const char *text,
                       struct hg_signature_form form, struct hg_bytes values[HG_FIELDS])
{
    size_t size = strlen(text);

    for (size_t i = 0; i < template->count; i++) {
        const struct hg_part *part = &template->parts[i];
        struct hg_bytes known = part->field == HG_FIELD_NONE ? part->literal : values[part->field];
        size_t span = span_of_part(template, i, text, size, form);

        if (span > size)
            return false;
        if (!known.data)
            values[part->field] = (struct hg_bytes){text, span};
        else if (known.size != span || memcmp(known.data, text, span) != 0)
            return false;
        text += span;
        size -= span;
    }
    return size == 0;
}
