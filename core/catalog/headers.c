#include "catalog/headers.h"

#include "base/buffer.h"
#include "base/header.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { HEADER_LIMIT = 32 };

/* Besides those that frame a request: what caches, clouds and signature schemes act on. */
static const char *const forbidden[] = {
    "age",     "cache-control", "clear-site-data", "content-language", "content-location",
    "expires", "pragma",        "trailers",        "warning",          "proxy-authenticate",
    "svix-*",  "webhook-*",     "x-amz-*",         "x-amzn-*",         "x-azure-*",
    "x-fd-*",  "x-gfe*",        "x-goog-*",        "x-google*",        "x-svix-*",
    NULL,
};

static const char *const sensitive[] = {
    "*auth*", "*cookie*", "*credential*", "*key", "*passw*", "*secret*", "*token*", NULL,
};

static bool matches(const char *const *patterns, const char *name)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

struct hg_bytes hg_headers_decode(struct hg_entry *entry, const cJSON *document)
{
    const cJSON *headers = hg_json_get(document, "headers");
    struct hg_buffer lines = {0};

    for (const cJSON *header = headers ? headers->child : NULL; header; header = header->next) {
        hg_buffer_format(&lines, "%s: %s", header->string, header->valuestring);
        hg_buffer_add(&lines, "", 1);
    }

    struct hg_bytes copy =
        hg_arena_bytes(&entry->shared.arena, (struct hg_bytes){lines.data, lines.size});
    hg_buffer_clear(&lines);
    return copy;
}

bool hg_headers_suit(struct hg_bytes lines, const struct hg_signer *signer, struct hg_error *error)
{
    for (const char *const *name = hg_signer_traits(signer)->header_names; *name; name++)
        if (hg_header_is_among(lines, *name))
            return hg_fail(error, "its header %s is one that the signer sets", *name);
    return true;
}

static const char *find_fault(const cJSON *changes, const cJSON *header,
                              const struct hg_signer *signer)
{
    const char *name = header->string;
    const char *fault = hg_header_check_name(name);

    /* cJSON's plain lookup is blind to letter case, as header names are. */
    if (cJSON_GetObjectItem(changes, name) != header)
        return "is given twice";
    if (cJSON_IsNull(header))
        return NULL;
    if (fault)
        return fault;
    if (hg_signer_sets_header(signer, name))
        return "is a header that the signer sets";
    if (matches(forbidden, name))
        return "is a header that an endpoint may not set";
    return cJSON_IsString(header) ? hg_header_check_value(header->valuestring) : "must be a string";
}

bool hg_headers_merge(cJSON *document, const struct hg_signer *signer, const cJSON *changes,
                      struct hg_refusal *refusal)
{
    if (!changes)
        return true;
    if (!hg_json_get(document, "headers"))
        hg_json_set(document, "headers", cJSON_CreateObject());

    cJSON *headers = hg_json_get(document, "headers");
    bool few = cJSON_GetArraySize(changes) <= 2 * HEADER_LIMIT;

    for (const cJSON *header = changes->child; few && header; header = header->next) {
        const char *fault = find_fault(changes, header, signer);

        if (fault) {
            hg_refuse_field(refusal, header->string, "%s", fault);
            return hg_refusal_within(refusal, "headers");
        }
        cJSON_DeleteItemFromObject(headers, header->string);
        if (!cJSON_IsNull(header))
            hg_json_set_text(headers, header->string, header->valuestring);
    }
    return (few && cJSON_GetArraySize(headers) <= HEADER_LIMIT) ||
           hg_refuse_field(refusal, "headers", "must have at most %d items", HEADER_LIMIT);
}

cJSON *hg_headers_show(const cJSON *document)
{
    const cJSON *headers = hg_json_get(document, "headers");
    cJSON *shown = cJSON_CreateObject();
    cJSON *plain = cJSON_AddObjectToObject(shown, "headers");
    cJSON *hidden = cJSON_AddArrayToObject(shown, "sensitive");

    for (const cJSON *header = headers ? headers->child : NULL; header; header = header->next) {
        if (matches(sensitive, header->string))
            cJSON_AddItemToArray(hidden, cJSON_CreateString(header->string));
        else
            hg_json_set_text(plain, header->string, header->valuestring);
    }
    return shown;
}
