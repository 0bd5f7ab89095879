/* The headers of outgoing requests, and the rules for one that a user or a plugin adds. */
#ifndef HG_BASE_HEADER_H
#define HG_BASE_HEADER_H

#include "base/buffer.h"

enum { HG_HEADER_VALUE_LIMIT = 4096 };

/* Each returns NULL if all is well, or else what is wrong, as the end of a sentence: "is ...". */

/* A token, and not a header that frames the request or that the gateway sets itself. */
const char *hg_header_check_name(const char *name);

/* No control character but the tab, and no longer than the limit. */
const char *hg_header_check_value(const char *value);

/* In any letter case. */
bool hg_header_is_named(struct hg_bytes name, const char *expected);

/* Of "Name: value" lines that each end in a NUL, and in any letter case. */
bool hg_header_is_among(struct hg_bytes lines, const char *name);

/* Appends the line for Basic auth, and a NUL. */
void hg_header_add_basic(struct hg_buffer *lines, const char *user, const char *password);

#endif
