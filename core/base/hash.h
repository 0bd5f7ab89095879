/* uthash, with a faster hash, and under this program's rule for running out of memory. */
#ifndef HG_BASE_HASH_H
#define HG_BASE_HASH_H

#include "base/memory.h"

#include <xxhash.h>

#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits(key, size))
#define uthash_fatal(message) hg_out_of_memory()
#include <uthash.h>

#endif
