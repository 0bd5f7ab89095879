/*
 * A scarce thing, sockets or memory, and the order in which lanes get it.
 *
 * A budget is split into fixed shares, so that lanes in trouble can use up only their own. Within a
 * share, applications stand in a ring, and each has its lanes in line: one with a thousand
 * endpoints gets no more turns than one with a single endpoint.
 */
#ifndef HG_DISPATCH_TURNS_H
#define HG_DISPATCH_TURNS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

enum hg_tier {
    HG_TIER_HEALTHY,  /* half: lanes whose last reply was a prompt success */
    HG_TIER_FIRST,    /* a quarter: the first of anything, for a lane not known to be in trouble */
    HG_TIER_DOUBTFUL, /* a quarter: all else */
};
enum { HG_TIERS = HG_TIER_DOUBTFUL + 1 };

/* A lane's place in line. A zeroed seat is in none. */
struct hg_seat {
    TAILQ_ENTRY(hg_seat) link;
    struct hg_party *party;
};

/* One application's part in one share. */
struct hg_party {
    TAILQ_ENTRY(hg_party) link;
    TAILQ_HEAD(, hg_seat) seats;
    struct hg_share *share;
    size_t used;
    bool in_ring, suspended;
};

struct hg_share {
    TAILQ_HEAD(, hg_party) ring;
    size_t limit, used;
    bool resting; /* the caller's to set: it gets no turn meanwhile */
};

struct hg_budget {
    struct hg_share shares[HG_TIERS];
    size_t turn;
};

/* One application's part in a budget. */
struct hg_account {
    struct hg_party parties[HG_TIERS];
};

enum hg_repute { HG_REPUTE_UNKNOWN, HG_REPUTE_GOOD, HG_REPUTE_BAD };

void hg_budget_start(struct hg_budget *budget, size_t total);

/* The seat whose turn it is in a share that has room, or NULL. It goes to the back of its line. */
struct hg_seat *hg_budget_next(struct hg_budget *budget);

void hg_account_start(struct hg_account *account, struct hg_budget *budget);

/* While suspended, its seats keep their places but get no turn. */
void hg_account_suspend(struct hg_account *account, bool suspended);

/* The party through which a lane gets more, given whether it has any now. */
struct hg_party *hg_account_choose(struct hg_account *account, enum hg_repute repute, bool has_any);

bool hg_party_has_room(const struct hg_party *party);
void hg_party_charge(struct hg_party *party, size_t amount);
void hg_party_refund(struct hg_party *party, size_t amount);

/* Puts a seat in a party's line, unless it is there; for NULL, in none. */
void hg_seat_move(struct hg_seat *seat, struct hg_party *party);

#endif
