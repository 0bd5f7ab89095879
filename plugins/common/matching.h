/* The filters of a history query that concern a message's event type and labels. */
#ifndef HG_COMMON_MATCHING_H
#define HG_COMMON_MATCHING_H

#include <hookgate/queue.h>

#include <string.h>

static inline bool hg_is_among(const char *text, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(text, texts[i]) == 0)
            return true;
    return false;
}

static inline bool hg_matches_event_type(const struct hg_query *query, const char *event_type)
{
    return query->event_type_count == 0 ||
           hg_is_among(event_type, query->event_types, query->event_type_count);
}

static inline bool hg_matches_labels(const struct hg_query *query, const char *const *labels,
                                     size_t count)
{
    for (size_t i = 0; i < query->label_count; i++)
        if (!hg_is_among(query->labels[i], labels, count))
            return false;
    return true;
}

#endif
