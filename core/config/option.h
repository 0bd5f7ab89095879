/*
 * Checks a mapping against declared options, the core's and a plugin's alike. An option's name
 * may be a path into nested mappings, such as tls.key.
 */
#ifndef HG_CONFIG_OPTION_H
#define HG_CONFIG_OPTION_H

#include "config/node.h"

/* Refuses any key, at any depth, that is not on the way to one of the names. */
bool hg_option_check_keys(const struct hg_node *mapping, const char *const *names, size_t count,
                          struct hg_error *error);

/* Sets `value` to what is written, or else to the default, or else to NULL. */
bool hg_option_read(struct hg_arena *arena, const struct hg_node *mapping,
                    const struct hg_option *option, const struct hg_value **value,
                    struct hg_error *error);

/*
 * Fails with a value's place, its text, and `fault`, which is the end of a sentence: "is ...". The
 * value is one that hg_option_read() gave, or an item of one. Its text is shown as it was written,
 * so never what a variable holds, and not at all if the option is secret.
 */
bool hg_option_refuse(const struct hg_value *value, const char *fault, struct hg_error *error);

#endif
