#include "base/memory.h"
#include "dispatch/pace.h"
#include "dispatch/turns.h"

#include <setjmp.h>

#include <cmocka.h>

enum { BUDGET = 400, CROWD = 1000 };

static void an_application_with_many_lanes_gets_no_more_turns(void **state)
{
    static struct hg_seat crowd[CROWD];
    struct hg_seat lone = {0};
    struct hg_budget budget;
    struct hg_account large;
    struct hg_account small;
    int lone_turns = 0;

    (void)state;
    hg_budget_start(&budget, BUDGET);
    hg_account_start(&large, &budget);
    hg_account_start(&small, &budget);
    for (size_t i = 0; i < CROWD; i++)
        hg_seat_move(&crowd[i], hg_account_choose(&large, HG_REPUTE_GOOD, false));
    hg_seat_move(&lone, hg_account_choose(&small, HG_REPUTE_GOOD, false));

    for (size_t turn = 0, next = 0; turn < 100; turn++) {
        struct hg_seat *seat = hg_budget_next(&budget);

        if (seat == &lone)
            lone_turns++;
        else
            assert_ptr_equal(seat, &crowd[next++]);
    }
    assert_int_equal(lone_turns, 50);

    hg_account_suspend(&large, true);
    hg_seat_move(&lone, NULL);
    assert_null(hg_budget_next(&budget));
    hg_account_suspend(&large, false);
    assert_ptr_equal(hg_budget_next(&budget), &crowd[50]);
}

static void a_share_that_rests_holds_up_no_other(void **state)
{
    struct hg_budget budget;
    struct hg_account account;
    struct hg_seat healthy = {0};
    struct hg_seat doubtful = {0};

    (void)state;
    hg_budget_start(&budget, BUDGET);
    hg_account_start(&account, &budget);
    hg_seat_move(&healthy, hg_account_choose(&account, HG_REPUTE_GOOD, true));
    hg_seat_move(&doubtful, hg_account_choose(&account, HG_REPUTE_BAD, true));

    doubtful.party->share->resting = true;
    assert_ptr_equal(hg_budget_next(&budget), &healthy);
    assert_ptr_equal(hg_budget_next(&budget), &healthy);
    doubtful.party->share->resting = false;
    assert_ptr_equal(hg_budget_next(&budget), &doubtful);
}

/* Lanes of one repute take all that they can, and never give any back. Returns how much. */
static size_t hang(struct hg_account *account, enum hg_repute repute)
{
    size_t taken = 0;

    for (size_t lane = 0; lane < CROWD; lane++) {
        for (size_t held = 0; held < 32; held++, taken++) {
            struct hg_party *party = hg_account_choose(account, repute, held > 0);

            if (!hg_party_has_room(party))
                break;
            hg_party_charge(party, 1);
        }
    }
    return taken;
}

static void an_application_that_hangs_leaves_room_for_others(void **state)
{
    static const struct {
        enum hg_repute repute;
        size_t most;
    } cases[] = {
        {HG_REPUTE_BAD, BUDGET / 4},
        {HG_REPUTE_UNKNOWN, BUDGET / 4 + BUDGET / 16},
        {HG_REPUTE_GOOD, BUDGET / 2 + BUDGET / 16},
    };

    (void)state;
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        struct hg_budget budget;
        struct hg_account hanging;
        struct hg_account other;

        hg_budget_start(&budget, BUDGET);
        hg_account_start(&hanging, &budget);
        hg_account_start(&other, &budget);
        assert_int_equal(hang(&hanging, cases[i].repute), cases[i].most);
        assert_true(hg_party_has_room(hg_account_choose(&other, HG_REPUTE_UNKNOWN, false)));
        assert_true(hg_party_has_room(hg_account_choose(&other, HG_REPUTE_GOOD, false)));
    }
}

static void a_rate_is_reached_and_not_passed_with_a_coarse_timer(void **state)
{
    static const int32_t rates[] = {1, 5, 100, 3000, 65535};

    (void)state;
    for (size_t i = 0; i < HG_COUNT(rates); i++) {
        struct hg_pace pace = {0};
        int64_t sent = 0;

        for (int64_t now = 1000000; now < 1010000; now += 4)
            for (; hg_pace_next(&pace, now) <= now; sent++)
                hg_pace_spend(&pace, rates[i], now);
        assert_in_range(sent, rates[i] * 99 / 10, rates[i] * 10);
    }
}

static void a_clock_that_steps_back_does_not_stall_a_lane(void **state)
{
    struct hg_pace pace = {0};

    (void)state;
    hg_pace_spend(&pace, 1, 5000000);
    assert_int_equal(hg_pace_next(&pace, 5000001), 5001000);
    assert_int_equal(hg_pace_next(&pace, 1000000), 1000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_application_with_many_lanes_gets_no_more_turns),
        cmocka_unit_test(a_share_that_rests_holds_up_no_other),
        cmocka_unit_test(an_application_that_hangs_leaves_room_for_others),
        cmocka_unit_test(a_rate_is_reached_and_not_passed_with_a_coarse_timer),
        cmocka_unit_test(a_clock_that_steps_back_does_not_stall_a_lane),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
