/* Each rule gets a queue opened for it alone, so that a broken one cannot spoil the next. */
#include "kit/queue.h"

#include "kit/rules.h"

const struct hg_rule *hg_kit_queue_rule(size_t index)
{
    static const struct hg_rule *const topics[] = {
        hg_commit_rules,  hg_catalog_rules,   hg_job_rules,
        hg_history_rules, hg_retention_rules, hg_sharing_rules,
    };
    for (size_t i = 0; i < HG_COUNT(topics); i++)
        for (const struct hg_rule *rule = topics[i]; rule->name; rule++)
            if (index-- == 0)
                return rule;
    return NULL;
}

static bool applies(const struct hg_trial *trial, const struct hg_rule *rule)
{
    const struct hg_queue *queue = trial->node->queue;
    unsigned has = (trial->subject->durable ? HG_NEEDS_DURABILITY : 0) |
                   (hg_queue_is_shared(queue) ? HG_NEEDS_SHARING : 0) |
                   (hg_queue_has_intake(queue) ? HG_NEEDS_INTAKE : 0) |
                   (trial->subject->produce ? HG_NEEDS_PRODUCER : 0);
    return (rule->needs & ~has) == 0;
}

static enum hg_rule_result run(struct hg_trial *trial, const struct hg_rule *rule)
{
    if (setjmp(trial->broken))
        return HG_RULE_BROKEN;
    hg_trial_use_node(trial, 0);
    if (!applies(trial, rule))
        return HG_RULE_DOES_NOT_APPLY;
    rule->try(trial);
    return HG_RULE_KEPT;
}

enum hg_rule_result hg_kit_queue_try(const struct hg_kit_queue *queue, const struct hg_rule *rule,
                                     struct hg_error *error)
{
    struct hg_trial *trial = hg_trial_new(queue, error);
    enum hg_rule_result result = run(trial, rule);
    hg_draft_undo_all(trial);
    hg_trial_free(trial);
    return result;
}
