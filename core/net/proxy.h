/*
 * egress.proxy. Every request goes through a tunnel to an address that the guard has allowed, plain
 * HTTP too, so the proxy never learns a name and has nothing to resolve.
 */
#ifndef HG_NET_PROXY_H
#define HG_NET_PROXY_H

#include "base/buffer.h"
#include "net/resolver.h"

#include <curl/curl.h>
#include <hookgate/retry.h>

struct hg_proxy;

/* The way of one dial: by one of the proxy's addresses. */
struct hg_tunnel;

/* A text that is NULL or empty gives NULL. The error does not repeat it: it may hold a password. */
bool hg_proxy_parse(const char *text, struct hg_proxy **parsed, struct hg_error *error);

/* It lets NULL pass. Its tunnels go first, and its resolver later. */
void hg_proxy_free(struct hg_proxy *proxy);

/* Its scheme, host and port. */
const char *hg_proxy_name(const struct hg_proxy *proxy);

/* Looks its name up. If it returns false there is no answer yet, and `ready` is run when there is.
 */
bool hg_proxy_locate(struct hg_proxy *proxy, struct hg_resolver *resolver, struct event *ready);

/* Once it is located: why it has no address, or NULL if it has one. */
const char *hg_proxy_failure(const struct hg_proxy *proxy);

/* Sets the handle to go through the proxy, which has been located. */
struct hg_tunnel *hg_tunnel_new(struct hg_proxy *proxy, CURL *easy);

/* It lets NULL pass. */
void hg_tunnel_free(struct hg_tunnel *tunnel);

/* Whether this is the one address to which its sockets may connect. */
bool hg_tunnel_begins_at(const struct hg_tunnel *tunnel, const struct hg_address *address);

/* Tells it of each socket as it is made, and with -1 just before that one is closed. */
void hg_tunnel_watch(struct hg_tunnel *tunnel, int socket);

/* For a dial that failed or timed out. If it was at the proxy, this says how and returns true. */
bool hg_tunnel_judge(struct hg_tunnel *tunnel, CURL *easy, CURLcode code, enum hg_outcome *outcome,
                     struct hg_buffer *note);

#endif
