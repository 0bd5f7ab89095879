/*
 * HTTP/1.1 toward a receiver: one request at a time, and its reply through http-parser.
 *
 * A connection is used again only after a whole request and a whole, well-formed reply with nothing
 * behind it. Otherwise a late byte of one exchange could pass for the answer to the next, and an
 * event that was never accepted would count as delivered.
 */
#include "net/protocol.h"

#include "base/memory.h"

#include <http_parser.h>
#include <stdio.h>

enum { NO_CONTENT = 204, NOT_MODIFIED = 304 };
enum { GO_ON = 0, SKIP_BODY = 1, STOP = -1 }; /* what callbacks tell the parser */

struct http1 {
    struct hg_protocol protocol;
    struct hg_transfer *transfer; /* or NULL */
    http_parser parser;
    struct hg_buffer name, value; /* of the header being read */
    bool in_value;
    bool replied; /* in full */
    bool spent;
};

static struct http1 *http1_of(struct hg_protocol *protocol)
{
    return HG_CONTAINER(protocol, struct http1, protocol);
}

static void end_header(struct http1 *http1)
{
    if (http1->in_value)
        hg_response_add_header(&http1->transfer->response,
                               (struct hg_bytes){http1->name.data, http1->name.size},
                               (struct hg_bytes){http1->value.data, http1->value.size});
    hg_buffer_rewind(&http1->name);
    hg_buffer_rewind(&http1->value);
    http1->in_value = false;
}

static int on_name(http_parser *parser, const char *data, size_t size)
{
    struct http1 *http1 = parser->data;

    if (http1->in_value)
        end_header(http1);
    hg_buffer_add(&http1->name, data, size);
    return GO_ON;
}

static int on_value(http_parser *parser, const char *data, size_t size)
{
    struct http1 *http1 = parser->data;

    http1->in_value = true;
    hg_buffer_add(&http1->value, data, size);
    return GO_ON;
}

static int on_head_end(http_parser *parser)
{
    struct http1 *http1 = parser->data;
    int status = (int)parser->status_code;

    end_header(http1);
    if (!hg_response_end_head(&http1->transfer->response, status))
        return STOP;
    if (status >= 200 && status != NO_CONTENT && status != NOT_MODIFIED)
        return GO_ON;

    /* These have no body, but a server that announces one may well send it. */
    http1->spent |= (parser->flags & F_CHUNKED) ||
                    ((parser->flags & F_CONTENTLENGTH) && parser->content_length > 0);
    return SKIP_BODY;
}

static int on_body(http_parser *parser, const char *data, size_t size)
{
    struct http1 *http1 = parser->data;

    return hg_response_add_body(&http1->transfer->response, data, size) ? GO_ON : STOP;
}

static int on_end(http_parser *parser)
{
    struct http1 *http1 = parser->data;

    if (http1->transfer->response.status) {
        http1->replied = true;
        http1->spent |= !http_should_keep_alive(parser);
        hg_transfer_complete(http1->transfer);
        http_parser_pause(parser, 1);
    }
    return GO_ON;
}

/* A status is the receiver's verdict even if a header is wrong: to retry would repeat the event. */
static void stop_reading(struct http1 *http1, enum http_errno code)
{
    struct hg_transfer *transfer = http1->transfer;
    bool in_header = code == HPE_INVALID_HEADER_TOKEN || code == HPE_LF_EXPECTED ||
                     code == HPE_INVALID_CONTENT_LENGTH || code == HPE_UNEXPECTED_CONTENT_LENGTH;

    if (in_header && !transfer->response.status)
        hg_response_end_head(&transfer->response, (int)http1->parser.status_code);
    if (code == HPE_HEADER_OVERFLOW)
        hg_transfer_fail_as_oversized(transfer);
    else
        hg_transfer_fail_as_malformed(transfer);
}

static bool read_input(struct hg_protocol *protocol, struct hg_bytes input)
{
    static const http_parser_settings callbacks = {
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head_end,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    struct http1 *http1 = http1_of(protocol);
    struct hg_transfer *transfer = http1->transfer;
    size_t used = 0;

    if (!transfer || !transfer->progress.begun)
        return false;
    if (transfer->progress.end == HG_TRANSFER_GOING) {
        used = http_parser_execute(&http1->parser, &callbacks, input.data, input.size);

        enum http_errno code = HTTP_PARSER_ERRNO(&http1->parser);
        if (code != HPE_OK && code != HPE_PAUSED)
            stop_reading(http1, code);
        else if (!transfer->response.status && !hg_response_count_head(&transfer->response, used))
            hg_transfer_fail_as_oversized(transfer);
    }
    http1->spent |= used < input.size;
    return true;
}

static void write_head(const struct hg_transfer *transfer, struct hg_buffer *output)
{
    char last[sizeof "\r\nContent-Length: 18446744073709551615\r\n\r\n"];

    hg_buffer_add_text(output, "POST ");
    hg_buffer_add_text(output, transfer->url->path);
    hg_buffer_add_text(output, " HTTP/1.1\r\nHost: ");
    hg_buffer_add_text(output, transfer->url->authority);
    for (struct hg_transfer_header header = {0}; hg_transfer_next_header(transfer, &header);) {
        hg_buffer_add_text(output, "\r\n");
        hg_buffer_add(output, header.name.data, header.name.size);
        hg_buffer_add_text(output, ": ");
        hg_buffer_add(output, header.value.data, header.value.size);
    }
    snprintf(last, sizeof last, "\r\nContent-Length: %zu\r\n\r\n", transfer->body.size);
    hg_buffer_add_text(output, last);
}

static bool write_output(struct hg_protocol *protocol, struct hg_buffer *output, size_t enough)
{
    struct hg_transfer *transfer = http1_of(protocol)->transfer;

    if (!transfer)
        return true;
    if (!transfer->progress.begun)
        write_head(transfer, output);
    transfer->progress.begun = true;

    struct hg_bytes piece = hg_transfer_take(transfer, enough - HG_MIN(enough, output->size));
    if (piece.size > 0)
        hg_buffer_add(output, piece.data, piece.size);
    return true;
}

static size_t capacity(struct hg_protocol *protocol)
{
    return http1_of(protocol)->spent ? 0 : 1;
}

static void add_transfer(struct hg_protocol *protocol, struct hg_transfer *transfer)
{
    struct http1 *http1 = http1_of(protocol);

    http1->transfer = transfer;
    http1->replied = http1->in_value = false;
    http_parser_init(&http1->parser, HTTP_RESPONSE);
    http1->parser.data = http1;
}

static void remove_transfer(struct hg_protocol *protocol, struct hg_transfer *transfer)
{
    struct http1 *http1 = http1_of(protocol);

    http1->spent |= !http1->replied || !hg_transfer_is_sent(transfer);
    http1->transfer = NULL;
    hg_buffer_clear(&http1->name);
    hg_buffer_clear(&http1->value);
}

static void free_protocol(struct hg_protocol *protocol)
{
    free(http1_of(protocol));
}

struct hg_protocol *hg_http1_new(void)
{
    struct http1 *http1 = hg_allocate(sizeof *http1);

    http1->protocol = (struct hg_protocol){
        .capacity = capacity,
        .add = add_transfer,
        .remove = remove_transfer,
        .read = read_input,
        .write = write_output,
        .free = free_protocol,
    };
    return &http1->protocol;
}
