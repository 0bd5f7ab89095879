/*
 * A resource's fields, declared once in a table. Checking a request, creating, replacing, patching
 * and showing the resource all follow from it.
 */
#ifndef HG_CATALOG_FIELD_H
#define HG_CATALOG_FIELD_H

#include "base/text.h"
#include "catalog/refusal.h"
#include "catalog/view.h"

/* What `minimum` and `maximum` bound is in brackets. */
enum hg_field_type {
    HG_FIELD_TEXT,     /* [bytes] */
    HG_FIELD_TEXTS,    /* a list of texts, each as long as a name may be [items] */
    HG_FIELD_NAME,     /* letters, digits and "-_.", as in a uid or an event type [bytes] */
    HG_FIELD_NAMES,    /* a list of names [items] */
    HG_FIELD_PATTERNS, /* a list of names, each of which may end in "*" [items] */
    HG_FIELD_BOOLEAN,
    HG_FIELD_INTEGER,  /* [the value] */
    HG_FIELD_TIME,     /* RFC 3339 */
    HG_FIELD_URL,      /* one that the guard allows; shown without its password */
    HG_FIELD_PROFILE,  /* the name of one */
    HG_FIELD_TEXT_MAP, /* an object of texts [bytes, as JSON] */
    HG_FIELD_OBJECT,   /* of `members`, or of anything if there are none */
    HG_FIELD_LIST,     /* of anything [items] */
    HG_FIELD_PAYLOAD,  /* an object that the scanner has left as bytes */
};

enum hg_field_flag {
    HG_FIELD_REQUIRED = 1 << 0,
    HG_FIELD_AT_CREATION = 1 << 1, /* it cannot be changed by PUT or PATCH */
    HG_FIELD_KEPT = 1 << 2,        /* PUT keeps it if absent: Svix's SDKs do not know to send it */
    HG_FIELD_HIDDEN = 1 << 3,      /* stored, and never shown */
    HG_FIELD_TRANSIENT = 1 << 4,   /* checked, then left to the caller to read from the body */
    HG_FIELD_READ_ONLY = 1 << 5,   /* the gateway's to set; in a request it is passed over */
};

/* A table ends with a field that has no name. */
struct hg_field {
    const char *name;
    enum hg_field_type type;
    unsigned flags;
    int64_t minimum, maximum;
    const char *fallback; /* as JSON: what is shown while it is unset, if not null */
    const char *alias;    /* another name that it is taken and shown under */
    const struct hg_field *members;
};

enum hg_edit { HG_EDIT_CREATE, HG_EDIT_REPLACE, HG_EDIT_PATCH };

/*
 * Checks a request's body, and makes the edit that it asks for to `document`, unless that is NULL.
 * In the body, aliases are renamed. After a refusal, the document is to be thrown away.
 */
bool hg_fields_edit(const struct hg_view *view, const struct hg_field *fields, cJSON *document,
                    cJSON *body, enum hg_edit edit, struct hg_refusal *refusal);

/* The document as the API shows it. */
cJSON *hg_fields_show(const struct hg_field *fields, const cJSON *document);

/* The fields that every resource of the catalogue has, and what sets them. */
#define HG_STAMP(name, type)                                        \
    {                                                               \
        name, type, .flags = HG_FIELD_READ_ONLY | HG_FIELD_REQUIRED \
    }
#define HG_STAMP_FIELDS                                                  \
    HG_STAMP("id", HG_FIELD_TEXT), HG_STAMP("createdAt", HG_FIELD_TIME), \
        HG_STAMP("updatedAt", HG_FIELD_TIME)

/* The document of `old`, or else a new one with a new id; either way, updated now. */
cJSON *hg_fields_begin(const struct hg_entry *old, const char *id_prefix);

/* Sets `updatedAt`. */
void hg_fields_touch(cJSON *document);

#endif
