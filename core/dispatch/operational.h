/* Operational events, each stored in the same commit as its cause, and only if that is. */
#ifndef HG_DISPATCH_OPERATIONAL_H
#define HG_DISPATCH_OPERATIONAL_H

#include "catalog/notice.h"

/* As hg_link_commit(), for a write that may have a notice. */
void hg_operational_commit(const struct hg_view *view, struct hg_write *write,
                           void (*done)(struct hg_write *write), void *context);

#endif
