/*
 * The one file that knows http-parser. Its callbacks pause it at each step, so that the caller
 * decides what follows with no parser on the stack. The head is kept in one reused buffer: the
 * target, then each header's name and value, with a NUL after each.
 */
#include "net/request.h"

#include "base/memory.h"

#include <http_parser.h>
#include <string.h>
#include <strings.h>

enum part { TARGET, NAME, VALUE, BODY };

struct request {
    struct hg_request public;
    http_parser parser;
    enum hg_request_step step;
    enum part part;
    struct hg_buffer head;
    size_t head_read;  /* bytes of input, white space included */
    size_t headers_at; /* in `head` */
};

static int report(http_parser *parser, enum hg_request_step step)
{
    struct request *request = parser->data;

    request->step = step;
    http_parser_pause(parser, 1);
    return 0;
}

static void begin_part(struct request *request, enum part part)
{
    struct hg_buffer *head = &request->head;

    while (request->part == VALUE &&
           (head->data[head->size - 1] == ' ' || head->data[head->size - 1] == '\t'))
        head->size--;
    hg_buffer_add(head, "", 1);
    if (request->part == TARGET)
        request->headers_at = head->size;
    request->part = part;
}

static int add_to_part(http_parser *parser, enum part part, const char *data, size_t size)
{
    struct request *request = parser->data;

    /* Trailers come after the request was admitted, so they must not pass for headers. */
    if (request->part == BODY)
        return 0;

    /* The parser lets both through, and a proxy in front may read either in another way. */
    if (memchr(data, '\0', size) || (part == NAME && memchr(data, ' ', size))) {
        request->public.fault = "a header holds a NUL, or its name a space";
        return -1;
    }
    if (request->part != part)
        begin_part(request, part);
    hg_buffer_add(&request->head, data, size);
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
    struct request *request = parser->data;
    struct hg_request *public = &request->public;

    if (parser->http_major != 1) {
        public->fault = "only HTTP/1.0 and HTTP/1.1 are spoken here";
        return report(parser, HG_REQUEST_MALFORMED);
    }
    if (request->part == NAME)
        begin_part(request, VALUE);
    begin_part(request, BODY);
    split_target(public, request->head.data);
    public->method = http_method_str(parser->method);
    public->chunked = parser->flags & F_CHUNKED;
    public->length = parser->flags & F_CONTENTLENGTH ? parser->content_length : 0;
    public->keep_alive = parser->http_minor > 0 && http_should_keep_alive(parser);

    const char *expect = hg_request_header(public, "expect");
    public->expects_continue =
        parser->http_minor > 0 && expect && strcasecmp(expect, "100-continue") == 0;
    return report(parser, HG_REQUEST_HEAD);
}

/* Only chunks pause it: after the last byte of any other body, no input may come to resume it. */
static int on_body(http_parser *parser, const char *data, size_t size)
{
    struct request *request = parser->data;

    request->public.piece = (struct hg_bytes){data, size};
    return request->public.chunked ? report(parser, HG_REQUEST_MORE) : 0;
}

static int on_end(http_parser *parser)
{
    return report(parser, HG_REQUEST_END);
}

struct hg_request *hg_request_new(void)
{
    struct request *request = hg_allocate(sizeof *request);

    hg_request_rewind(&request->public);
    return &request->public;
}

void hg_request_free(struct hg_request *public)
{
    struct request *request = HG_CONTAINER(public, struct request, public);

    hg_buffer_clear(&request->head);
    free(request);
}

void hg_request_rewind(struct hg_request *public)
{
    struct request *request = HG_CONTAINER(public, struct request, public);

    hg_buffer_rewind(&request->head);
    *request = (struct request){.head = request->head, .parser.data = request};
    http_parser_init(&request->parser, HTTP_REQUEST);
}

enum hg_request_step hg_request_read(struct hg_request *public, struct hg_bytes *input)
{
    static const http_parser_settings callbacks = {
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head_end,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    struct request *request = HG_CONTAINER(public, struct request, public);
    bool in_head = request->part != BODY;
    size_t size = input->size;

    public->piece = (struct hg_bytes){0};
    if (in_head)
        size = HG_MIN(size, HG_REQUEST_HEAD_LIMIT - request->head_read);
    if (size == 0)
        return HG_REQUEST_OVERSIZED;

    request->step = HG_REQUEST_MORE;
    size_t used = http_parser_execute(&request->parser, &callbacks, input->data, size);
    enum http_errno code = HTTP_PARSER_ERRNO(&request->parser);

    *input = (struct hg_bytes){(const char *)input->data + used, input->size - used};
    if (in_head)
        request->head_read += used;
    if (code != HPE_OK && code != HPE_PAUSED) {
        if (!public->fault)
        public->fault = http_errno_description(code);
        return HG_REQUEST_MALFORMED;
    }
    http_parser_pause(&request->parser, 0);
    return request->step;
}

bool hg_request_next_header(const struct hg_request *public, struct hg_header *header)
{
    const struct request *request = (const struct request *)public;
    const char *next = header->value ? header->value + strlen(header->value) + 1
                                     : request->head.data + request->headers_at;

    if (next >= request->head.data + request->head.size)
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
