/* libcurl's multi interface, driven by a loop. */
#ifndef HG_NET_MULTI_H
#define HG_NET_MULTI_H

#include "base/loop.h"

#include <curl/curl.h>

struct hg_multi;

/* `finished` gets the easy handle's CURLOPT_PRIVATE, outside any call into libcurl. */
struct hg_multi *hg_multi_new(struct event_base *loop,
                              void (*finished)(void *private, CURLcode code));
void hg_multi_free(struct hg_multi *multi);

/* The transfer begins in the loop's next turn. */
void hg_multi_add(struct hg_multi *multi, CURL *easy);
void hg_multi_remove(struct hg_multi *multi, CURL *easy);

/* Every CURLOPT_CLOSESOCKETFUNCTION must call this first. */
void hg_multi_forget_socket(struct hg_multi *multi, curl_socket_t socket);

#endif
