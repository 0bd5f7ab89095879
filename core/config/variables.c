#include "config/variables.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

size_t hg_variables_name_length(const char *text)
{
    size_t length = 0;

    if (isdigit((unsigned char)*text))
        return 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* `name` follows a ${. Returns what follows the }, or NULL. */
static const char *expand_one(struct hg_buffer *out, const char *name, struct hg_error *error)
{
    size_t length = hg_variables_name_length(name);
    const char *fallback = hg_text_after(name + length, ":-");
    const char *end = fallback ? fallback + strcspn(fallback, "{}") : name + length;

    if (length == 0 || *end != '}') {
        hg_fail(error,
                "a variable is written ${NAME} or ${NAME:-default}, and a literal ${ is $${");
        return NULL;
    }

    char *terminated = hg_must(strndup(name, length));
    const char *value = getenv(terminated);

    free(terminated);
    if (fallback && (!value || !*value)) {
        hg_buffer_add(out, fallback, (size_t)(end - fallback));
    } else if (value) {
        hg_buffer_add_text(out, value);
    } else {
        hg_fail(error, "the environment variable %.*s is not set", (int)length, name);
        return NULL;
    }
    return end + 1;
}

char *hg_variables_expand(const char *text, struct hg_error *error)
{
    struct hg_buffer out = {0};

    hg_buffer_reserve(&out, strlen(text));
    while (text && *text) {
        if (hg_text_after(text, "$${")) {
            hg_buffer_add_text(&out, "${");
            text += strlen("$${");
        } else if (hg_text_after(text, "${")) {
            text = expand_one(&out, text + strlen("${"), error);
        } else {
            hg_buffer_add(&out, text++, 1);
        }
    }
    if (!text)
        hg_buffer_clear(&out);
    return out.data;
}
