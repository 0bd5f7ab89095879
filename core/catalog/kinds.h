/* The rules of every kind of entry. */
#ifndef HG_CATALOG_KINDS_H
#define HG_CATALOG_KINDS_H

#include "catalog/entry.h"

extern const struct hg_kind_rules *const hg_kinds[HG_KINDS];

#endif
