#include "net/oauth.h"

#include "base/clock.h"
#include "base/header.h"
#include "base/json.h"
#include "base/scanner.h"
#include "base/text.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>

enum {
    TOKEN_LIMIT = 16384,
    ASSUMED_LIFE = HG_HOUR,
    LONGEST_LIFE = HG_DAY,
};

static const char *const known_errors[] = {
    "access_denied",       "invalid_client",         "invalid_grant",
    "invalid_request",     "invalid_scope",          "invalid_target",
    "unauthorized_client", "unsupported_grant_type", "temporarily_unavailable",
};

static void add_encoded(struct hg_buffer *out, const char *before, const char *value)
{
    if (!value)
        return;

    char *encoded = hg_must(curl_easy_escape(NULL, value, 0));
    hg_buffer_format(out, "%s%s", before, encoded);
    curl_free(encoded);
}

/* Section 2.3.1 has both parts form-encoded first, which plain Basic auth does not. */
static void add_basic(const struct hg_oauth_client *client, struct hg_buffer *headers)
{
    char *id = hg_must(curl_easy_escape(NULL, client->id, 0));
    char *secret = hg_must(curl_easy_escape(NULL, client->secret, 0));

    hg_header_add_basic(headers, id, secret);
    curl_free(id);
    curl_free(secret);
}

void hg_oauth_write(const struct hg_oauth_client *client, struct hg_buffer *headers,
                    struct hg_buffer *body)
{
    static const char lines[] = "content-type: application/x-www-form-urlencoded\0"
                                "accept: application/json";

    hg_buffer_add(headers, lines, sizeof lines);
    hg_buffer_add_text(body, "grant_type=client_credentials");
    add_encoded(body, "&scope=", client->scope);
    add_encoded(body, "&audience=", client->audience);
    if (client->in_body) {
        add_encoded(body, "&client_id=", client->id);
        add_encoded(body, "&client_secret=", client->secret);
    } else {
        add_basic(client, headers);
    }
}

static bool is_token(const char *text)
{
    size_t size = 0;

    while (isgraph((unsigned char)text[size]))
        size++;
    return size > 0 && size <= TOKEN_LIMIT && !text[size];
}

/* Some servers write the number as a string. */
static int64_t life_of(const cJSON *expires_in)
{
    const char *text = cJSON_GetStringValue(expires_in);
    double seconds = text ? strtod(text, NULL) : cJSON_GetNumberValue(expires_in);

    return seconds > 0 ? (int64_t)HG_MIN(seconds * HG_SECOND, LONGEST_LIFE) : ASSUMED_LIFE;
}

static bool refuse(int status, const cJSON *document, struct hg_error *error)
{
    for (size_t i = 0; i < HG_COUNT(known_errors); i++)
        if (hg_text_equal(hg_json_text(document, "error"), known_errors[i]))
            return hg_fail(error, "the token server answered %d (%s)", status, known_errors[i]);
    return hg_fail(error, "the token server answered %d%s", status,
                   status / 100 == 2 ? ", but not with JSON that has a usable access_token" : "");
}

bool hg_oauth_read(const struct hg_post_result *reply, struct hg_oauth_token *token,
                   struct hg_error *error)
{
    if (reply->status == 0)
        return hg_fail(error, "%s", reply->note);

    struct hg_scan_fault fault = {0};
    cJSON *document = hg_scan(reply->response, HG_NO_PAYLOAD, &fault);
    const char *text = hg_json_text(document, "access_token");
    bool granted = reply->outcome == HG_OUTCOME_SUCCESS && text && is_token(text);

    if (granted)
        *token = (struct hg_oauth_token){hg_copy_text(text),
                                         life_of(hg_json_get(document, "expires_in"))};
    else
        refuse(reply->status, document, error);
    cJSON_Delete(document);
    free(fault.path);
    return granted;
}

/* What is kept of a reply may end in the middle of the token. */
char *hg_oauth_mask(struct hg_bytes text, const char *token)
{
    char *copy = memcpy(hg_allocate(text.size + 1), text.data, text.size);
    size_t length = strlen(token);

    for (size_t at = 0; at < text.size; at++) {
        size_t part = HG_MIN(length, text.size - at);

        if ((part == length || text.size == HG_RESPONSE_LIMIT) &&
            memcmp(copy + at, token, part) == 0)
            memset(copy + at, '*', part);
    }
    return copy;
}
