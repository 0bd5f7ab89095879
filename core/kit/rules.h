/* The rules for queues, one table a topic. Each ends with a rule that has no name. */
#ifndef HG_KIT_RULES_H
#define HG_KIT_RULES_H

#include "kit/draft.h"

extern const struct hg_rule hg_commit_rules[];
extern const struct hg_rule hg_catalog_rules[];
extern const struct hg_rule hg_job_rules[];
extern const struct hg_rule hg_history_rules[];
extern const struct hg_rule hg_retention_rules[];
extern const struct hg_rule hg_sharing_rules[];

#endif
