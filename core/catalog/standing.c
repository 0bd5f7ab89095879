#include "catalog/standing.h"

#include "base/clock.h"

#include <string.h>

#define SCOPE_FORMAT "%s/lanes"

bool hg_trouble_is_current(const struct hg_trouble *trouble, int64_t now_ms)
{
    return trouble->failing_since_ms || trouble->hold_until_ms > now_ms;
}

static void decode(struct hg_entry *entry, const cJSON *document)
{
    struct hg_standing *standing = (struct hg_standing *)entry;

    standing->application =
        hg_arena_copy(&entry->shared.arena, entry->scope, strcspn(entry->scope, "/"));
    standing->trouble.failing_since_ms = hg_json_integer(document, "failingSince", 0);
    standing->trouble.failed_last_ms = hg_json_integer(document, "failedLast", 0);
    standing->trouble.hold_until_ms = hg_json_integer(document, "holdUntil", 0);
    standing->trouble.trips = (int32_t)hg_json_integer(document, "trips", 0);
    standing->reason = hg_entry_text(entry, document, "reason");
}

const struct hg_kind_rules hg_standing_rules = {"standing", sizeof(struct hg_standing), decode};

const struct hg_standing *hg_standing_find(const struct hg_catalog *catalog,
                                           const struct hg_entry *endpoint)
{
    char *scope = hg_format(SCOPE_FORMAT, endpoint->scope);
    const struct hg_entry *entry = hg_catalog_find(catalog, HG_KIND_STANDING, scope, endpoint->id);

    free(scope);
    return (const struct hg_standing *)entry;
}

void hg_standing_store(const struct hg_entry *endpoint, const struct hg_trouble *trouble,
                       const char *reason, struct hg_write *write)
{
    char *scope = hg_format(SCOPE_FORMAT, endpoint->scope);
    cJSON *document = NULL;

    if (trouble) {
        document = cJSON_CreateObject();
        hg_json_set_integer(document, "failingSince", trouble->failing_since_ms);
        hg_json_set_integer(document, "failedLast", trouble->failed_last_ms);
        hg_json_set_integer(document, "holdUntil", trouble->hold_until_ms);
        hg_json_set_integer(document, "trips", trouble->trips);
        hg_json_set_text(document, "reason", reason);
    }
    hg_entry_store_document(HG_KIND_STANDING, scope, endpoint->id, document, write);
    cJSON_Delete(document);
    free(scope);
}

cJSON *hg_standing_show(const struct hg_standing *standing)
{
    struct hg_trouble trouble = standing ? standing->trouble : (struct hg_trouble){0};
    bool held = trouble.hold_until_ms > hg_clock_now();
    const char *state = trouble.failing_since_ms ? "failing" : "healthy";
    cJSON *shown = cJSON_CreateObject();

    if (trouble.trips > 0)
        state = "suspended";
    else if (held)
        state = "waiting";
    hg_json_set_text(shown, "state", state);
    hg_json_set_text(shown, "reason", standing ? standing->reason : NULL);
    hg_json_set_time(shown, "failingSince",
                     trouble.failing_since_ms ? trouble.failing_since_ms : HG_NEVER);
    hg_json_set_time(shown, "resumesAt", held ? trouble.hold_until_ms : HG_NEVER);
    return shown;
}
