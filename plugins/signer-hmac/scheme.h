/* A signature scheme, as the plugin's options describe it: compiled, and checked as a whole. */
#ifndef HG_HMAC_SCHEME_H
#define HG_HMAC_SCHEME_H

#include "common/encoding.h"
#include "signer-hmac/template.h"

#include <hookgate/signer.h>

enum { HG_SCHEME_HEADERS = 16 };

/* How a secret becomes a key. */
enum hg_key_form { HG_KEY_TEXT, HG_KEY_BASE64, HG_KEY_HEX };

struct hg_scheme {
    const struct hg_host *host;
    const char *digest;
    enum hg_encoding encoding;
    enum hg_key_form key_form;
    const char *secret_prefix;
    struct hg_signature_form signature_form;
    struct hg_template signed_text;
    struct hg_template headers[HG_SCHEME_HEADERS];
    const char *header_names[HG_SCHEME_HEADERS + 1];
    size_t header_count;
    struct hg_signer_traits traits;
};

extern const struct hg_option *const hg_scheme_options[];

/* Fits hg_plugin.open; free() releases the result. */
void *hg_scheme_open(const struct hg_host *host);

#endif
