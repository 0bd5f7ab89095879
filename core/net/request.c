/*
 * http-parser does the reading. Its callbacks pause it at each step, so that the caller
 * decides what follows with no parser on the stack. The head is kept in one reused buffer: the
 * target, then each header's name and value, with a NUL after each.
 */
#include "net/request.h"

#include "base/memory.h"

#include <http_parser.h>
#include <string.h>
#include <strings.h>

enum part { TARGET, NAME, VALUE, BODY };

struct reader {
    struct hg_request request;
    http_parser parser;
    enum hg_request_step step;
    enum part part;
    struct hg_buffer head;
    size_t head_read;  /* bytes of input, white space included */
    size_t headers_at; /* in `head` */
};

static int report(http_parser *parser, enum hg_request_step step)
{
    struct reader *reader = parser->data;

    reader->step = step;
    http_parser_pause(parser, 1);
    return 0;
}

static void begin_part(struct reader *reader, enum part part)
{
    struct hg_buffer *head = &reader->head;

    while (reader->part == VALUE &&
           (head->data[head->size - 1] == ' ' || head->data[head->size - 1] == '\t'))
        head->size--;
    hg_buffer_add(head, "", 1);
    if (reader->part == TARGET)
        reader->headers_at = head->size;
    reader->part = part;
}

static int add_to_part(http_parser *parser, enum part part, const char *data, size_t size)
{
    struct reader *reader = parser->data;

    /* Trailers come after the request was admitted, so they must not pass for headers. */
    if (reader->part == BODY)
        return 0;

    /* The parser lets both through, and a proxy in front may read either in another way. */
    if (memchr(data, '\0', size) || (part == NAME && memchr(data, ' ', size))) {
        reader->request.fault = "a header holds a NUL, or its name a space";
        return -1;
    }
    if (reader->part != part)
        begin_part(reader, part);
    hg_buffer_add(&reader->head, data, size);
    return 0;
}

static int on_target(http_parser *parser, const char *data, size_t size)
{
    return add_to_part(parser, TARGET, data, size);
}

static int on_name(http_parser *parser, const char *data, size_t size)
{
    return add_to_part(parser, NAME, data, size);
}

static int on_value(http_parser *parser, const char *data, size_t size)
{
    return add_to_part(parser, VALUE, data, size);
}

static void split_target(struct hg_request *request, char *target)
{
    char *mark = strchr(target, '?');

    if (mark)
        *mark = '\0';
    request->query = mark ? mark + 1 : "";

    /* A proxy may send the whole URL. */
    const char *authority = target[0] == '/' ? NULL : strstr(target, "://");
    const char *path = authority ? strchr(authority + strlen("://"), '/') : target;
    request->path = path ? path : "/";
}

static int on_head_end(http_parser *parser)
{
    struct reader *reader = parser->data;
    struct hg_request *request = &reader->request;

    if (parser->http_major != 1) {
        request->fault = "only HTTP/1.0 and HTTP/1.1 are spoken here";
        return report(parser, HG_REQUEST_MALFORMED);
    }
    if (reader->part == NAME)
        begin_part(reader, VALUE);
    begin_part(reader, BODY);
    split_target(request, reader->head.data);
    request->method = http_method_str(parser->method);
    request->chunked = parser->flags & F_CHUNKED;
    request->length = parser->flags & F_CONTENTLENGTH ? parser->content_length : 0;
    request->keep_alive = parser->http_minor > 0 && http_should_keep_alive(parser);

    const char *expect = hg_request_header(request, "expect");
    request->expects_continue =
        parser->http_minor > 0 && expect && strcasecmp(expect, "100-continue") == 0;
    return report(parser, HG_REQUEST_HEAD);
}

/* Only chunks pause it: after the last byte of any other body, no input may come to resume it. */
static int on_body(http_parser *parser, const char *data, size_t size)
{
    struct reader *reader = parser->data;

    reader->request.piece = (struct hg_bytes){data, size};
    return reader->request.chunked ? report(parser, HG_REQUEST_MORE) : 0;
}

static int on_end(http_parser *parser)
{
    return report(parser, HG_REQUEST_END);
}

struct hg_request *hg_request_new(void)
{
    struct reader *reader = hg_allocate(sizeof *reader);

    hg_request_rewind(&reader->request);
    return &reader->request;
}

void hg_request_free(struct hg_request *request)
{
    struct reader *reader = HG_CONTAINER(request, struct reader, request);

    hg_buffer_clear(&reader->head);
    free(reader);
}

void hg_request_rewind(struct hg_request *request)
{
    struct reader *reader = HG_CONTAINER(request, struct reader, request);

    hg_buffer_rewind(&reader->head);
    *reader = (struct reader){.head = reader->head, .parser.data = reader};
    http_parser_init(&reader->parser, HTTP_REQUEST);
}

enum hg_request_step hg_request_read(struct hg_request *request, struct hg_bytes *input)
{
    static const http_parser_settings callbacks = {
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head_end,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    struct reader *reader = HG_CONTAINER(request, struct reader, request);
    bool in_head = reader->part != BODY;
    size_t size = input->size;

    request->piece = (struct hg_bytes){0};
    if (in_head)
        size = HG_MIN(size, HG_REQUEST_HEAD_LIMIT - reader->head_read);
    if (size == 0)
        return HG_REQUEST_OVERSIZED;

    reader->step = HG_REQUEST_MORE;
    size_t used = http_parser_execute(&reader->parser, &callbacks, input->data, size);
    enum http_errno code = HTTP_PARSER_ERRNO(&reader->parser);

    *input = (struct hg_bytes){(const char *)input->data + used, input->size - used};
    if (in_head)
        reader->head_read += used;
    if (code != HPE_OK && code != HPE_PAUSED) {
        if (!request->fault)
            request->fault = http_errno_description(code);
        return HG_REQUEST_MALFORMED;
    }
    http_parser_pause(&reader->parser, 0);
    return reader->step;
}

bool hg_request_next_header(const struct hg_request *request, struct hg_header *header)
{
    const struct reader *reader = (const struct reader *)request;
    const char *next = header->value ? header->value + strlen(header->value) + 1
                                     : reader->head.data + reader->headers_at;

    if (next >= reader->head.data + reader->head.size)
        return false;
    *header = (struct hg_header){next, next + strlen(next) + 1};
    return true;
}

const char *hg_request_header(const struct hg_request *request, const char *name)
{
    for (struct hg_header header = {0}; hg_request_next_header(request, &header);)
        if (strcasecmp(header.name, name) == 0)
            return header.value;
    return NULL;
}

const char *hg_request_status_text(int status)
{
    const char *text = http_status_str((enum http_status)status);

    return text[0] == '<' ? "" : text;
}
