/*
 * HTTP/2 toward a receiver, through nghttp2. A stream's user data is its transfer, or NULL once the
 * transfer has been removed.
 *
 * nghttp2's checks of a reply's fields are off: they would turn a 200 with one stray header into a
 * failure, and to retry would repeat the event.
 */
#include "net/protocol.h"

#include "base/header.h"
#include "base/memory.h"

#include <ctype.h>
#include <nghttp2/nghttp2.h>
#include <stdio.h>
#include <string.h>

enum {
    STREAM_LIMIT = 100,  /* the least that RFC 9113 advises a server to allow */
    FIELD_OVERHEAD = 32, /* as its section 6.5.2 counts a header's size */
    LEADING_FIELDS = 5,
};

struct http2 {
    struct hg_protocol protocol;
    nghttp2_session *session;
    int status; /* of the head being read, or 0; heads never interleave */
};

static nghttp2_session *session_of(struct hg_protocol *protocol)
{
    return HG_CONTAINER(protocol, struct http2, protocol)->session;
}

/* The stream's transfer, if it still awaits anything. */
static struct hg_transfer *reader_of(nghttp2_session *session, int32_t stream)
{
    struct hg_transfer *transfer = nghttp2_session_get_stream_user_data(session, stream);

    return transfer && transfer->progress.end == HG_TRANSFER_GOING ? transfer : NULL;
}

static int read_status(const uint8_t *digits, size_t size)
{
    if (size != 3 || !isdigit(digits[0]) || !isdigit(digits[1]) || !isdigit(digits[2]))
        return 0;
    return (digits[0] - '0') * 100 + (digits[1] - '0') * 10 + (digits[2] - '0');
}

static int on_head(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    struct http2 *http2 = context;

    (void)session;
    (void)frame;
    http2->status = 0;
    return 0;
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_size, const uint8_t *value, size_t value_size, uint8_t flags,
                     void *context)
{
    struct http2 *http2 = context;
    struct hg_transfer *transfer = reader_of(session, frame->hd.stream_id);

    (void)flags;
    if (!transfer || frame->hd.type != NGHTTP2_HEADERS)
        return 0;
    if (!hg_response_count_head(&transfer->response, name_size + value_size + FIELD_OVERHEAD))
        hg_transfer_fail_as_oversized(transfer);
    else if (hg_header_is_named((struct hg_bytes){name, name_size}, ":status"))
        http2->status = read_status(value, value_size);
    else
        hg_response_add_header(&transfer->response, (struct hg_bytes){name, name_size},
                               (struct hg_bytes){value, value_size});
    return 0;
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t stream, const uint8_t *data,
                   size_t size, void *context)
{
    struct hg_transfer *transfer = reader_of(session, stream);

    (void)flags;
    (void)context;
    if (transfer && !transfer->response.status)
        hg_transfer_fail_as_malformed(transfer);
    else if (transfer && !hg_response_add_body(&transfer->response, data, size))
        hg_transfer_complete(transfer);
    return 0;
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    const struct http2 *http2 = context;
    struct hg_transfer *transfer = reader_of(session, frame->hd.stream_id);
    bool is_head = frame->hd.type == NGHTTP2_HEADERS;

    if (!transfer || !(is_head || frame->hd.type == NGHTTP2_DATA))
        return 0;

    struct hg_response *response = &transfer->response;
    bool sound = !is_head || response->status || hg_response_end_head(response, http2->status);
    bool is_last = frame->hd.flags & NGHTTP2_FLAG_END_STREAM;

    if (!sound || (is_last && !response->status))
        hg_transfer_fail_as_malformed(transfer);
    else if (is_last)
        hg_transfer_complete(transfer);
    return 0;
}

/* A stream that a GOAWAY leaves out counts as refused too. */
static int on_close(nghttp2_session *session, int32_t stream, uint32_t code, void *context)
{
    struct hg_transfer *transfer = nghttp2_session_get_stream_user_data(session, stream);

    (void)context;
    if (!transfer)
        return 0;
    transfer->progress.stream = 0;
    transfer->progress.unwanted = transfer->progress.taken < transfer->body.size;
    hg_transfer_fail(transfer,
                     code == NGHTTP2_REFUSED_STREAM ? HG_TRANSFER_DECLINED : HG_TRANSFER_FAILED,
                     HG_OUTCOME_CONNECTION, "connection closed before a reply: HTTP/2 %s",
                     nghttp2_http2_strerror(code));
    return 0;
}

static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    struct hg_transfer *transfer = reader_of(session, frame->hd.stream_id);

    (void)context;
    if (transfer)
        transfer->progress.begun = true;
    return 0;
}

static ssize_t give_body(nghttp2_session *session, int32_t stream, uint8_t *into, size_t room,
                         uint32_t *flags, nghttp2_data_source *source, void *context)
{
    struct hg_transfer *transfer = nghttp2_session_get_stream_user_data(session, stream);

    (void)source;
    (void)context;
    if (!transfer)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;

    struct hg_bytes piece = hg_transfer_take(transfer, room);
    memcpy(into, piece.data, piece.size);
    if (transfer->progress.taken == transfer->body.size)
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    return (ssize_t)piece.size;
}

static size_t capacity(struct hg_protocol *protocol)
{
    nghttp2_session *session = session_of(protocol);
    size_t allowed =
        nghttp2_session_get_remote_settings(session, NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);

    return nghttp2_session_check_request_allowed(session) ? HG_MIN(allowed, STREAM_LIMIT) : 0;
}

/* nghttp2 copies both parts, and puts the name in lower case. */
static nghttp2_nv make_field(struct hg_bytes name, struct hg_bytes value)
{
    return (nghttp2_nv){(uint8_t *)name.data, (uint8_t *)value.data, name.size, value.size, 0};
}

static nghttp2_nv make_text_field(const char *name, const char *value)
{
    return make_field((struct hg_bytes){name, strlen(name)},
                      (struct hg_bytes){value, strlen(value)});
}

static void add_transfer(struct hg_protocol *protocol, struct hg_transfer *transfer)
{
    char length[sizeof "18446744073709551615"];
    size_t count = LEADING_FIELDS;

    for (struct hg_transfer_header header = {0}; hg_transfer_next_header(transfer, &header);)
        count++;
    snprintf(length, sizeof length, "%zu", transfer->body.size);

    nghttp2_nv *fields = hg_resize(NULL, count, sizeof *fields);
    nghttp2_nv *next = fields;
    *next++ = make_text_field(":method", "POST");
    *next++ = make_text_field(":scheme", "https");
    *next++ = make_text_field(":authority", transfer->url->authority);
    *next++ = make_text_field(":path", transfer->url->path);
    *next++ = make_text_field("content-length", length);
    for (struct hg_transfer_header header = {0}; hg_transfer_next_header(transfer, &header);)
        *next++ = make_field(header.name, header.value);

    /* With capacity there is a stream id to be had, so only memory can fail it. */
    transfer->progress.stream =
        nghttp2_submit_request(session_of(protocol), NULL, fields, count,
                               &(nghttp2_data_provider){.read_callback = give_body}, transfer);
    if (transfer->progress.stream < 0)
        hg_out_of_memory();
    free(fields);
}

static void remove_transfer(struct hg_protocol *protocol, struct hg_transfer *transfer)
{
    nghttp2_session *session = session_of(protocol);
    int32_t stream = transfer->progress.stream;

    if (stream == 0)
        return;
    nghttp2_session_set_stream_user_data(session, stream, NULL);
    nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, stream, NGHTTP2_CANCEL);
}

static bool read_input(struct hg_protocol *protocol, struct hg_bytes input)
{
    return nghttp2_session_mem_recv(session_of(protocol), input.data, input.size) >= 0;
}

static bool write_output(struct hg_protocol *protocol, struct hg_buffer *output, size_t enough)
{
    nghttp2_session *session = session_of(protocol);
    const uint8_t *data;
    ssize_t size = 0;

    while (output->size < enough && (size = nghttp2_session_mem_send(session, &data)) > 0)
        hg_buffer_add(output, data, (size_t)size);
    return size >= 0 && (output->size > 0 || nghttp2_session_want_read(session));
}

static void free_protocol(struct hg_protocol *protocol)
{
    nghttp2_session_del(session_of(protocol));
    free(HG_CONTAINER(protocol, struct http2, protocol));
}

static void open_session(struct http2 *http2)
{
    static const nghttp2_settings_entry no_push = {NGHTTP2_SETTINGS_ENABLE_PUSH, 0};
    nghttp2_session_callbacks *callbacks;
    nghttp2_option *options;

    if (nghttp2_session_callbacks_new(&callbacks) || nghttp2_option_new(&options))
        hg_out_of_memory();
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_head);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
    nghttp2_option_set_no_http_messaging(options, 1);
    nghttp2_option_set_max_reserved_remote_streams(options, 0);
    nghttp2_option_set_peer_max_concurrent_streams(options, 1); /* until the server has said */
    nghttp2_option_set_max_send_header_block_length(options, SIZE_MAX);

    if (nghttp2_session_client_new2(&http2->session, callbacks, http2, options) ||
        nghttp2_submit_settings(http2->session, NGHTTP2_FLAG_NONE, &no_push, 1))
        hg_out_of_memory();
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);
}

struct hg_protocol *hg_http2_new(void)
{
    struct http2 *http2 = hg_allocate(sizeof *http2);

    http2->protocol = (struct hg_protocol){
        .capacity = capacity,
        .add = add_transfer,
        .remove = remove_transfer,
        .read = read_input,
        .write = write_output,
        .free = free_protocol,
    };
    open_session(http2);
    return &http2->protocol;
}
