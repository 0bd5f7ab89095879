/*
 * A request's query parameters. Unknown ones are ignored. The first that is wrong leaves a refusal,
 * and reads as absent, so a handler reads all that it takes and then looks once.
 */
#ifndef HG_API_QUERY_H
#define HG_API_QUERY_H

#include "base/arena.h"
#include "catalog/refusal.h"
#include "config/settings.h"

struct hg_parameters {
    const char *text;
    struct hg_arena *arena;
    struct hg_refusal *refusal;
};

/* Undoes percent-encoding, but for %00, which stays as it is and so matches nothing. */
char *hg_query_decode(struct hg_arena *arena, const char *text, size_t length);

/* Or NULL. */
const char *hg_query_text(const struct hg_parameters *query, const char *name);

/* The same for a search, in which a '+' is a space, as a form writes it. In a time it is not. */
const char *hg_query_words(const struct hg_parameters *query, const char *name);

/* All values: between commas, repeated, or as name[] and name[N]. */
struct hg_texts hg_query_list(const struct hg_parameters *query, const char *name);

bool hg_query_flag(const struct hg_parameters *query, const char *name, bool fallback);
int64_t hg_query_integer(const struct hg_parameters *query, const char *name, int64_t minimum,
                         int64_t maximum, int64_t fallback);
int64_t hg_query_time(const struct hg_parameters *query, const char *name, int64_t fallback);

/* The text follows the parameter's name: "must ...". */
void hg_query_refuse(const struct hg_parameters *query, const char *name, const char *text);

#endif
