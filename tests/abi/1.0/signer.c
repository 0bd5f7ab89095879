/* Frozen with ABI 1.0. It signs nothing: its header repeats what it was given, for a test to read.
 */
#include <hookgate/signer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"X-Given", NULL};

static void *open_signer(const struct hg_host *host)
{
    return (void *)host;
}

static void close_signer(void *signer)
{
    (void)signer;
}

static const struct hg_signer_traits *traits(void *signer)
{
    static const struct hg_signer_traits constant = {names, true};

    return &constant;
}

static bool make_secret(void *signer, char secret[HG_SECRET_SIZE])
{
    return strcpy(secret, "made");
}

static void *open_key(void *signer, const char *secret)
{
    return strdup(secret);
}

static void close_key(void *signer, void *key)
{
    free(key);
}

static bool sign(void *signer, const struct hg_signing *given, struct hg_headers *headers)
{
    char text[1024];

    snprintf(text, sizeof text, "%s %s %s %s %d %s %zu %s %s", given->message_id, given->event_type,
             given->application_id, given->endpoint_id, given->attempt, given->url,
             given->body.size, (const char *)given->keys[given->key_count - 1],
             given->content_type);
    headers->add(headers, names[0], text);
    return true;
}

const struct hg_plugin *hg_plugin(void)
{
    static const struct hg_signer_operations operations = {traits,    make_secret, open_key,
                                                           close_key, sign,        sign};
    static const struct hg_plugin plugin = {
        HG_PLUGIN_HEADER, HG_PLUGIN_SIGNER, "frozen",         "", NULL, open_signer,
        close_signer,     &operations,      sizeof operations};

    return &plugin;
}
