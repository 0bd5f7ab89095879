/*
 * The one reader of JSON that comes from outside. It holds the text to RFC 8259 and UTF-8, which
 * cJSON's own parser does not, and it leaves a payload as the bytes that were written.
 */
#ifndef HG_BASE_SCANNER_H
#define HG_BASE_SCANNER_H

#include "base/json.h"

enum { HG_PAYLOAD_DEPTH_LIMIT = 256, HG_NO_PAYLOAD = 0 };

struct hg_scan_fault {
    const char *cause; /* as the end of a sentence: "is ...", "has ..." */
    size_t offset;
    char *path; /* the member in which it lies, as "a.b", or NULL; the caller frees it */
};

/*
 * Reads a document into a tree, or returns NULL. Duplicate keys and NUL characters are faults.
 *
 * A member named "payload" or "data" of an object at `payload_depth` (the document itself is at 1)
 * is only checked to be JSON. Its node is for hg_scan_payload(), and must not be printed.
 */
cJSON *hg_scan(struct hg_bytes text, int payload_depth, struct hg_scan_fault *fault);

/* The bytes of such a member, within the text that was scanned. */
struct hg_bytes hg_scan_payload(const cJSON *node);

/* Prints a scanned value that holds no payload, with each number as it was written. */
const char *hg_scan_print(struct hg_arena *arena, const cJSON *value);

/* Whether the whole text is one JSON value that could stand as a payload. */
bool hg_scan_is_json(struct hg_bytes text);

#endif
