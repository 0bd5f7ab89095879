/* The headers that an endpoint adds to its requests. */
#ifndef HG_CATALOG_HEADERS_H
#define HG_CATALOG_HEADERS_H

#include "catalog/entry.h"
#include "catalog/refusal.h"
#include "host/signer.h"

/* As "Name: value" lines, each ending in a NUL. */
struct hg_bytes hg_headers_decode(struct hg_entry *entry, const cJSON *document);

/* Whether the signer sets none of them. */
bool hg_headers_suit(struct hg_bytes lines, const struct hg_signer *signer, struct hg_error *error);

/* Sets in a document the members of `changes`, which may be NULL. A null value removes a header. */
bool hg_headers_merge(cJSON *document, const struct hg_signer *signer, const cJSON *changes,
                      struct hg_refusal *refusal);

/* {"headers", "sensitive"}: of a header that may carry a credential, only the name is shown. */
cJSON *hg_headers_show(const cJSON *document);

#endif
