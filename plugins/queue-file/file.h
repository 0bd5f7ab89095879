/* Opening the queue's file: making it, locking it, recognising it and bringing it up to date. */
#ifndef HG_FILE_FILE_H
#define HG_FILE_FILE_H

#include <hookgate/plugin.h>

void *hg_file_open(const struct hg_host *host);
void hg_file_close(void *queue);

#endif
