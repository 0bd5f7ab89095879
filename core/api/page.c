#include "api/page.h"

#include "base/text.h"

#include <string.h>

enum { USUAL_LIMIT = 50 };

struct hg_page hg_page_start(struct hg_api_call *call, bool descending)
{
    const char *iterator = hg_query_text(&call->query, "iterator");
    bool backwards = iterator && *iterator == '-';
    bool escaped = iterator && *iterator == '~';

    return (struct hg_page){
        .limit = (size_t)hg_query_integer(&call->query, "limit", 1, HG_LARGEST_PAGE, USUAL_LIMIT),
        .after = backwards || escaped ? iterator + 1 : iterator,
        .backwards = backwards,
        .descending = descending != backwards,
    };
}

bool hg_page_order(struct hg_api_call *call, bool descending)
{
    const char *order = hg_query_text(&call->query, "order");

    if (hg_text_equal(order, "ascending") || hg_text_equal(order, "descending"))
        return hg_text_equal(order, "descending");
    if (order)
        hg_query_refuse(&call->query, "order", "must be ascending or descending");
    return descending;
}

void hg_page_add(struct hg_api_call *call, struct hg_page *page, const char *id, cJSON *item)
{
    id = hg_arena_text(&call->arena, id);
    if (!page->items) {
        page->items = cJSON_CreateArray();
        page->first = page->last = id;
    }
    if (page->backwards) {
        cJSON_InsertItemInArray(page->items, 0, item);
        page->first = id;
    } else {
        cJSON_AddItemToArray(page->items, item);
        page->last = id;
    }
}

void hg_page_reply(struct hg_api_call *call, struct hg_page *page, bool done)
{
    cJSON *body = cJSON_CreateObject();
    bool escaped = page->last && *page->last == '-';

    hg_json_set(body, "data", page->items ? page->items : cJSON_CreateArray());
    hg_json_set_text(body, "iterator",
                     escaped ? hg_arena_format(&call->arena, "~%s", page->last) : page->last);
    hg_json_set_text(body, "prevIterator",
                     page->first ? hg_arena_format(&call->arena, "-%s", page->first) : NULL);
    hg_json_set(body, "done", cJSON_CreateBool(done));
    hg_call_reply(call, 200, body);
}

/* How many entries lie, in the direction of travel, no further than the iterator. */
static size_t count_passed(struct hg_api_call *call, struct hg_entries entries,
                           hg_entry_namer *name, const struct hg_page *page)
{
    size_t low = 0;
    size_t high = page->after ? entries.count : 0;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        size_t at = page->descending ? entries.count - 1 - middle : middle;
        int order = strcmp(name(call, entries.items[at]), page->after);

        if (page->descending ? order >= 0 : order <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void hg_page_reply_named(struct hg_api_call *call, struct hg_entries entries, bool descending,
                         hg_entry_namer *name, hg_entry_shower *show)
{
    struct hg_page page = hg_page_start(call, hg_page_order(call, descending));
    size_t shown = 0;

    if (call->refusal.status) {
        hg_call_refuse(call);
        return;
    }
    for (size_t i = count_passed(call, entries, name, &page);
         i < entries.count && shown <= page.limit; i++) {
        const struct hg_entry *entry = entries.items[page.descending ? entries.count - 1 - i : i];
        cJSON *item = show(call, entry);

        if (item && shown++ < page.limit)
            hg_page_add(call, &page, name(call, entry), item);
        else
            cJSON_Delete(item);
    }
    hg_page_reply(call, &page, shown <= page.limit);
}

static const char *name_by_id(struct hg_api_call *call, const struct hg_entry *entry)
{
    (void)call;
    return entry->id;
}

void hg_page_reply_entries(struct hg_api_call *call, struct hg_entries entries, bool descending,
                           hg_entry_shower *show)
{
    hg_page_reply_named(call, entries, descending, name_by_id, show);
}
