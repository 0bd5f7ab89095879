/* As much of RFC 8941's dictionaries and parameters as verifying needs. Values stay as written. */
#ifndef HG_RFC9421_DICTIONARY_H
#define HG_RFC9421_DICTIONARY_H

#include <hookgate/plugin.h>

/*
 * Takes the first key=value off a list whose members `separator` parts: a comma in a dictionary, a
 * semicolon between parameters. Returns false at the end.
 */
bool hg_dictionary_next(struct hg_bytes *list, char separator, struct hg_bytes *key,
                        struct hg_bytes *value);

/* The last value of this key, or NULL data. */
struct hg_bytes hg_dictionary_find(struct hg_bytes list, char separator, struct hg_bytes key);

/* The base64 between the colons of a byte sequence; empty for any other value. */
struct hg_bytes hg_dictionary_base64(struct hg_bytes value);

#endif
