/* Once a reply's headers have ended, its status alone decides: nothing in the body can undo it. */
#include "net/outcome.h"

#include "base/clock.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

static const char untrusted[] = "certificate not signed by a trusted authority";
static const char cut[] = "connection closed before a reply";
static const char not_http[] = "the reply is not valid HTTP";

static const struct {
    long code;
    const char *words;
} certificate_faults[] = {
    {X509_V_ERR_CERT_HAS_EXPIRED, "certificate expired"},
    {X509_V_ERR_CERT_NOT_YET_VALID, "certificate not yet valid"},
    {X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT, "certificate is self-signed"},
    {X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN, untrusted},
    {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT, untrusted},
    {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY, untrusted},
    {X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE, untrusted},
};

static const struct {
    CURLcode code;
    enum hg_outcome outcome;
    const char *words;
    bool detailed; /* libcurl's own text follows */
} transfer_faults[] = {
    {CURLE_OK, HG_OUTCOME_CONNECTION, cut, false},
    {CURLE_GOT_NOTHING, HG_OUTCOME_CONNECTION, cut, false},
    {CURLE_PARTIAL_FILE, HG_OUTCOME_CONNECTION, cut, false},
    {CURLE_SEND_ERROR, HG_OUTCOME_CONNECTION, cut, true},
    {CURLE_RECV_ERROR, HG_OUTCOME_CONNECTION, cut, true},
    {CURLE_HTTP2_STREAM, HG_OUTCOME_CONNECTION, cut, true},
    {CURLE_SSL_CONNECT_ERROR, HG_OUTCOME_TLS, "TLS handshake failed", true},
    {CURLE_UNSUPPORTED_PROTOCOL, HG_OUTCOME_PROTOCOL, not_http, false},
    {CURLE_WEIRD_SERVER_REPLY, HG_OUTCOME_PROTOCOL, not_http, true},
    {CURLE_WRITE_ERROR, HG_OUTCOME_PROTOCOL, "the reply's headers are too large", false},

    /* A receiver can cause this with one long line, so it is no fault of the gateway's. */
    {CURLE_OUT_OF_MEMORY, HG_OUTCOME_PROTOCOL, "the reply's headers are too large", false},
};

/* The text may come from the receiver. */
static void add_foreign(struct hg_buffer *note, const char *before, const char *text)
{
    hg_buffer_add_text(note, before);
    hg_text_escape(note, (struct hg_bytes){text, strlen(text)});
}

static enum hg_outcome judge_reply(const struct hg_response *response, struct hg_buffer *note)
{
    if (response->status / 100 == 3 && response->location.size > 0) {
        struct hg_error error = {0};
        struct hg_url *url = hg_url_parse(response->location.data, &error);

        add_foreign(note, "redirect not followed, to ", url ? url->bare : response->location.data);
        hg_url_free(url);
        hg_error_clear(&error);
    }
    return response->status / 100 == 2 ? HG_OUTCOME_SUCCESS : HG_OUTCOME_STATUS;
}

static bool is_out_of_sockets(const struct hg_transfer *transfer)
{
    int own = transfer->socket_error;

    return own == EMFILE || own == ENFILE || own == ENOBUFS || own == ENOMEM;
}

static enum hg_outcome judge_connect(const struct hg_transfer *transfer, struct hg_buffer *note)
{
    int own = transfer->socket_error;
    long cause = 0;

    if (is_out_of_sockets(transfer)) {
        hg_buffer_format(note, "the gateway could not open a socket: %s", strerror(own));
        return HG_OUTCOME_INTERNAL;
    }
    if (transfer->refusal.text) {
        hg_buffer_add_text(note, transfer->refusal.text);
        return HG_OUTCOME_BLOCKED;
    }
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &cause);

    const char *words = cause || own ? strerror(cause ? (int)cause : own) : "could not connect";
    hg_buffer_format(note, "%c%s", tolower((unsigned char)words[0]), words + 1);
    return HG_OUTCOME_CONNECTION;
}

static enum hg_outcome judge_certificate(const struct hg_transfer *transfer, struct hg_buffer *note)
{
    long code = X509_V_OK;

    curl_easy_getinfo(transfer->easy, CURLINFO_SSL_VERIFYRESULT, &code);
    for (size_t i = 0; i < HG_COUNT(certificate_faults); i++)
        if (certificate_faults[i].code == code) {
            hg_buffer_add_text(note, certificate_faults[i].words);
            return HG_OUTCOME_TLS;
        }

    /* libcurl checks the name itself, before it records OpenSSL's verdict on the chain. */
    if (code == X509_V_OK || code == X509_V_ERR_UNSPECIFIED)
        hg_buffer_format(note, "certificate is for another name than %s", transfer->url->host);
    else
        hg_buffer_format(note, "certificate refused: %s", X509_verify_cert_error_string(code));
    return HG_OUTCOME_TLS;
}

static enum hg_outcome judge_failure(const struct hg_transfer *transfer, CURLcode code,
                                     int64_t timeout_ms, struct hg_buffer *note)
{
    struct hg_tunnel *tunnel = hg_channel_tunnel(transfer->channel);
    enum hg_outcome outcome;

    if (tunnel && !is_out_of_sockets(transfer) &&
        hg_tunnel_judge(tunnel, transfer->easy, code, transfer->sends > 0, &outcome, note))
        return outcome;
    if (code == CURLE_OPERATION_TIMEDOUT) {
        hg_buffer_format(note, "timed out after %g s%s", (double)timeout_ms / HG_SECOND,
                         transfer->sends > 0 ? "" : " while connecting");
        return HG_OUTCOME_TIMEOUT;
    }
    if (code == CURLE_COULDNT_CONNECT)
        return judge_connect(transfer, note);
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return judge_certificate(transfer, note);

    /* In TLS 1.3 a server refuses a client's certificate after the client has begun to send. */
    if (strstr(transfer->detail, " alert "))
        code = CURLE_SSL_CONNECT_ERROR;

    for (size_t i = 0; i < HG_COUNT(transfer_faults); i++)
        if (transfer_faults[i].code == code) {
            hg_buffer_add_text(note, transfer_faults[i].words);
            if (transfer_faults[i].detailed && transfer->detail[0])
                add_foreign(note, ": ", transfer->detail);
            return transfer_faults[i].outcome;
        }
    add_foreign(note, "", transfer->detail[0] ? transfer->detail : curl_easy_strerror(code));
    return HG_OUTCOME_PROTOCOL;
}

enum hg_outcome hg_outcome_of(const struct hg_transfer *transfer, CURLcode code, int64_t timeout_ms,
                              struct hg_buffer *note)
{
    enum hg_outcome outcome = transfer->response.answered
                                  ? judge_reply(&transfer->response, note)
                                  : judge_failure(transfer, code, timeout_ms, note);

    if (transfer->sends > 1)
        hg_buffer_format(note, "%ssent again after a kept connection closed with no reply",
                         note->size > 0 ? "; " : "");
    return outcome;
}
