/* The core's own keys, as tables: each row is an option, and the member that receives its value. */
#ifndef HG_CONFIG_SCHEMA_H
#define HG_CONFIG_SCHEMA_H

#include <hookgate/plugin.h>

/*
 * By shape and type, the member is: for a list, a struct hg_texts; for a map, a pointer to its
 * hg_value; for text or a path, a const char *; for a choice, an enumeration; for a boolean, a
 * bool; for a number, a double; else an int64_t. With no type, the key holds a mapping that other
 * code reads, and the member is a pointer to its node.
 */
struct hg_setting {
    struct hg_option option;
    size_t offset;

    /* Optional. Given the value, or each of its items, it returns NULL or a fault: "is ...". */
    const char *(*check)(const struct hg_value *value);
};

struct hg_schema {
    const struct hg_setting *settings;
    size_t count;
};

extern const struct hg_schema hg_top_schema;        /* fills a struct hg_settings */
extern const struct hg_schema hg_profile_schema;    /* fills a struct hg_profile_settings */
extern const struct hg_schema hg_event_type_schema; /* and a struct hg_event_type_settings */

#endif
