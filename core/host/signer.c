#include "host/signer.h"

#include "base/header.h"
#include "host/instance.h"

#include <string.h>
#include <strings.h>

enum { HEADER_LIMIT = 32 };

struct hg_signer {
    struct hg_instance instance;
    const struct hg_signer_operations *operations;
    const struct hg_signer_traits *traits;
};

/* Stands between the plugin and the caller's headers, of which only one member may be set. */
struct filter {
    struct hg_headers headers;
    struct hg_headers *outgoing, *received;
    const struct hg_signer *signer;
    struct hg_error *error;
    size_t added;
    bool broken;
};

static bool check_traits(const struct hg_signer *signer, struct hg_error *error)
{
    if (!signer->traits || !signer->traits->header_names)
        return hg_instance_blame(&signer->instance, error, "gave no traits");

    const char *const *names = signer->traits->header_names;

    for (size_t i = 0; names[i]; i++) {
        const char *fault = hg_header_check_name(names[i]);

        for (size_t j = 0; j < i; j++)
            if (strcasecmp(names[i], names[j]) == 0)
                fault = "is given twice";
        if (fault)
            return hg_fail(error, "the header \"%s\" %s", names[i], fault);
        if (i == HEADER_LIMIT)
            return hg_fail(error, "has more than %d headers", HEADER_LIMIT);
    }
    return true;
}

struct hg_signer *hg_signer_open(const struct hg_binding *binding, struct hg_error *error)
{
    struct hg_signer *signer = hg_allocate(sizeof *signer);

    signer->operations = &binding->module.operations.signer;
    if (hg_instance_open(&signer->instance, binding, error)) {
        signer->traits = signer->operations->traits(signer->instance.state);
        hg_instance_finish(&signer->instance, true, NULL);
        if (check_traits(signer, error))
            return signer;
        hg_node_fail(binding->node, NULL, error, "%s", error->text);
    }
    hg_signer_close(signer);
    return NULL;
}

void hg_signer_close(struct hg_signer *signer)
{
    if (signer)
        hg_instance_close(&signer->instance);
    free(signer);
}

const struct hg_signer_traits *hg_signer_traits(const struct hg_signer *signer)
{
    return signer->traits;
}

bool hg_signer_sets_header(const struct hg_signer *signer, const char *name)
{
    for (const char *const *own = signer->traits->header_names; *own; own++)
        if (*own == name || strcasecmp(*own, name) == 0)
            return true;
    return false;
}

bool hg_signer_make_secret(struct hg_signer *signer, char secret[HG_SECRET_SIZE],
                           struct hg_error *error)
{
    const struct hg_instance *instance = &signer->instance;

    memset(secret, 0, HG_SECRET_SIZE);
    if (!hg_instance_finish(instance, signer->operations->make_secret(instance->state, secret),
                            error))
        return false;
    if (!*secret || !memchr(secret, '\0', HG_SECRET_SIZE))
        return hg_instance_blame(instance, error, "made a secret that is empty or has no end");
    return true;
}

static void *open_with(void *(*operation)(void *, const char *), struct hg_signer *signer,
                       const char *secret, struct hg_error *error)
{
    if (strnlen(secret, HG_SECRET_SIZE) == HG_SECRET_SIZE) {
        hg_fail(error, "a secret is at most %d bytes long", HG_SECRET_SIZE - 1);
        return NULL;
    }

    void *key = operation(signer->instance.state, secret);

    hg_instance_finish(&signer->instance, key != NULL, error);
    return key;
}

void *hg_signer_open_key(struct hg_signer *signer, const char *secret, struct hg_error *error)
{
    return open_with(signer->operations->open_key, signer, secret, error);
}

void *hg_signer_open_receivers_key(struct hg_signer *signer, const char *text,
                                   struct hg_error *error)
{
    const struct hg_signer_operations *operations = signer->operations;

    return open_with(operations->open_public_key ? operations->open_public_key
                                                 : operations->open_key,
                     signer, text, error);
}

static bool write_public_key(struct hg_signer *signer, const char *secret,
                             char text[HG_SECRET_SIZE], struct hg_error *error)
{
    const struct hg_instance *instance = &signer->instance;
    void *key = hg_signer_open_key(signer, secret, error);
    bool written =
        key && hg_instance_finish(
                   instance, signer->operations->public_key(instance->state, key, text), error);

    hg_signer_close_key(signer, key);
    return written && (memchr(text, '\0', HG_SECRET_SIZE) ||
                       hg_instance_blame(instance, error, "wrote a public key that has no end"));
}

bool hg_signer_receivers_key(struct hg_signer *signer, const char *secret,
                             char text[HG_SECRET_SIZE], struct hg_error *error)
{
    memset(text, 0, HG_SECRET_SIZE);
    if (signer->operations->public_key && !write_public_key(signer, secret, text, error))
        return false;
    if (!*text)
        memcpy(text, secret, strnlen(secret, HG_SECRET_SIZE - 1));
    return true;
}

void hg_signer_close_key(struct hg_signer *signer, void *key)
{
    if (key)
        signer->operations->close_key(signer->instance.state, key);
    hg_instance_finish(&signer->instance, true, NULL);
}

static bool check_header(struct filter *filter, const char *name, const char *value)
{
    const struct hg_instance *instance = &filter->signer->instance;

    if (!filter->outgoing)
        return hg_instance_blame(instance, filter->error, "added a header while verifying");
    if (!name || !value || !hg_signer_sets_header(filter->signer, name))
        return hg_instance_blame(instance, filter->error,
                                 "added a header that it did not declare, or with no value");
    if (++filter->added > HEADER_LIMIT)
        return hg_instance_blame(instance, filter->error, "added more than %d headers",
                                 HEADER_LIMIT);

    const char *fault = hg_header_check_value(value);

    return !fault ||
           hg_instance_blame(instance, filter->error, "gave %s a value that %s", name, fault);
}

static void filter_add(struct hg_headers *headers, const char *name, const char *value)
{
    struct filter *filter = HG_CONTAINER(headers, struct filter, headers);

    filter->broken = filter->broken || !check_header(filter, name, value);
    if (!filter->broken)
        filter->outgoing->add(filter->outgoing, name, value);
}

static const char *filter_find(struct hg_headers *headers, const char *name)
{
    struct hg_headers *received = HG_CONTAINER(headers, struct filter, headers)->received;

    return received ? received->find(received, name) : NULL;
}

static bool call_filtered(bool (*operation)(void *, const struct hg_signing *, struct hg_headers *),
                          const struct hg_signing *signing, struct filter *filter)
{
    const struct hg_instance *instance = &filter->signer->instance;

    filter->headers = (struct hg_headers){filter_add, filter_find};

    bool succeeded = operation(instance->state, signing, &filter->headers);

    /* A broken contract is the more useful of two errors, so it is not overwritten. */
    return hg_instance_finish(instance, succeeded || filter->broken, filter->error) &&
           !filter->broken;
}

bool hg_signer_sign(struct hg_signer *signer, const struct hg_signing *signing,
                    struct hg_headers *headers, struct hg_error *error)
{
    struct filter filter = {.outgoing = headers, .signer = signer, .error = error};

    if (!call_filtered(signer->operations->sign, signing, &filter))
        return false;
    return filter.added > 0 || !signer->traits->header_names[0] ||
           hg_instance_blame(&signer->instance, error, "added none of its headers");
}

bool hg_signer_verify(struct hg_signer *signer, const struct hg_signing *signing,
                      struct hg_headers *headers, struct hg_error *error)
{
    struct filter filter = {.received = headers, .signer = signer, .error = error};

    return call_filtered(signer->operations->verify, signing, &filter);
}
