/* cJSON, with names that keep their letter case, and with no failure but running out of memory. */
#ifndef HG_BASE_JSON_H
#define HG_BASE_JSON_H

#include "base/arena.h"

#include <cJSON.h>

/* Puts cJSON under the one allocator. Call it before any thread starts. */
void hg_json_start(void);

/* Each reads a member, and takes a NULL object, an absent member and null as the same thing. */
cJSON *hg_json_get(const cJSON *object, const char *name);
const char *hg_json_text(const cJSON *object, const char *name);
int64_t hg_json_integer(const cJSON *object, const char *name, int64_t fallback);
int64_t hg_json_time(const cJSON *object, const char *name, int64_t fallback);
bool hg_json_is_true(const cJSON *object, const char *name);

/* Each adds or replaces a member. hg_json_set() takes the value over, and for NULL removes. */
void hg_json_set(cJSON *object, const char *name, cJSON *value);
void hg_json_set_text(cJSON *object, const char *name, const char *text); /* NULL is null */
void hg_json_set_integer(cJSON *object, const char *name, int64_t integer);
void hg_json_set_time(cJSON *object, const char *name, int64_t time_ms); /* HG_NEVER is null */

/* A string of any bytes, made valid. */
cJSON *hg_json_mended(struct hg_bytes bytes);

struct hg_bytes hg_json_print(struct hg_arena *arena, const cJSON *value);

#endif
