/* Says how a transfer ended: by kind, for the retry policy, and in plain words, for people. */
#ifndef HG_NET_OUTCOME_H
#define HG_NET_OUTCOME_H

#include "net/transfer.h"

/* `code` is libcurl's, or CURLE_OPERATION_TIMEDOUT if the transfer was cut short. */
enum hg_outcome hg_outcome_of(const struct hg_transfer *transfer, CURLcode code, int64_t timeout_ms,
                              struct hg_buffer *note);

#endif
