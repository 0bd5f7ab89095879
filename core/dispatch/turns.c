#include "dispatch/turns.h"

#include "base/memory.h"

/* Of the share for first requests, one application may take this part, however many lanes it has.
 */
enum { FIRST_SHARE_PARTS = 4 };

void hg_budget_start(struct hg_budget *budget, size_t total)
{
    *budget = (struct hg_budget){0};
    for (size_t tier = 0; tier < HG_TIERS; tier++) {
        TAILQ_INIT(&budget->shares[tier].ring);
        budget->shares[tier].limit = HG_MAX(total / (tier == HG_TIER_HEALTHY ? 2 : 4), 1);
    }
}

struct hg_seat *hg_budget_next(struct hg_budget *budget)
{
    for (size_t tried = 0; tried < HG_TIERS; tried++) {
        struct hg_share *share = &budget->shares[budget->turn++ % HG_TIERS];
        struct hg_party *party = TAILQ_FIRST(&share->ring);

        if (!party || share->resting || !hg_party_has_room(party))
            continue;

        struct hg_seat *seat = TAILQ_FIRST(&party->seats);
        TAILQ_REMOVE(&share->ring, party, link);
        TAILQ_INSERT_TAIL(&share->ring, party, link);
        TAILQ_REMOVE(&party->seats, seat, link);
        TAILQ_INSERT_TAIL(&party->seats, seat, link);
        return seat;
    }
    return NULL;
}

static void place_party(struct hg_party *party)
{
    bool belongs = !party->suspended && !TAILQ_EMPTY(&party->seats);

    if (belongs && !party->in_ring)
        TAILQ_INSERT_TAIL(&party->share->ring, party, link);
    else if (!belongs && party->in_ring)
        TAILQ_REMOVE(&party->share->ring, party, link);
    party->in_ring = belongs;
}

void hg_account_start(struct hg_account *account, struct hg_budget *budget)
{
    for (size_t tier = 0; tier < HG_TIERS; tier++) {
        account->parties[tier] = (struct hg_party){.share = &budget->shares[tier]};
        TAILQ_INIT(&account->parties[tier].seats);
    }
}

void hg_account_suspend(struct hg_account *account, bool suspended)
{
    for (size_t tier = 0; tier < HG_TIERS; tier++) {
        account->parties[tier].suspended = suspended;
        place_party(&account->parties[tier]);
    }
}

struct hg_party *hg_account_choose(struct hg_account *account, enum hg_repute repute, bool has_any)
{
    struct hg_party *healthy = &account->parties[HG_TIER_HEALTHY];
    struct hg_party *first = &account->parties[HG_TIER_FIRST];
    bool may_go_first = !has_any && first->used * FIRST_SHARE_PARTS < first->share->limit;

    /* Healthy lanes can all begin to hang at once; the others are then still served singly. */
    if (repute == HG_REPUTE_GOOD)
        return may_go_first && !hg_party_has_room(healthy) && hg_party_has_room(first) ? first
                                                                                       : healthy;
    if (repute == HG_REPUTE_UNKNOWN && may_go_first)
        return first;
    return &account->parties[HG_TIER_DOUBTFUL];
}

bool hg_party_has_room(const struct hg_party *party)
{
    return party->share->used < party->share->limit;
}

void hg_party_charge(struct hg_party *party, size_t amount)
{
    party->used += amount;
    party->share->used += amount;
}

void hg_party_refund(struct hg_party *party, size_t amount)
{
    party->used -= amount;
    party->share->used -= amount;
}

void hg_seat_move(struct hg_seat *seat, struct hg_party *party)
{
    if (seat->party == party)
        return;
    if (seat->party) {
        TAILQ_REMOVE(&seat->party->seats, seat, link);
        place_party(seat->party);
    }
    seat->party = party;
    if (party) {
        TAILQ_INSERT_TAIL(&party->seats, seat, link);
        place_party(party);
    }
}
