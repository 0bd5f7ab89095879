/* Why a request is refused, as the API will say it. The caller owns one, zeroed, and clears it. */
#ifndef HG_CATALOG_REFUSAL_H
#define HG_CATALOG_REFUSAL_H

#include <hookgate/plugin.h>

struct hg_refusal {
    int status;
    const char *code;  /* for a 422, its "type" */
    const char *place; /* for a 422: "body", "query", "path" or "header" */
    char *field;       /* for a 422: as "a.b", or NULL for the whole */
    char *text;
};

/* Each returns false, so that a function can end with `return hg_refuse(...)`. */
bool hg_refuse(struct hg_refusal *refusal, int status, const char *code, const char *format, ...)
    HG_PRINTF(4, 5);

/* A 422 about a field of the body. The text follows its name: "is ...", "must ...". */
bool hg_refuse_field(struct hg_refusal *refusal, const char *field, const char *format, ...)
    HG_PRINTF(3, 4);

/* A 503 for a write that the queue had no room for, or failed on. */
struct hg_write;
bool hg_refuse_unstored(struct hg_refusal *refusal, const struct hg_write *write);

/* A 403. */
bool hg_refuse_access(struct hg_refusal *refusal, const char *text);

/* A 404. */
bool hg_refuse_missing(struct hg_refusal *refusal, const char *what, const char *name);

/* Says that the field at fault lies within another. */
bool hg_refusal_within(struct hg_refusal *refusal, const char *field);

/* The field and the text as one sentence, which the caller frees. */
char *hg_refusal_sentence(const struct hg_refusal *refusal);

void hg_refusal_clear(struct hg_refusal *refusal);

#endif
