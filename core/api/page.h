/*
 * Paging, as Svix has it. An iterator is the id of the last item seen; with a '-' before it, of the
 * first, and it then asks for the page before, which is still shown in the usual order. An
 * event type's name can itself begin with '-', and going forward it then has a '~' before it.
 */
#ifndef HG_API_PAGE_H
#define HG_API_PAGE_H

#include "api/call.h"

enum { HG_LARGEST_PAGE = 250 };

struct hg_page {
    size_t limit;
    const char *after; /* the id from which to travel, or NULL for the start */
    bool backwards;    /* against the order shown */
    bool descending;   /* the direction of travel */
    cJSON *items;      /* in the order shown */
    const char *first, *last;
};

/* Reads `limit` and `iterator`, for a list that is shown in this order. */
struct hg_page hg_page_start(struct hg_api_call *call, bool descending);

/* Reads `order`: whether the list is to be shown descending. */
bool hg_page_order(struct hg_api_call *call, bool descending);

/* Adds the next item in the direction of travel, and takes it over. */
void hg_page_add(struct hg_api_call *call, struct hg_page *page, const char *id, cJSON *item);

/* Ends the call with the page. */
void hg_page_reply(struct hg_api_call *call, struct hg_page *page, bool done);

/* Returns NULL for one that is left out. */
typedef cJSON *hg_entry_shower(struct hg_api_call *call, const struct hg_entry *entry);

/* Ends the call with a page of entries that are sorted by id. */
void hg_page_reply_entries(struct hg_api_call *call, struct hg_entries entries, bool descending,
                           hg_entry_shower *show);

/* The same for entries of several scopes. Their iterators are names that sort as they do. */
typedef const char *hg_entry_namer(struct hg_api_call *call, const struct hg_entry *entry);
void hg_page_reply_named(struct hg_api_call *call, struct hg_entries entries, bool descending,
                         hg_entry_namer *name, hg_entry_shower *show);

#endif
