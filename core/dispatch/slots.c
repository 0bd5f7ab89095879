/*
 * Once a second a node renews its leases, and learns how many nodes are alive. With fewer than its
 * part it takes free slots; with more, it gives some up. A slot is first drained: nothing new
 * starts in it, and it is released when its last result is stored, so a hand-over repeats no
 * delivery. A slot that has not drained by the next renewal is put back to work and another is
 * tried, so that one hanging request cannot idle all the applications that share its slot.
 */
#include "dispatch/slots.h"

#include "base/clock.h"

enum {
    LEASE = 10 * HG_SECOND,
    RENEWAL = HG_SECOND,
    MARGIN = HG_SECOND, /* between our last send and the moment that another node may take over */
};

#define BIT(slot) (UINT64_C(1) << (slot))
#define ALL_SLOTS UINT64_MAX

struct hg_slots {
    const struct hg_view *view;
    void (*changed)(void *context, uint64_t slots);
    void *context;
    bool shared;

    uint64_t held, draining;
    int64_t tokens[HG_SLOTS];
    uint32_t busy[HG_SLOTS];
    int64_t deadline; /* monotonic */
    int32_t nodes;    /* or 0 before the first answer */
    int32_t next_to_drain;
    int64_t drain_ends;
    bool resigning, resigned;

    struct event *timer;
    struct hg_task task;
    struct hg_leases leases;
    bool asking;
};

static int32_t fair_part(const struct hg_slots *slots)
{
    return slots->nodes > 0 && !slots->resigning ? (HG_SLOTS + slots->nodes - 1) / slots->nodes : 0;
}

static uint64_t drained(const struct hg_slots *slots)
{
    uint64_t idle = 0;

    for (int32_t slot = 0; slot < HG_SLOTS; slot++)
        idle |= slots->busy[slot] == 0 ? BIT(slot) : 0;
    return slots->held & slots->draining & idle;
}

/*
 * Excess slots go together, if they drain before the next renewal. Were the idle ones to go first,
 * the node that asked first would get only those.
 */
static bool should_release_now(const struct hg_slots *slots)
{
    uint64_t ready = drained(slots);

    return ready && (slots->resigning || ready == (slots->held & slots->draining));
}

static uint64_t choose_excess(struct hg_slots *slots)
{
    int32_t excess = __builtin_popcountll(slots->held) - fair_part(slots);
    uint64_t chosen = 0;

    for (; excess > 0; slots->next_to_drain = (slots->next_to_drain + 1) % HG_SLOTS) {
        if (slots->held & BIT(slots->next_to_drain)) {
            chosen |= BIT(slots->next_to_drain);
            excess--;
        }
    }
    return chosen;
}

/* Returns the slots that changed. */
static uint64_t take_answer(struct hg_slots *slots)
{
    int64_t now = hg_clock_monotonic();
    uint64_t changed = now >= slots->deadline ? slots->held : 0;
    uint64_t held = 0;

    for (int32_t slot = 0; slot < HG_SLOTS; slot++) {
        int64_t token = slots->leases.tokens[slot];

        if (token != 0 && token != slots->tokens[slot]) {
            slots->tokens[slot] = token;
            changed |= BIT(slot);
        }
        held |= token != 0 ? BIT(slot) : 0;
    }
    changed |= held ^ slots->held;
    slots->held = held;
    slots->deadline = slots->task.submitted + LEASE - MARGIN;
    slots->nodes = HG_MAX(slots->leases.nodes, 1);

    uint64_t draining = slots->draining & held;
    if (slots->resigning) {
        draining = ALL_SLOTS;
    } else if (!draining || now >= slots->drain_ends) {
        draining = choose_excess(slots);
        slots->drain_ends = now + RENEWAL;
    }
    changed |= (draining ^ slots->draining) & held;
    slots->draining = draining;
    return changed;
}

static void on_answer(struct hg_task *task)
{
    struct hg_slots *slots = HG_CONTAINER(task, struct hg_slots, task);
    bool first = slots->nodes == 0;
    uint64_t changed = slots->leases.release;

    slots->asking = false;
    if (task->succeeded)
        changed |= take_answer(slots);

    /* If the queue is away, the leases are left to run out. */
    slots->resigned = slots->leases.leaving && (!task->succeeded || slots->held == 0);
    if (!slots->resigned) {
        bool urgent =
            first || should_release_now(slots) || slots->resigning != slots->leases.leaving;

        hg_loop_after(slots->timer, task->succeeded && urgent ? 0 : RENEWAL);
    }
    if (changed || slots->resigned)
        slots->changed(slots->context, changed);
}

static bool run_lease(struct hg_task *task, struct hg_session *session)
{
    return hg_session_lease(session, &task->call,
                            &HG_CONTAINER(task, struct hg_slots, task)->leases);
}

HG_LOOP_CALLBACK(renew)
{
    struct hg_slots *slots = context;

    if (slots->asking || slots->resigned)
        return;
    slots->asking = true;
    slots->leases = (struct hg_leases){
        .duration_ms = LEASE,
        .release = drained(slots),
        .wanted = fair_part(slots),
        .leaving = slots->resigning,
    };

    /* Even if no answer comes, these may be another node's from now on. */
    slots->held &= ~slots->leases.release;
    hg_link_submit(slots->view->link, HG_ROLE_UPKEEP, &slots->task);
}

struct hg_slots *hg_slots_open(const struct hg_view *view,
                               void (*changed)(void *context, uint64_t slots), void *context)
{
    struct hg_slots *slots = hg_allocate(sizeof *slots);

    *slots = (struct hg_slots){
        .view = view,
        .changed = changed,
        .context = context,
        .shared = hg_queue_is_shared(hg_store_queue(view->store)),
        .timer = hg_loop_timer(view->loop, renew, slots),
        .task = {.run = run_lease, .done = on_answer},
    };
    if (slots->shared) {
        hg_loop_soon(slots->timer);
    } else {
        slots->held = ALL_SLOTS;
        slots->deadline = HG_NEVER;
    }
    return slots;
}

void hg_slots_close(struct hg_slots *slots)
{
    if (!slots)
        return;
    event_free(slots->timer);
    free(slots);
}

bool hg_slots_holds(const struct hg_slots *slots, int32_t slot)
{
    return slots->held & BIT(slot);
}

bool hg_slots_may_send(const struct hg_slots *slots, int32_t slot)
{
    return (slots->held & ~slots->draining & BIT(slot)) &&
           (!slots->shared || hg_clock_monotonic() < slots->deadline);
}

int64_t hg_slots_token(const struct hg_slots *slots, int32_t slot)
{
    return slots->tokens[slot];
}

void hg_slots_enter(struct hg_slots *slots, int32_t slot)
{
    slots->busy[slot]++;
}

void hg_slots_leave(struct hg_slots *slots, int32_t slot)
{
    if (--slots->busy[slot] == 0 && slots->shared && (slots->draining & BIT(slot)) &&
        should_release_now(slots))
        hg_loop_soon(slots->timer);
}

void hg_slots_resign(struct hg_slots *slots)
{
    slots->resigning = true;
    slots->resigned = !slots->shared;
    slots->draining = ALL_SLOTS;
    hg_loop_soon(slots->timer);
    slots->changed(slots->context, slots->held);
}

bool hg_slots_have_resigned(const struct hg_slots *slots)
{
    return slots->resigned;
}
