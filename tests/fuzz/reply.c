/*
 * The input is what a receiver sends after a request. If it begins with a digit it is HTTP/2, with
 * each byte XORed with '0' so that small numbers read as digits and a seed needs no NUL.
 */
#include "target.h"

#include "net/protocol.h"

#include <ctype.h>
#include <string.h>

#define SETTINGS "000400000"
#define STATUS_200 "\xb8"

/* Reads the input in pieces of `step` bytes. Returns whether the connection lasted through it. */
static bool exchange(struct hg_transfer *transfer, bool http2, struct hg_bytes input, size_t step)
{
    struct hg_protocol *protocol = http2 ? hg_http2_new() : hg_http1_new();
    struct hg_buffer output = {0};

    protocol->add(protocol, transfer);

    bool alive = protocol->write(protocol, &output, SIZE_MAX);
    CHECK(alive && transfer->progress.begun && transfer->progress.taken == transfer->body.size);
    for (size_t at = 0; alive && at < input.size; at += step)
        alive = protocol->read(protocol, (struct hg_bytes){(const char *)input.data + at,
                                                           HG_MIN(step, input.size - at)});
    hg_buffer_rewind(&output);
    protocol->write(protocol, &output, SIZE_MAX);
    hg_transfer_fail_as_cut(transfer);
    protocol->remove(protocol, transfer);
    protocol->free(protocol);
    hg_buffer_clear(&output);
    return alive;
}

static bool check(const char *input, size_t size)
{
    struct hg_url *url = hg_url_parse("https://a.test", &(struct hg_error){0});
    struct hg_transfer transfers[2] = {0};
    bool http2 = isdigit((unsigned char)input[0]);
    bool lasted = false;
    char *bytes = hg_allocate(size);

    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(http2 ? input[i] ^ '0' : input[i]);
    for (size_t i = 0; i < HG_COUNT(transfers); i++) {
        struct hg_transfer *transfer = &transfers[i];

        hg_transfer_prepare(transfer, &(struct hg_post){.url = url, .body = {"{}", 2}});
        lasted =
            exchange(transfer, http2, (struct hg_bytes){bytes, size}, i == 0 ? INPUT_LIMIT : 1);

        int status = transfer->response.status;
        CHECK(status == 0 || (status >= 200 && status <= 999));
        CHECK((transfer->progress.outcome == HG_OUTCOME_SUCCESS) == (status / 100 == 2));
        CHECK(status != 0 || (transfer->note.size > 0 && transfer->response.body.size == 0));
        for (size_t at = 0; at < transfer->note.size; at++)
            CHECK(!iscntrl((unsigned char)transfer->note.data[at]));
    }

    /* nghttp2 counts each piece of a CONTINUATION's header as a frame, and hangs up at nine. */
    int status = transfers[0].response.status;
    CHECK(!lasted || status == transfers[1].response.status);

    for (size_t i = 0; i < HG_COUNT(transfers); i++)
        hg_transfer_clear(&transfers[i]);
    hg_url_free(url);
    free(bytes);
    return status != 0;
}

const struct target reply_target = {
    .name = "reply",
    .check = check,
    .seeds = TEXTS("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok",
                   "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 429 \r\nRetry-After: 7\r\n"
                   "Transfer-Encoding: chunked\r\n\r\n2;a=b\r\nno\r\n0\r\nA: b\r\n\r\n",
                   "HTTP/1.0 302 Found\nLocation: https://u:p@b.test/\xc3\xa9\n\nmoved",
                   SETTINGS "001150001" STATUS_200, SETTINGS "001140001" STATUS_200 "002010001ok",
                   SETTINGS "000100001001940001" STATUS_200 "000150001", SETTINGS "0043000010007",
                   SETTINGS "00870000000000000"),
    .words = TEXTS("\r\n", "\n", " ", ":", "HTTP/1.1 100 \r\n\r\n", "Connection: close\r\n",
                   "Content-Length: ", "204", "0", "1", SETTINGS, STATUS_200, "00860000012345678",
                   "0048000000009", "0055400010002"),
    .quick_runs = 30000,
};
