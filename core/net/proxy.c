/*
 * libcurl speaks both protocols. It is given the proxy and the receiver as literal addresses.
 *
 * The work here is to lay the blame. A proxy that cannot be reached or will not let us in is the
 * gateway's fault, and costs a delivery nothing. What it reports of the receiver is the receiver's.
 */
#include "net/proxy.h"

#include "base/memory.h"
#include "base/text.h"
#include "net/ip.h"
#include "net/url.h"

#include <string.h>
#include <strings.h>

enum { SOCKS_CREDENTIAL_LIMIT = 255 };

struct hg_proxy {
    const char *scheme;
    struct hg_url *url; /* read as http://, whatever its scheme */
    char *name;
    char *credentials; /* as in a URL, with the @; or empty */

    struct hg_question question;
    bool asking;
    struct event *ready;           /* while somebody waits for the answer */
    struct hg_addresses addresses; /* of the last answer that had any */
    const char *failure;
    size_t turn; /* which address is in use */
};

struct hg_tunnel {
    struct hg_proxy *proxy;
    size_t turn;
    struct hg_address from;
    int socket;   /* or -1 */
    bool reached; /* the last socket, now closed, had connected */
};

static const char *const schemes[] = {"http://", "socks5://"};

static const struct {
    CURLproxycode code;
    enum hg_outcome outcome;
    const char *words;
} socks_replies[] = {
    {CURLPX_REPLY_CONNECTION_REFUSED, HG_OUTCOME_CONNECTION, "connection refused"},
    {CURLPX_REPLY_HOST_UNREACHABLE, HG_OUTCOME_CONNECTION, "host unreachable"},
    {CURLPX_REPLY_NETWORK_UNREACHABLE, HG_OUTCOME_CONNECTION, "network unreachable"},
    {CURLPX_REPLY_TTL_EXPIRED, HG_OUTCOME_CONNECTION, "timed out"},
    {CURLPX_REPLY_ADDRESS_TYPE_NOT_SUPPORTED, HG_OUTCOME_CONNECTION, "address type not supported"},
    {CURLPX_REPLY_GENERAL_SERVER_FAILURE, HG_OUTCOME_CONNECTION, "general failure"},
    {CURLPX_REPLY_NOT_ALLOWED, HG_OUTCOME_BLOCKED, "not allowed"},
    {CURLPX_USER_REJECTED, HG_OUTCOME_INTERNAL, "wrong user name or password"},
    {CURLPX_NO_AUTH, HG_OUTCOME_INTERNAL, "a user name and password are needed"},
};

static void on_resolved(struct hg_question *question, const struct hg_answer *answer)
{
    struct hg_proxy *proxy = HG_CONTAINER(question, struct hg_proxy, question);

    proxy->asking = false;
    proxy->failure = answer->failure;
    if (!answer->failure)
        proxy->addresses = answer->addresses;
    if (proxy->ready)
        hg_loop_soon(proxy->ready);
    proxy->ready = NULL;
}

static char *write_credentials(const struct hg_url *url)
{
    if (!url->user)
        return hg_copy_text("");

    char *user = hg_must(curl_easy_escape(NULL, url->user, 0));
    char *password = hg_must(curl_easy_escape(NULL, url->password, 0));
    char *text = hg_format("%s:%s@", user, password);

    curl_free(user);
    curl_free(password);
    return text;
}

static bool read_url(struct hg_proxy *proxy, const char *text, struct hg_error *error)
{
    for (size_t i = 0; i < HG_COUNT(schemes); i++)
        if (strncasecmp(text, schemes[i], strlen(schemes[i])) == 0)
            proxy->scheme = schemes[i];
    if (!proxy->scheme)
        return hg_fail(error, "the URL must begin with http:// or socks5://");

    char *as_http = hg_format("http://%s", text + strlen(proxy->scheme));
    const struct hg_url *url = proxy->url = hg_url_parse(as_http, error);
    free(as_http);
    if (!url)
        return false;

    /* Proxies have no one default port, and programs guess differently. */
    const char *port = strrchr(url->bare, ':') + 1;
    const char *rest = port + strspn(port, "0123456789");
    if (rest == port || (*rest && strcmp(rest, "/") != 0) ||
        strlen(url->target) != strlen(url->origin) + 1)
        return hg_fail(error, "the URL must end with a port, as in %sproxy.example:3128",
                       proxy->scheme);
    if (url->user && HG_MAX(strlen(url->user), strlen(url->password)) > SOCKS_CREDENTIAL_LIMIT &&
        hg_text_after(proxy->scheme, "socks"))
        return hg_fail(error, "SOCKS5 takes a user name and a password of up to 255 bytes");
    return true;
}

bool hg_proxy_parse(const char *text, struct hg_proxy **parsed, struct hg_error *error)
{
    *parsed = NULL;
    if (!text || !*text)
        return true;

    struct hg_proxy *proxy = hg_allocate(sizeof *proxy);
    if (!read_url(proxy, text, error)) {
        hg_proxy_free(proxy);
        return hg_fail(error, "egress.proxy: %s", error->text);
    }
    proxy->name = hg_format("%s%s", proxy->scheme, hg_text_after(proxy->url->origin, "http://"));
    proxy->credentials = write_credentials(proxy->url);
    proxy->question.answered = on_resolved;
    if (proxy->url->address)
        hg_addresses_add(&proxy->addresses, *proxy->url->address);
    *parsed = proxy;
    return true;
}

void hg_proxy_free(struct hg_proxy *proxy)
{
    if (!proxy)
        return;
    if (proxy->asking)
        hg_resolver_cancel(&proxy->question);
    hg_url_free(proxy->url);
    free(proxy->credentials);
    free(proxy->name);
    free(proxy);
}

const char *hg_proxy_name(const struct hg_proxy *proxy)
{
    return proxy->name;
}

/* While an answer is awaited, the last one serves. */
bool hg_proxy_locate(struct hg_proxy *proxy, struct hg_resolver *resolver, struct event *ready)
{
    if (!proxy->url->address && !proxy->asking) {
        proxy->asking = true;
        hg_resolver_ask(resolver, proxy->url->host, &proxy->question);
    }
    proxy->ready = proxy->asking && proxy->addresses.count == 0 ? ready : NULL;
    return !proxy->ready;
}

const char *hg_proxy_failure(const struct hg_proxy *proxy)
{
    return proxy->addresses.count > 0 ? NULL : proxy->failure;
}

struct hg_tunnel *hg_tunnel_new(struct hg_proxy *proxy, CURL *easy)
{
    struct hg_tunnel *tunnel = hg_allocate(sizeof *tunnel);

    tunnel->proxy = proxy;
    tunnel->turn = proxy->turn;
    tunnel->from = proxy->addresses.items[proxy->turn % proxy->addresses.count];
    tunnel->socket = -1;

    char *url = hg_format("%s%s%s:%d", proxy->scheme, proxy->credentials,
                          hg_ip_format(&tunnel->from).text, proxy->url->port);
    curl_easy_setopt(easy, CURLOPT_PROXY, url);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, ""); /* not the environment's */
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
    curl_easy_setopt(easy, CURLOPT_SOCKS5_AUTH, (long)CURLAUTH_BASIC);
    free(url);
    return tunnel;
}

void hg_tunnel_free(struct hg_tunnel *tunnel)
{
    free(tunnel);
}

bool hg_tunnel_begins_at(const struct hg_tunnel *tunnel, const struct hg_address *address)
{
    return memcmp(&tunnel->from, address, sizeof *address) == 0;
}

/* libcurl does not say whether a connection that timed out had got as far as the proxy. */
static bool has_reached_proxy(const struct hg_tunnel *tunnel)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;

    return tunnel->socket < 0 ? tunnel->reached
                              : getpeername(tunnel->socket, (struct sockaddr *)&peer, &size) == 0;
}

void hg_tunnel_watch(struct hg_tunnel *tunnel, int socket)
{
    tunnel->reached = has_reached_proxy(tunnel);
    tunnel->socket = socket;
}

static enum hg_outcome judge_socks(CURL *easy, struct hg_buffer *note)
{
    long code = CURLPX_OK;

    curl_easy_getinfo(easy, CURLINFO_PROXY_ERROR, &code);
    for (size_t i = 0; i < HG_COUNT(socks_replies); i++)
        if (socks_replies[i].code == code) {
            hg_buffer_format(note, "the proxy reports: %s", socks_replies[i].words);
            return socks_replies[i].outcome;
        }
    hg_buffer_add_text(note, "the proxy hung up, or does not speak SOCKS5");
    return HG_OUTCOME_INTERNAL;
}

static enum hg_outcome judge_connect(long status, struct hg_buffer *note)
{
    if (status == 0) {
        hg_buffer_add_text(note, "the proxy hung up, or does not speak HTTP");
        return HG_OUTCOME_INTERNAL;
    }
    if (status >= 500 && status != 501) {
        hg_buffer_format(note, "the proxy could not connect, and answered %ld", status);
        return HG_OUTCOME_CONNECTION;
    }
    hg_buffer_format(note, "the proxy refused%s, and answered %ld",
                     status == 401 || status == 407 ? " the gateway's credentials" : "", status);
    return status == 403 ? HG_OUTCOME_BLOCKED : HG_OUTCOME_INTERNAL;
}

bool hg_tunnel_judge(struct hg_tunnel *tunnel, CURL *easy, CURLcode code, enum hg_outcome *outcome,
                     struct hg_buffer *note)
{
    bool timed_out = code == CURLE_OPERATION_TIMEDOUT;
    bool speaks_http = hg_text_after(tunnel->proxy->scheme, "http");
    long status = 0;

    curl_easy_getinfo(easy, CURLINFO_HTTP_CONNECTCODE, &status);
    if (code == CURLE_COULDNT_CONNECT || (timed_out && !has_reached_proxy(tunnel))) {
        hg_buffer_format(note, "cannot connect to the proxy %s, at %s", tunnel->proxy->name,
                         hg_ip_format(&tunnel->from).text);
        *outcome = HG_OUTCOME_INTERNAL;
    } else if (speaks_http && status / 100 != 2 && (status != 0 || !timed_out)) {
        *outcome = judge_connect(status, note);
    } else if (!speaks_http && code == CURLE_PROXY) {
        *outcome = judge_socks(easy, note);
    } else {
        return false;
    }
    if (*outcome == HG_OUTCOME_INTERNAL && tunnel->proxy->turn == tunnel->turn)
        tunnel->proxy->turn++;
    return true;
}
