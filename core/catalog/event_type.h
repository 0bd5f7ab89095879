/*
 * An event type: a name, with a description and examples. Nothing needs one to be registered. Those
 * of the configuration are not stored, cannot be edited, and hide any stored one of the same name.
 */
#ifndef HG_CATALOG_EVENT_TYPE_H
#define HG_CATALOG_EVENT_TYPE_H

#include "catalog/field.h"

#define HG_EVENT_TYPE_SCOPE "event types"

extern const struct hg_kind_rules hg_event_type_rules;
extern const struct hg_field hg_event_type_fields[];

/* All of them, by name. Only their ids may be read. */
struct hg_entries hg_event_types_list(const struct hg_view *view, struct hg_arena *arena);

/* Its document, which the caller deletes; or NULL. */
cJSON *hg_event_type_open(const struct hg_view *view, const char *name);

/* Makes the edit that a body asks for to a document, which is from hg_fields_begin(). */
bool hg_event_type_edit(const struct hg_view *view, cJSON *document, cJSON *body, enum hg_edit edit,
                        struct hg_refusal *refusal);

/* Whether it is for everyone, or for one of these feature flags. */
bool hg_event_type_is_for(const cJSON *document, struct hg_texts flags);

/* One of its examples, as a payload; or NULL. */
const char *hg_event_type_example(const cJSON *document, int index, struct hg_arena *arena);

cJSON *hg_event_type_show(const cJSON *document, bool with_content);

#endif
