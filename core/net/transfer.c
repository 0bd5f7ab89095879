/*
 * The pinned addresses have already passed the guard. Two callbacks make that certain whatever
 * libcurl does with them: it may not resolve a name, and each socket's address is judged again.
 * Through a proxy it is given no name to resolve, and may connect to nothing else.
 */
#include "net/transfer.h"

#include "net/ip.h"

#include <errno.h>
#include <openssl/ssl.h>
#include <string.h>

static int on_resolve(void *resolver, void *reserved, void *context)
{
    const struct hg_transfer *transfer = context;

    (void)resolver;
    (void)reserved;
    return transfer->url->address || hg_channel_tunnel(transfer->channel) ? 0 : 1;
}

static curl_socket_t on_socket(void *context, curlsocktype purpose, struct curl_sockaddr *to)
{
    struct hg_transfer *transfer = context;
    struct hg_address address = hg_ip_address(&to->addr);
    const struct hg_tunnel *tunnel = hg_channel_tunnel(transfer->channel);

    (void)purpose;
    if (tunnel
            ? !hg_tunnel_begins_at(tunnel, &address)
            : !hg_guard_check_address(transfer->guard, transfer->url, &address, &transfer->refusal))
        return CURL_SOCKET_BAD;

    int socket = hg_channel_open_socket(transfer->channel, to);
    if (socket < 0)
        transfer->socket_error = errno;
    return socket;
}

static CURLcode on_tls_context(CURL *easy, void *tls, void *context)
{
    const struct hg_transfer *transfer = context;

    (void)easy;
    return hg_identity_apply(transfer->identity, transfer->roots, tls) ? CURLE_OK
                                                                       : CURLE_SSL_CERTPROBLEM;
}

static int on_send(void *context, char *remote, char *local, int remote_port, int local_port)
{
    struct hg_transfer *transfer = context;

    (void)remote;
    (void)local;
    (void)remote_port;
    (void)local_port;
    transfer->sends++;
    return CURL_PREREQFUNC_OK;
}

static size_t on_line(char *line, size_t one, size_t size, void *context)
{
    struct hg_transfer *transfer = context;
    bool was_answered = transfer->response.answered;

    (void)one;
    if (!hg_response_add_line(&transfer->response, line, size))
        return 0;
    if (transfer->response.answered && !was_answered)
        transfer->answered(transfer);
    return size;
}

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
    struct hg_transfer *transfer = context;

    (void)one;
    return hg_response_add_body(&transfer->response, data, size) ? size : 0;
}

void hg_transfer_open(struct hg_transfer *transfer, const struct hg_guard *guard,
                      X509_STORE **roots)
{
    CURL *easy = hg_must(curl_easy_init());

    transfer->easy = easy;
    transfer->guard = guard;
    transfer->roots = roots;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_PROXY, ""); /* not the environment's */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif

    /* libcurl would read the roots for each connection, or keep one handle's for all. */
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy, CURLOPT_CA_CACHE_TIMEOUT, 0L);
#endif
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_tls_context);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, transfer);

    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, on_resolve);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_DATA, transfer);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_send);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_line);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
}

void hg_transfer_close(struct hg_transfer *transfer)
{
    curl_easy_cleanup(transfer->easy);
}

/* To libcurl, "Name:" removes a header of its own, and "Name;" sends an empty one. */
static struct curl_slist *list_headers(struct hg_arena *arena, struct hg_bytes headers)
{
    static struct curl_slist no_expect = {.data = "Expect:"};
    struct curl_slist *first = &no_expect;
    struct curl_slist **link = &first;
    char *lines = hg_arena_copy(arena, headers.data, headers.size);

    for (char *line = lines, *next; line < lines + headers.size; line = next) {
        char *colon = strchr(line, ':');

        next = line + strlen(line) + 1;
        if (colon && colon[1 + strspn(colon + 1, " \t")] == '\0')
            memcpy(colon, ";", sizeof ";");
        *link = hg_arena_copy(arena, &(struct curl_slist){line, &no_expect}, sizeof **link);
        link = &(*link)->next;
    }
    return first;
}

/* Some servers and proxies remember, for a connection, who its first request said it was. */
static const char *name_peer(struct hg_arena *arena, const struct hg_post *post)
{
    const struct hg_url *url = post->url;

    if (!post->credentials && !url->user)
        return url->origin;
    return hg_arena_format(arena, "%s\n%s\n%s:%s", url->origin,
                           post->credentials ? post->credentials->name : "",
                           url->user ? url->user : "", url->user ? url->password : "");
}

void hg_transfer_prepare(struct hg_transfer *transfer, const struct hg_post *post)
{
    CURL *easy = transfer->easy;

    transfer->url = post->url;
    transfer->identity = post->credentials ? &post->credentials->identity : NULL;
    transfer->peer = name_peer(&transfer->arena, post);
    transfer->response.whole = post->wants_body;
    curl_easy_setopt(easy, CURLOPT_URL, post->url->target);
    curl_easy_setopt(easy, CURLOPT_USERNAME, post->url->user);
    curl_easy_setopt(easy, CURLOPT_PASSWORD, post->url->password);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, list_headers(&transfer->arena, post->headers));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)post->body.size);

    /* Given NULL, libcurl would send the standard input. */
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, post->body.data ? post->body.data : "");
}

void hg_transfer_rewind(struct hg_transfer *transfer)
{
    hg_arena_clear(&transfer->arena);
    hg_response_clear(&transfer->response);
    hg_error_clear(&transfer->refusal);
    transfer->channel = NULL;
    transfer->sends = 0;
    transfer->socket_error = 0;
    transfer->detail[0] = '\0';
}
