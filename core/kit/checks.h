/* The rules for signers and retry policies. Each table ends with a rule that has no name. */
#ifndef HG_KIT_CHECKS_H
#define HG_KIT_CHECKS_H

#include "host/instance.h"

struct hg_check {
    const char *name;

    /* Opens what instances it needs. After false, `error` says what it saw. */
    bool (*holds)(const struct hg_binding *binding, struct hg_error *error);
};

extern const struct hg_check hg_signer_checks[];
extern const struct hg_check hg_retry_checks[];

#endif
