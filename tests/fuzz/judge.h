/* A second opinion on JSON, which shares neither code nor method with the scanner. */
#ifndef HG_FUZZ_JUDGE_H
#define HG_FUZZ_JUDGE_H

#include <hookgate/plugin.h>

/* Whether it is one value of RFC 8259, in UTF-8, with no more levels than `depth_limit`. */
bool judge_json(struct hg_bytes text, size_t depth_limit);

#endif
