/*
 * The text is cut into tokens, each of which becomes one letter on a stack, and the top of the
 * stack is rewritten by the rules of the grammar. It is JSON if one value is left.
 */
#include "judge.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

/* s: a string, v: any other value, A and O: an open array or object that awaits a comma or end. */
static const char *const rules[][2] = {
    {"[]", "v"}, {"[s", "A"},   {"[v", "A"},   {"A,s", "A"},   {"A,v", "A"},   {"A]", "v"},
    {"{}", "v"}, {"{s:s", "O"}, {"{s:v", "O"}, {"O,s:s", "O"}, {"O,s:v", "O"}, {"O}", "v"},
};

/* Each of these returns what follows its token, or NULL. */

static const char *after_character(const char *at)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    unsigned lead = (unsigned char)*at++;
    size_t length = 0;

    while (lead << length & 0x80)
        length++;
    if (length == 0)
        return lead >= 0x20 ? at : NULL;
    if (length == 1 || length > 4)
        return NULL;

    uint32_t point = lead & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((*at & 0xc0) != 0x80)
            return NULL;
        point = point << 6 | (*at++ & 0x3f);
    }
    return point >= least[length] && point <= 0x10ffff && point >> 11 != 0xd800 >> 11 ? at : NULL;
}

static const char *after_string(const char *at)
{
    for (at++; at && *at != '"';) {
        if (*at != '\\')
            at = after_character(at);
        else if (at[1] == 'u')
            at = strspn(at + 2, "0123456789abcdefABCDEF") >= 4 ? at + 6 : NULL;
        else
            at = strspn(at + 1, "\"\\/bfnrt") > 0 ? at + 2 : NULL;
    }
    return at ? at + 1 : NULL;
}

static const char *after_digits(const char *at)
{
    size_t count = strspn(at, "0123456789");

    return count > 0 ? at + count : NULL;
}

static const char *after_scalar(const char *at)
{
    static const char *const words[] = {"true", "false", "null"};

    for (size_t i = 0; i < HG_COUNT(words); i++)
        if (hg_text_after(at, words[i]))
            return at + strlen(words[i]);
    at += *at == '-';
    at = *at == '0' ? at + 1 : after_digits(at);
    if (at && *at == '.')
        at = after_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = after_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static void push(struct hg_buffer *stack, const char *letter)
{
    hg_buffer_add(stack, letter, 1);
    for (size_t i = 0; i < HG_COUNT(rules); i++) {
        size_t length = strlen(rules[i][0]);

        if (length <= stack->size && rules[i][0][length - 1] == *letter &&
            strcmp(stack->data + stack->size - length, rules[i][0]) == 0) {
            stack->size -= length;
            push(stack, rules[i][1]);
            return;
        }
    }
}

bool judge_json(struct hg_bytes text, size_t depth_limit)
{
    struct hg_buffer copy = {0}, stack = {0};
    size_t depth = 0;

    hg_buffer_add(&copy, text.data, text.size);

    const char *at = copy.data;
    while (at && *(at += strspn(at, " \t\r\n"))) {
        if (strchr("[]{}:,", *at)) {
            depth = depth + (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
            push(&stack, at);
            at = depth <= depth_limit ? at + 1 : NULL;
        } else {
            push(&stack, *at == '"' ? "s" : "v");
            at = *at == '"' ? after_string(at) : after_scalar(at);
        }
    }

    bool valid = at == copy.data + copy.size && stack.size == 1 && strchr("sv", *stack.data);

    hg_buffer_clear(&copy);
    hg_buffer_clear(&stack);
    return valid;
}
