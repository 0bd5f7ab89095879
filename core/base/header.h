/* The rules for a header that a user or a plugin adds to an outgoing request. */
#ifndef HG_BASE_HEADER_H
#define HG_BASE_HEADER_H

enum { HG_HEADER_VALUE_LIMIT = 4096 };

/* Each returns NULL if all is well, or else what is wrong, as the end of a sentence: "is ...". */

/* A token, and not a header that frames the request or that the gateway sets itself. */
const char *hg_header_check_name(const char *name);

/* No control character but the tab, and no longer than the limit. */
const char *hg_header_check_value(const char *value);

#endif
