/* Text with {placeholders}, compiled once, then filled in to sign or matched to verify. */
#ifndef HG_HMAC_TEMPLATE_H
#define HG_HMAC_TEMPLATE_H

#include <hookgate/plugin.h>

enum hg_field {
    HG_FIELD_ID,
    HG_FIELD_TYPE,
    HG_FIELD_APPLICATION,
    HG_FIELD_ENDPOINT,
    HG_FIELD_ATTEMPT,
    HG_FIELD_TIMESTAMP,
    HG_FIELD_TIMESTAMP_MS,
    HG_FIELD_URL,
    HG_FIELD_BODY,
    HG_FIELD_SIGNATURE,
    HG_FIELDS,
    HG_FIELD_NONE = HG_FIELDS, /* a part that is literal text */
};

#define HG_FIELD_BIT(field) (1U << (field))

extern const char *const hg_field_names[HG_FIELDS];

enum { HG_TEMPLATE_PARTS = 32 };

struct hg_template {
    struct hg_part {
        enum hg_field field;
        struct hg_bytes literal; /* within the source text */
    } parts[HG_TEMPLATE_PARTS];
    size_t count;
    unsigned fields; /* a bit for each that it uses */
};

/* `template` arrives zeroed. A mistake goes to host->fail(), against `option`. */
bool hg_template_compile(struct hg_template *template, const char *source,
                         const struct hg_host *host, const char *option);

/* Gives the bytes of each part. */
void hg_template_fill(const struct hg_template *template, const struct hg_bytes values[HG_FIELDS],
                      struct hg_bytes filled[HG_TEMPLATE_PARTS]);

/* Whether text stands between every two placeholders, so that they can be told apart. */
bool hg_template_is_readable(const struct hg_template *template);

/* A run of signatures, each of one length, with a separator between them. */
struct hg_signature_form {
    size_t length;
    const char *separator; /* or NULL if there is only ever one */
};

/*
 * Reads the values out of text that a readable template made. A value that is already known, with
 * data that is not NULL, must be the same here.
 */
bool hg_template_match(const struct hg_template *template, const char *text,
                       struct hg_signature_form form, struct hg_bytes values[HG_FIELDS]);

#endif
