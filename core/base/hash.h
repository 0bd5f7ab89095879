/* uthash, under this program's rule for running out of memory. */
#ifndef HG_BASE_HASH_H
#define HG_BASE_HASH_H

#include "base/memory.h"

#define uthash_fatal(message) hg_out_of_memory()
#include <uthash.h>

#endif
