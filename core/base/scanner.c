/*
 * Recursive descent, in two manners over the same tokens: skip_value() only checks, and
 * read_value() also builds. Both are bounded in depth. A token that needs decoding, a number or a
 * string with escapes, is handed to cJSON once it is known to be well formed.
 */
#include "base/scanner.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { DEPTH_LIMIT = 64, VALUE_LIMIT = 100000, NUMBER_LIMIT = 63 };

struct scanner {
    const char *start, *at, *end;
    int payload_depth;
    size_t values;
    bool escaped, has_nul; /* of the last string */
    struct hg_scan_fault *fault;
};

static bool refuse(struct scanner *scanner, const char *cause)
{
    scanner->fault->cause = cause;
    scanner->fault->offset = (size_t)(scanner->at - scanner->start);
    return false;
}

static bool refuse_syntax(struct scanner *scanner)
{
    return refuse(scanner, scanner->at < scanner->end ? "is not valid JSON"
                                                      : "is not valid JSON: it ends too soon");
}

/* The end of the text reads as a NUL, which no rule accepts. */
static char peek(const struct scanner *scanner)
{
    return scanner->at < scanner->end ? *scanner->at : '\0';
}

static bool accept(struct scanner *scanner, char wanted)
{
    bool found = peek(scanner) == wanted;

    scanner->at += found;
    return found;
}

static bool accept_word(struct scanner *scanner, const char *word)
{
    size_t length = strlen(word);
    bool found =
        (size_t)(scanner->end - scanner->at) >= length && memcmp(scanner->at, word, length) == 0;

    scanner->at += found ? length : 0;
    return found;
}

static void skip_space(struct scanner *scanner)
{
    for (char c; (c = peek(scanner)) == ' ' || c == '\n' || c == '\r' || c == '\t';)
        scanner->at++;
}

static bool accept_mark(struct scanner *scanner, char mark)
{
    skip_space(scanner);
    return accept(scanner, mark);
}

static bool skip_digits(struct scanner *scanner)
{
    const char *first = scanner->at;

    while (isdigit((unsigned char)peek(scanner)))
        scanner->at++;
    return scanner->at > first;
}

static bool skip_number(struct scanner *scanner)
{
    accept(scanner, '-');
    if (!accept(scanner, '0') && !skip_digits(scanner))
        return refuse_syntax(scanner);
    if (accept(scanner, '.') && !skip_digits(scanner))
        return refuse_syntax(scanner);
    if (accept(scanner, 'e') || accept(scanner, 'E')) {
        if (!accept(scanner, '+'))
            accept(scanner, '-');
        if (!skip_digits(scanner))
            return refuse_syntax(scanner);
    }
    return true;
}

/* After the backslash. */
static bool skip_escape(struct scanner *scanner)
{
    scanner->escaped = true;
    if (accept_word(scanner, "u0000")) {
        scanner->has_nul = true;
    } else if (accept(scanner, 'u')) {
        for (int i = 0; i < 4; i++, scanner->at++)
            if (!isxdigit((unsigned char)peek(scanner)))
                return refuse_syntax(scanner);
    } else if (peek(scanner) && strchr("\"\\/bfnrt", peek(scanner))) {
        scanner->at++;
    } else {
        return refuse_syntax(scanner);
    }
    return true;
}

/* Most of a payload is plain ASCII inside strings, so that is passed eight bytes at a time. */
static void skip_plain_text(struct scanner *scanner)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    const char *at = scanner->at;

    for (uint64_t word; scanner->end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);

        /* Each term sets a high bit if any byte is of its kind. */
        uint64_t control = word - ones * ' ';
        uint64_t quote = (word ^ ones * '"') - ones;
        uint64_t backslash = (word ^ ones * '\\') - ones;
        if ((word | control | quote | backslash) & ones * 0x80)
            break;
    }
    while (at < scanner->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    scanner->at = at;
}

static bool skip_string(struct scanner *scanner)
{
    scanner->escaped = scanner->has_nul = false;
    if (!accept(scanner, '"'))
        return refuse_syntax(scanner);
    for (;;) {
        skip_plain_text(scanner);
        if (accept(scanner, '"'))
            return true;
        if (accept(scanner, '\\')) {
            if (!skip_escape(scanner))
                return false;
            continue;
        }
        if ((unsigned char)peek(scanner) < ' ')
            return refuse_syntax(scanner);

        size_t length = hg_text_character(scanner->at, (size_t)(scanner->end - scanner->at));
        if (length == 0)
            return refuse(scanner, "is not valid UTF-8");
        scanner->at += length;
    }
}

static bool skip_scalar(struct scanner *scanner)
{
    if (peek(scanner) == '"')
        return skip_string(scanner);
    if (isalpha((unsigned char)peek(scanner)))
        return accept_word(scanner, "true") || accept_word(scanner, "false") ||
               accept_word(scanner, "null") || refuse_syntax(scanner);
    return skip_number(scanner);
}

/* Enters an object or an array, and returns the mark that will end it; else returns NUL. */
static char enter(struct scanner *scanner)
{
    if (accept_mark(scanner, '{'))
        return '}';
    return accept(scanner, '[') ? ']' : '\0';
}

static bool skip_value(struct scanner *scanner, int depth)
{
    char closer = enter(scanner);

    if (!closer)
        return skip_scalar(scanner);
    if (depth > HG_PAYLOAD_DEPTH_LIMIT)
        return refuse(scanner, "is nested more than 256 levels deep");
    if (accept_mark(scanner, closer))
        return true;
    do {
        skip_space(scanner);
        if (closer == '}' && !skip_string(scanner))
            return false;
        if (closer == '}' && !accept_mark(scanner, ':'))
            return refuse_syntax(scanner);
        if (!skip_value(scanner, depth + 1))
            return false;
    } while (accept_mark(scanner, ','));
    return accept_mark(scanner, closer) || refuse_syntax(scanner);
}

static cJSON *read_scalar(struct scanner *scanner)
{
    const char *token = scanner->at;

    if (!skip_scalar(scanner))
        return NULL;

    size_t length = (size_t)(scanner->at - token);
    cJSON *node = NULL;

    if (*token == '"' && !scanner->escaped) {
        node = hg_must(cJSON_CreateStringReference(hg_must(strndup(token + 1, length - 2))));
        node->type &= ~cJSON_IsReference;
    } else if (*token == '"' && scanner->has_nul) {
        refuse(scanner, "has a NUL character");
    } else if (*token != '"' && length > NUMBER_LIMIT) {
        refuse(scanner, "has a number of more than 63 characters");
    } else if (!(node = cJSON_ParseWithLength(token, length))) {
        refuse(scanner, "has half of a surrogate pair");
    } else if (cJSON_IsNumber(node)) {
        node->valuestring = hg_must(strndup(token, length)); /* for hg_scan_print() */
    }
    return node;
}

static cJSON *read_payload(struct scanner *scanner)
{
    skip_space(scanner);

    const char *first = scanner->at;
    if (!skip_value(scanner, 1))
        return NULL;

    cJSON *node = hg_must(cJSON_CreateStringReference(first));
    node->type = (*first == 'n' ? cJSON_NULL : cJSON_Raw) | cJSON_IsReference;
    node->valuedouble = (double)(scanner->at - first);
    return node;
}

struct hg_bytes hg_scan_payload(const cJSON *node)
{
    return (struct hg_bytes){node->valuestring, (size_t)node->valuedouble};
}

/* A fault gains its path from the inside out, as the descent unwinds. */
static void blame(struct hg_scan_fault *fault, const char *name)
{
    char *inner = fault->path;

    fault->path = inner ? hg_format("%s.%s", name, inner) : hg_copy_text(name);
    free(inner);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_names(struct scanner *scanner, const cJSON *object)
{
    const char **names = hg_resize(NULL, (size_t)cJSON_GetArraySize(object), sizeof *names);
    const char *repeated = NULL;
    size_t count = 0;

    for (const cJSON *member = object->child; member; member = member->next)
        names[count++] = member->string;
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count && !repeated; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            repeated = names[i];
    free(names);
    if (repeated)
        blame(scanner->fault, repeated);
    return !repeated || refuse(scanner, "is given twice");
}

static cJSON *read_value(struct scanner *scanner, int depth);

static cJSON *read_member(struct scanner *scanner, int depth)
{
    skip_space(scanner);
    if (peek(scanner) != '"') {
        refuse_syntax(scanner);
        return NULL;
    }

    cJSON *key = read_scalar(scanner);
    if (!key)
        return NULL;

    const char *name = key->valuestring;
    cJSON *value = NULL;

    if (!accept_mark(scanner, ':'))
        refuse_syntax(scanner);
    else if (depth == scanner->payload_depth &&
             (strcmp(name, "payload") == 0 || strcmp(name, "data") == 0))
        value = read_payload(scanner);
    else
        value = read_value(scanner, depth + 1);

    if (value) {
        value->string = key->valuestring;
        key->valuestring = NULL;
    } else {
        blame(scanner->fault, name);
    }
    cJSON_Delete(key);
    return value;
}

static bool read_items(struct scanner *scanner, cJSON *container, char closer, int depth)
{
    if (depth > DEPTH_LIMIT)
        return refuse(scanner, "is nested more than 64 levels deep");
    if (accept_mark(scanner, closer))
        return true;
    do {
        if (++scanner->values > VALUE_LIMIT)
            return refuse(scanner, "has more than 100000 values outside payloads");

        cJSON *item = closer == '}' ? read_member(scanner, depth) : read_value(scanner, depth + 1);
        if (!item)
            return false;
        cJSON_AddItemToArray(container, item);
    } while (accept_mark(scanner, ','));
    if (!accept_mark(scanner, closer))
        return refuse_syntax(scanner);
    return closer == ']' || check_names(scanner, container);
}

static cJSON *read_value(struct scanner *scanner, int depth)
{
    char closer = enter(scanner);

    if (!closer)
        return read_scalar(scanner);

    cJSON *container = hg_must(closer == '}' ? cJSON_CreateObject() : cJSON_CreateArray());
    if (read_items(scanner, container, closer, depth))
        return container;
    cJSON_Delete(container);
    return NULL;
}

static struct scanner begin(struct hg_bytes text, struct hg_scan_fault *fault)
{
    const char *start = text.data;

    *fault = (struct hg_scan_fault){0};
    return (struct scanner){.start = start, .at = start, .end = start + text.size, .fault = fault};
}

static bool finish(struct scanner *scanner)
{
    skip_space(scanner);
    return scanner->at == scanner->end || refuse_syntax(scanner);
}

cJSON *hg_scan(struct hg_bytes text, int payload_depth, struct hg_scan_fault *fault)
{
    struct scanner scanner = begin(text, fault);

    scanner.payload_depth = payload_depth;
    accept_word(&scanner, "\xef\xbb\xbf"); /* RFC 8259 lets a parser ignore a byte order mark */

    cJSON *document = read_value(&scanner, 1);
    if (document && !finish(&scanner)) {
        cJSON_Delete(document);
        return NULL;
    }
    return document;
}

static void restore_numbers(cJSON *value)
{
    if (cJSON_IsNumber(value))
        value->type = cJSON_Raw;
    for (cJSON *item = value->child; item; item = item->next)
        restore_numbers(item);
}

const char *hg_scan_print(struct hg_arena *arena, const cJSON *value)
{
    cJSON *copy = hg_must(cJSON_Duplicate(value, true));

    restore_numbers(copy);

    const char *text = hg_json_print(arena, copy).data;
    cJSON_Delete(copy);
    return text;
}

bool hg_scan_is_json(struct hg_bytes text)
{
    struct hg_scan_fault fault;
    struct scanner scanner = begin(text, &fault);

    return skip_value(&scanner, 1) && finish(&scanner);
}
