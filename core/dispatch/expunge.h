/* Erasing the content of messages before its time. */
#ifndef HG_DISPATCH_EXPUNGE_H
#define HG_DISPATCH_EXPUNGE_H

#include "store/write.h"

/* How many of their jobs are worth reading for one write. Others end when they come due. */
enum { HG_EXPUNGE_JOBS = 2500 };

/*
 * Adds to a write the end of a job whose message loses its payload in that write. One that may be
 * under way is left to its lane, so that its result is still recorded.
 */
void hg_expunge_job(const struct hg_row *row, struct hg_write *write);

#endif
