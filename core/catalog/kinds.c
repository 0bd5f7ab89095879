#include "catalog/kinds.h"

#include "catalog/application.h"
#include "catalog/background.h"
#include "catalog/endpoint.h"
#include "catalog/event_type.h"
#include "catalog/standing.h"

const struct hg_kind_rules *const hg_kinds[HG_KINDS] = {
    [HG_KIND_APPLICATION] = &hg_application_rules, [HG_KIND_ENDPOINT] = &hg_endpoint_rules,
    [HG_KIND_BACKGROUND] = &hg_background_rules,   [HG_KIND_EVENT_TYPE] = &hg_event_type_rules,
    [HG_KIND_STANDING] = &hg_standing_rules,
};
